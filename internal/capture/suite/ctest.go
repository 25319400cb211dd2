package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// A test of ctest is started directly, since ctest reads all tests of a project each time that it starts.
// One that needs more of ctest than ctestProperties has is left to ctest, which is then told to run only that one.

// ctestTest is a test as --show-only=json-v1 has it. Its command is missing if the program does not exist yet.
type ctestTest struct {
	Name       string
	Command    []string
	Properties ctestProperties
}

// ctestProperties are the properties of a test, whose names are those of the fields in another spelling.
type ctestProperties struct {
	WorkingDirectory                     string
	Environment, EnvironmentModification []string
	Timeout                              float64
	Disabled, RunSerial, WillFail        bool
	SkipReturnCode                       *int

	Depends, ResourceLock                                               []string
	FixturesSetup, FixturesRequired, FixturesCleanup                    []string
	PassRegularExpression, FailRegularExpression, SkipRegularExpression []string

	// These need ctest.
	RequiredFiles, ResourceGroups, TimeoutAfterMatch, GeneratedResourceSpecFile any
}

// UnmarshalJSON reads a list of names and values.
func (p *ctestProperties) UnmarshalJSON(data []byte) error {
	var list []struct {
		Name  string
		Value json.RawMessage
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return err
	}
	byField := map[string]json.RawMessage{}
	for _, property := range list {
		byField[strings.ReplaceAll(property.Name, "_", "")] = property.Value
	}
	object, err := json.Marshal(byField)
	if err != nil {
		return err
	}
	type plain ctestProperties
	return json.Unmarshal(object, (*plain)(p))
}

func (l Lister) listCTest(ctx context.Context, command process.Command) (*Suite, error) {
	args, err := parseCTestArgs(command.Args[1:], command.Env)
	if err != nil {
		return nil, err
	}
	listing, err := l.output(ctx, command.With("--show-only=json-v1"))
	if err != nil {
		return nil, err
	}
	return parseCTests(listing, command, args)
}

// parseCTests returns the enabled tests of what a command of ctest prints for --show-only=json-v1.
func parseCTests(listing []byte, command process.Command, args ctestArgs) (*Suite, error) {
	var listed struct{ Tests []ctestTest }
	// The scripts of a project may print something first.
	listing = listing[bytes.Index(listing, []byte("\n{\n"))+1:]
	if err := json.NewDecoder(bytes.NewReader(listing)).Decode(&listed); err != nil {
		return nil, diag.Errorf(diag.RunFailed, "its list of tests cannot be read: %v", err).In(command.Args[0]).
			WithFix("use CMake 3.14 or later, or name the tests with --each")
	}
	enabled := slices.DeleteFunc(listed.Tests, func(test ctestTest) bool { return test.Properties.Disabled })
	suite := &Suite{Jobs: args.jobs, Limit: args.limit}
	for _, test := range enabled {
		suite.Tests = append(suite.Tests, test.prepare(command, args))
	}
	orderCTests(suite.Tests, enabled)
	return suite, nil
}

func (t ctestTest) prepare(ctest process.Command, args ctestArgs) Test {
	p := &t.Properties
	test := Test{
		Name:        t.Name,
		Runner:      "ctest",
		Selector:    t.Name,
		Limit:       time.Duration(p.Timeout * float64(time.Second)),
		losesCounts: isDeathTest.MatchString(t.Name),
		cleansUp:    len(p.FixturesCleanup) > 0,
		locks:       p.ResourceLock,
		isSerial:    p.RunSerial,
	}
	judge, canJudge := p.judge()
	needsCTest := p.RequiredFiles != nil || p.ResourceGroups != nil || p.TimeoutAfterMatch != nil ||
		p.GeneratedResourceSpecFile != nil
	if args.needsCTest || needsCTest || !canJudge || len(t.Command) == 0 {
		ctest.Args = ctest.Args[:1]
		only := "^" + regexp.QuoteMeta(t.Name) + "$"
		ctest = ctest.With(args.common...)
		test.Command = ctest.With("-R", only, "-FA", ".*", "--output-on-failure", "--no-tests=error")
		test.judge = judgeByCTest
		return test
	}
	env := slices.Concat(ctest.Env, []string{"CTEST_INTERACTIVE_DEBUG_MODE=1"})
	if args.configuration != "" {
		env = append(env, "CMAKE_CONFIG_TYPE="+args.configuration)
	}
	env = modified(append(env, p.Environment...), p.EnvironmentModification)
	test.Command = process.Command{Args: t.Command, Env: env, Folder: p.WorkingDirectory}
	test.judge = judge
	return test
}

// orderCTests says which tests wait for which. ctest has put the order of fixtures into DEPENDS already.
func orderCTests(tests []Test, listed []ctestTest) {
	byName := map[string][]int{}
	setups := map[string][]int{}
	for i, test := range listed {
		byName[test.Name] = append(byName[test.Name], i)
		for _, fixture := range test.Properties.FixturesSetup {
			setups[fixture] = append(setups[fixture], i)
		}
	}
	for i, test := range listed {
		for _, name := range test.Properties.Depends {
			tests[i].after = append(tests[i].after, byName[name]...)
		}
		for _, fixture := range test.Properties.FixturesRequired {
			tests[i].setups = append(tests[i].setups, setups[fixture]...)
		}
	}
}

// modified applies changes such as PATH=path_list_prepend:/opt/bin to an environment.
func modified(original, changes []string) []string {
	separators := map[string]string{"path_list": string(os.PathListSeparator), "cmake_list": ";"}
	env := slices.Clone(original)
	for _, change := range changes {
		name, rest, _ := strings.Cut(change, "=")
		operation, value, _ := strings.Cut(rest, ":")
		old := getenv(env, name)
		isIt := func(variable string) bool { return strings.HasPrefix(variable, name+"=") }
		env = slices.DeleteFunc(env, isIt)
		if kind, isAppend := strings.CutSuffix(operation, "_append"); isAppend && old != "" {
			value = old + separators[kind] + value
		} else if kind, isPrepend := strings.CutSuffix(operation, "_prepend"); isPrepend && old != "" {
			value += separators[kind] + old
		}
		switch {
		case operation == "unset", operation == "reset" && !slices.ContainsFunc(original, isIt):
		case operation == "reset":
			env = append(env, name+"="+getenv(original, name))
		default:
			env = append(env, name+"="+value)
		}
	}
	return env
}

// judge returns ctest's rule for the result of a test, unless Go cannot read one of its patterns.
func (p *ctestProperties) judge() (judge func(process.Ending) verdict, ok bool) {
	pass, okPass := compileCMakeRegexes(p.PassRegularExpression)
	fail, okFail := compileCMakeRegexes(p.FailRegularExpression)
	skip, okSkip := compileCMakeRegexes(p.SkipRegularExpression)
	return func(ending process.Ending) verdict {
		output := bytes.ReplaceAll(ending.Output, []byte("\r\n"), []byte("\n"))
		if len(output) > 0 && !bytes.HasSuffix(output, []byte("\n")) {
			output = append(output, '\n')
		}
		matches := func(pattern *regexp.Regexp) bool { return pattern.Match(output) }
		var fault string
		switch {
		case slices.ContainsFunc(skip, matches), p.SkipReturnCode != nil && *p.SkipReturnCode == ending.Status:
			return verdict{result: snapshot.Skipped}
		case slices.ContainsFunc(fail, matches):
			fault = "its output matches FAIL_REGULAR_EXPRESSION"
		case len(pass) > 0 && !slices.ContainsFunc(pass, matches):
			fault = "its output does not match PASS_REGULAR_EXPRESSION"
		case len(pass) == 0 && ending.Status != 0:
			fault = ending.Description
		}
		switch {
		case p.WillFail == (fault != ""):
			return verdict{result: snapshot.Passed}
		case p.WillFail:
			fault = "it succeeded in spite of WILL_FAIL"
		}
		return verdict{result: snapshot.Failed, reason: fault}
	}, okPass && okFail && okSkip
}

// cmakeSyntax finds what CMake's patterns mean otherwise than Go's: a set, in which a backslash
// is itself; an escape, which is always the plain character; and braces, which do not repeat.
var cmakeSyntax = regexp.MustCompile(`(?s)\[\^?\]?[^\]]*\]|\\.|[{}]`)

func compileCMakeRegexes(patterns []string) (compiled []*regexp.Regexp, ok bool) {
	for _, pattern := range patterns {
		pattern = cmakeSyntax.ReplaceAllStringFunc(pattern, func(piece string) string {
			if piece[0] == '[' {
				return "[" + strings.NewReplacer(`\`, `\\`, `[`, `\[`).Replace(piece[1:])
			}
			return regexp.QuoteMeta(strings.TrimPrefix(piece, `\`))
		})
		expression, err := regexp.Compile("(?s)" + pattern)
		if err != nil {
			return nil, false
		}
		compiled = append(compiled, expression)
	}
	return compiled, true
}

var ctestFailure = regexp.MustCompile(`Test +#\d+: .*\*\*\*(Skipped|Timeout|Exception)`)

// judgeByCTest reads the result of a test that ctest ran.
func judgeByCTest(ending process.Ending) verdict {
	match := ctestFailure.FindSubmatch(ending.Output)
	switch {
	case match == nil:
	case ending.Status == 0 && string(match[1]) == "Skipped":
		return verdict{result: snapshot.Skipped}
	case ending.Status != 0 && string(match[1]) == "Timeout":
		return verdict{result: snapshot.TimedOut}
	case ending.Status != 0 && string(match[1]) == "Exception":
		return verdict{result: snapshot.Crashed}
	}
	return byExitCode(ending)
}

package suite

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// googleTestMarks are the help of a program that has the library in it, and an import of one that loads the library.
var googleTestMarks = []string{"tests written using Google Test", "MakeAndRegisterTestInfo"}

// checkGoogleTest goes by a program's contents, since any other program might do harm when asked for its tests.
func checkGoogleTest(program string) error {
	path, err := exec.LookPath(program)
	if err != nil {
		return diag.From(err, diag.RunFailed).WithFix("check the command after --")
	}
	if !containsAny(path, googleTestMarks...) {
		return fmt.Errorf("--per-test knows ctest, cargo test and GoogleTest programs, and %s is none of them;\n"+
			"name its tests with --each, as in: profcov run --each @tests.txt -- %[1]s {}", program)
	}
	return nil
}

// containsAny is false for a file that cannot be read.
func containsAny(path string, marks ...string) (found bool) {
	_ = fileio.BorrowFile(path, func(data []byte) error {
		found = slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(data, []byte(mark)) })
		return nil
	})
	return found
}

func (l Lister) listGoogleTest(ctx context.Context, command process.Command) (*Suite, error) {
	if _, isSet := googleTestFlag(command, "output"); isSet {
		return nil, errWholeRun("--gtest_output, or GTEST_OUTPUT,")
	}
	listing, err := l.output(ctx, command.With("--gtest_list_tests"))
	if err != nil {
		return nil, err
	}
	names := parseGoogleTests(string(listing))
	if value, isSet := googleTestFlag(command, "also_run_disabled_tests"); !isSet || isFalse.MatchString(value) {
		names = slices.DeleteFunc(names, isDisabled.MatchString)
	}
	// The list has the tests of all shards, and a test that runs alone would always fall to the first.
	shards, _ := strconv.Atoi(getenv(command.Env, "GTEST_TOTAL_SHARDS"))
	shard, _ := strconv.Atoi(getenv(command.Env, "GTEST_SHARD_INDEX"))
	command.Env = slices.Concat(command.Env, []string{"GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0"})

	suite := new(Suite)
	for i, name := range names {
		if shards > 0 && i%shards != shard {
			continue
		}
		suite.Tests = append(suite.Tests, Test{
			Name:        name,
			Runner:      "gtest",
			Selector:    name,
			Command:     command.With("--gtest_filter="+filterSyntax.Replace(name), "--gtest_color=no"),
			judge:       judgeGoogleTest,
			losesCounts: isDeathTest.MatchString(name),
		})
	}
	return suite, nil
}

var (
	isDisabled = regexp.MustCompile(`(^|[./])DISABLED_`)
	// isDeathTest goes by the name that GoogleTest asks for. The child of such a test dies before it writes its counts.
	isDeathTest = regexp.MustCompile(`DeathTest[./]`)
	isFalse     = regexp.MustCompile(`^[0fF]`)
	// filterSyntax puts a wildcard for what would end a pattern. Only RegisterTest can give a name these.
	filterSyntax = strings.NewReplacer("-", "?", ":", "?")
)

// googleTestFlag returns a flag's value from the arguments, or else from the environment.
func googleTestFlag(command process.Command, name string) (value string, isSet bool) {
	for _, arg := range slices.Backward(command.Args[1:]) {
		if flag, value, _ := strings.Cut(arg, "="); flag == "--gtest_"+name {
			return value, true
		}
	}
	value = getenv(command.Env, "GTEST_"+strings.ToUpper(name))
	return value, value != ""
}

// parseGoogleTests returns full names. It passes over what else the program prints around a list such as:
//
//	Sizes/Buffer.
//	  Grows/0  # GetParam() = 16
func parseGoogleTests(listing string) (names []string) {
	var suite string
	for _, line := range fileio.Lines(listing) {
		line, _, _ = strings.Cut(line, "  # ")
		test, isIndented := strings.CutPrefix(line, "  ")
		switch {
		case isIndented && suite != "":
			names = append(names, suite+test)
		case strings.HasSuffix(line, ".") && !strings.Contains(line, " "):
			suite = line
		default:
			suite = ""
		}
	}
	return names
}

func judgeGoogleTest(ending process.Ending) verdict {
	switch {
	case ending.Status != 0:
	case bytes.Contains(ending.Output, []byte("[  SKIPPED ] 1 test")):
		return verdict{result: snapshot.Skipped}
	case bytes.Contains(ending.Output, []byte("[==========] 0 tests from")):
		return verdict{result: snapshot.Failed, reason: "the program lists it, but did not run it"}
	}
	return byExitCode(ending)
}

// mayBeDeathTest finds those that are not named so: a GoogleTest program had a child, and no child started a profile.
func mayBeDeathTest(ending process.Ending, counts process.Counts) bool {
	return ending.HadChildren && counts.Processes() <= 1 &&
		bytes.Contains(ending.Output, []byte("[==========]")) && containsAny(ending.Program, googleTestMarks...)
}

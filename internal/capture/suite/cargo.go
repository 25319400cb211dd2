package suite

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// libtestMark is in the help of Rust's own test harness. A program with harness = false cannot be asked for a list.
const libtestMark = "Run ignored and not ignored tests"

func (l Lister) listCargo(ctx context.Context, command process.Command) (*Suite, error) {
	programs, err := cargo.TestPrograms(ctx, command.CountingInto(l.Scratch), l.Scratch, l.Log)
	if err != nil {
		return nil, diag.Errorf(diag.RunFailed, "the tests could not be built: %v", err).In(command.Args[0]).
			WithFix("check that the command after -- works by itself")
	}
	suite := new(Suite)
	var targets []string
	uses := map[string]int{}
	for _, program := range programs {
		tests, err := l.listProgram(ctx, program)
		if err != nil {
			return nil, err
		}
		for _, test := range tests {
			test.Runner = "cargo"
			test.Selector = test.Name
			uses[test.Name]++
			suite.Tests = append(suite.Tests, test)
			targets = append(targets, targetOf(program))
		}
	}
	for i := range suite.Tests {
		if test := &suite.Tests[i]; uses[test.Name] > 1 && test.Name != targets[i] {
			test.Name = targets[i] + "::" + test.Name
		}
	}
	return suite, nil
}

// targetOf returns PACKAGE/TARGET, given a program such as target/debug/deps/TARGET-HASH.
func targetOf(program cargo.TestProgram) string {
	name := "doctests"
	if !program.IsDoctests {
		name, _, _ = strings.Cut(filepath.Base(program.Args[0]), "-")
	}
	return getenv(program.Env, "CARGO_PKG_NAME") + "/" + name
}

func (l Lister) listProgram(ctx context.Context, program cargo.TestProgram) ([]Test, error) {
	command := func(args ...string) process.Command {
		own := program.Command
		own.Args = slices.Concat(program.Runner, args)
		return own
	}
	whole := Test{Name: targetOf(program), Command: command(program.Args...), judge: judgeLibtest}
	if program.IsDoctests {
		// Their text is in comments, and their programs may be deleted before they can be read.
		whole.losesCounts = true
		return []Test{whole}, nil
	}
	if !containsAny(program.Args[0], libtestMark) {
		whole.judge = nil
		return []Test{whole}, nil
	}
	filters, options := splitLibtestArgs(program.Args[1:])
	harness := command(program.Args[0]).With(options...)
	listing, err := l.output(ctx, harness.With("--list", "--format=terse").With(filters...))
	if err != nil {
		return nil, err
	}
	var tests []Test
	for _, line := range fileio.Lines(string(listing)) {
		if match := listedTest.FindStringSubmatch(line); match != nil {
			tests = append(tests, Test{Name: match[1], Command: harness.With("--exact", match[1]), judge: judgeLibtest})
		}
	}
	if len(tests) == 0 {
		// It still runs, since only the programs that ran are reported in full.
		return []Test{whole}, nil
	}
	return tests, nil
}

var listedTest = regexp.MustCompile(`^(.+): (?:test|benchmark|bench)$`)

// splitLibtestArgs parts the arguments that choose tests from those that
// say how to run them. It drops those that only change how results look.
func splitLibtestArgs(args []string) (filters, options []string) {
	takesValue := []string{"--skip", "--format", "--color", "--logfile", "--test-threads", "--shuffle-seed", "-Z"}
	for len(args) > 0 {
		size := 1
		if slices.Contains(takesValue, args[0]) {
			size = min(2, len(args))
		}
		switch name, _, _ := strings.Cut(args[0], "="); {
		case slices.Contains([]string{"--format", "--color", "-q", "--quiet"}, name):
		case name == "--skip" || name == "--exact" || !strings.HasPrefix(name, "-"):
			filters = append(filters, args[:size]...)
		default:
			options = append(options, args[:size]...)
		}
		args = args[size:]
	}
	return filters, options
}

var somePassed = regexp.MustCompile(`test result: \S+ [1-9]\d* passed`)

func judgeLibtest(ending process.Ending) verdict {
	if ending.Status == 0 && bytes.Contains(ending.Output, []byte(" 0 passed;")) && !somePassed.Match(ending.Output) {
		return verdict{result: snapshot.Skipped, isNoTest: true}
	}
	return byExitCode(ending)
}

// Package suite lists the tests that a command would run, and runs each in a process of its own.
//
// Each runner has a file, which turns its command line into Tests. All that is peculiar to it ends there.
package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// Suite is the tests of a command.
type Suite struct {
	Tests []Test
	// Jobs and Limit are what the command asks for, or 0. Limit is for the tests that have none of their own.
	Jobs  int
	Limit time.Duration
}

// Test says how to run one test.
type Test struct {
	// Name is unique in its suite. Runner and Selector are as in snapshot.TestInfo.
	Name, Runner, Selector string
	Command                process.Command
	// Limit is its own time limit, or 0.
	Limit time.Duration

	// judge is asked about a test that neither crashed nor ran out of time. If it is nil, the exit code decides.
	judge func(process.Ending) verdict
	// losesCounts is set if some of what it runs is known to leave no counts.
	losesCounts bool

	// after has the indexes of the tests that must end before it starts. If one of setups fails, it does not start.
	after, setups []int
	// cleansUp is set if it only clears up after those tests.
	cleansUp bool
	// No two tests with a lock in common run at once, and none runs beside one that is serial.
	locks    []string
	isSerial bool
}

// verdict is what a runner makes of the way that a test ended.
type verdict struct {
	result snapshot.Result
	// reason explains a failure.
	reason string
	// isNoTest is set if the command turned out to run none, as that of an ignored test does.
	isNoTest bool
}

func byExitCode(ending process.Ending) verdict {
	if ending.Status != 0 {
		return verdict{result: snapshot.Failed, reason: ending.Description}
	}
	return verdict{result: snapshot.Passed}
}

// Lister finds out which tests a command has. That may run programs, and build them.
type Lister struct {
	// Scratch is a folder for the counts of those programs, which are not wanted.
	Scratch string
	// Log takes what they print, other than their lists.
	Log io.Writer
}

// List returns the tests of a command. An error that is no diagnostic is a fault of the command line.
func (l Lister) List(ctx context.Context, command process.Command) (*Suite, error) {
	list := l.listGoogleTest
	switch program := command.Args[0]; {
	case strings.TrimSuffix(filepath.Base(program), ".exe") == "ctest":
		list = l.listCTest
	case cargo.IsTestCommand(command.Args):
		list = l.listCargo
	default:
		if err := checkGoogleTest(program); err != nil {
			return nil, err
		}
	}
	suite, err := list(ctx, command)
	if err != nil {
		return nil, err
	}
	if len(suite.Tests) == 0 {
		return nil, diag.Errorf(diag.RunFailed, "it has no test to run").In(strings.Join(command.Args, " ")).
			WithFix("check its folder and its filters")
	}
	numberRepeats(suite.Tests)
	return suite, nil
}

// output runs a command that lists tests.
func (l Lister) output(ctx context.Context, command process.Command) ([]byte, error) {
	listing := command.CountingInto(l.Scratch).In(ctx)
	listing.Stderr = l.Log
	listing.WaitDelay = process.Grace
	output, err := listing.Output()
	if err != nil {
		_, _ = l.Log.Write(output)
		return nil, diag.Errorf(diag.RunFailed, "its tests could not be listed: %v", err).In(command.Args[0]).
			WithFix("check that the command after -- works by itself")
	}
	return output, nil
}

// numberRepeats makes names unique: the second "parse" becomes "parse (2)".
func numberRepeats(tests []Test) {
	isTaken := map[string]bool{}
	for i := range tests {
		name := tests[i].Name
		for n := 2; isTaken[name]; n++ {
			name = fmt.Sprintf("%s (%d)", tests[i].Name, n)
		}
		isTaken[name] = true
		tests[i].Name = name
	}
}

// errWholeRun refuses an option of a runner that has a meaning only for all tests together.
func errWholeRun(option string) error {
	return errors.New(option + " needs all tests in one run, and --per-test runs each by itself; leave it out")
}

// getenv returns the value of a variable in an environment, where the last one counts.
func getenv(env []string, name string) (value string) {
	for _, variable := range env {
		if rest, isIt := strings.CutPrefix(variable, name+"="); isIt {
			value = rest
		}
	}
	return value
}

package cargo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/process"
)

// Only cargo knows the environment of a test program, which has parts from the manifest, from config.toml and from
// build scripts. So TestPrograms has it call profcov in place of each program and of rustdoc, and notes the calls.
const (
	// callsVariable has the file that takes the calls.
	callsVariable = "PROFCOV_TEST_CALLS"
	// runnerFlag comes first in a call that stands for a test program.
	runnerFlag = "--note-test-program"
)

// TestProgram is a program that cargo test runs.
type TestProgram struct {
	process.Command
	// Runner is the command that the user has set to run such programs, if any.
	Runner []string
	// IsDoctests is set for a call of rustdoc.
	IsDoctests bool
}

// IsTestCommand reports a call of cargo test.
func IsTestCommand(args []string) bool {
	if !commandLine(args).isCargo() {
		return false
	}
	current, _ := os.Getwd()
	command := readSettings(args, current, os.LookupEnv).withoutAlias(args)
	at := command.subcommand()
	return at >= 0 && (command[at] == "test" || command[at] == "t")
}

// TestPrograms has cargo test build its programs, and returns them in place of running them.
// It writes a file in scratch.
func TestPrograms(ctx context.Context, command process.Command, scratch string, log io.Writer) ([]TestProgram, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	current, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	line := commandLine(command.Args)
	s := readSettings(line, current, os.LookupEnv)
	triple := cmp.Or(cmp.Or(line.values("--target")...), s.target(), hostOf(line))
	underscored := strings.NewReplacer("-", "_", ".", "_").Replace(triple)
	runnerVariable := "CARGO_TARGET_" + strings.ToUpper(underscored) + "_RUNNER"
	runner := s.runner(triple, runnerVariable)

	calls := filepath.Join(scratch, "cargo-calls.json")
	added := []string{callsVariable + "=" + calls, "RUSTDOC=" + self}
	if runner == nil {
		// Unlike the variable, the option can have a path with spaces. But cargo would mix it with the user's.
		option := fmt.Sprintf("--config=target.%q.runner=[%q, %q]", triple, self, runnerFlag)
		command.Args = slices.Insert(slices.Clone(command.Args), line.subcommand()+1, option)
	} else {
		added = append(added, runnerVariable+"="+self+" "+runnerFlag)
	}
	command.Env = slices.Concat(command.Env, added)
	build := command.In(ctx)
	build.Stdout = log
	build.Stderr = log
	build.WaitDelay = process.Grace
	if err := build.Run(); err != nil {
		return nil, err
	}

	programs, err := readCalls(calls)
	for i := range programs {
		p := &programs[i]
		p.Env = slices.DeleteFunc(p.Env, func(variable string) bool { return slices.Contains(added, variable) })
		p.IsDoctests = p.Args[0] != runnerFlag
		if p.IsDoctests {
			p.Args = rustdocCall(cmp.Or(s.getenv("RUSTDOC"), "rustdoc"), p.Args, runner)
		} else {
			p.Args = p.Args[1:]
			p.Runner = runner
		}
	}
	return programs, err
}

// runner returns the command that runs the programs of a target, or nil.
func (s *settings) runner(triple, variable string) []string {
	if words := strings.Fields(s.getenv(variable)); len(words) > 0 {
		return words
	}
	for _, file := range s.all() {
		if words := wordsOf(file.Target[triple].Runner); len(words) > 0 {
			if filepath.Base(words[0]) != words[0] && !filepath.IsAbs(words[0]) {
				words[0] = filepath.Join(file.base, words[0])
			}
			return words
		}
	}
	return nil
}

// rustdocCall puts the user's runner, or none, where cargo has named profcov.
func rustdocCall(rustdoc string, args, runner []string) []string {
	call := []string{rustdoc}
	for i := 0; i < len(args); i++ {
		switch option := args[i]; {
		case strings.HasSuffix(option, "-runtool"):
			i++
			for n, word := range runner {
				call = append(call, option+strings.Repeat("-arg", min(n, 1)), word)
			}
		case strings.HasSuffix(option, "-runtool-arg"):
			i++
		default:
			call = append(call, option)
		}
	}
	return call
}

func readCalls(path string) (programs []TestProgram, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for calls := json.NewDecoder(bytes.NewReader(data)); err == nil && calls.More(); {
		var program TestProgram
		if err = calls.Decode(&program.Command); err == nil {
			programs = append(programs, program)
		}
	}
	return programs, err
}

// isTestCall reports whether profcov's arguments are those of a test program, or of rustdoc, under TestPrograms.
func isTestCall(args []string, getenv func(string) string) bool {
	if getenv(callsVariable) == "" || len(args) == 0 {
		return false
	}
	return args[0] == runnerFlag || strings.HasPrefix(args[0], "-") && slices.Contains(args, "--test")
}

// noteCall adds this process to the calls. Cargo makes them one after another.
func noteCall(args []string, getenv func(string) string) error {
	current, err := os.Getwd()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(getenv(callsVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	err = json.NewEncoder(file).Encode(process.Command{Args: args, Env: os.Environ(), Folder: current})
	return errors.Join(err, file.Close())
}

// Package process runs a native command so that its profiles go to a folder of their own.
package process

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/profcov/profcov/internal/diag"
)

// Result is what a command left behind.
type Result struct {
	// Status is the exit status, as a shell gives it.
	Status int
	// Processes are those that were seen to start a profile, by the path of that profile.
	Processes map[string]Process
}

// Process is an instrumented program that ran.
type Process struct {
	ID          int
	CommandLine string
	// Binaries are its executable and libraries.
	Binaries []string
}

// Run runs a command with an environment that sends its profiles and its .gcda files to folder.
// It passes on the signals that end a program, and waits for the command whatever they do to it.
// Only a command that cannot start is an error; one that fails has a Result.
func Run(command *exec.Cmd, folder string) (*Result, error) {
	command.Env = append(os.Environ(),
		"LLVM_PROFILE_FILE="+filepath.Join(folder, profilePattern),
		"GCOV_PREFIX="+folder,
		"GCOV_PREFIX_STRIP=0")
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)

	stopWatching := watch(folder)
	err := command.Start()
	if err == nil {
		go func() {
			for received := range signals {
				command.Process.Signal(received)
			}
		}()
		err = command.Wait()
	}
	result := &Result{Processes: stopWatching()}
	if command.ProcessState == nil {
		return nil, diag.From(err, diag.RunFailed).WithFix("check the command after --")
	}
	result.Status = shellStatus(command.ProcessState)
	// The command itself is known even if it ended too soon to be asked.
	own := filepath.Join(folder, fmt.Sprint(command.Process.Pid, ".profraw"))
	if result.Processes[own].CommandLine == "" {
		result.Processes[own] = Process{ID: command.Process.Pid, CommandLine: strings.Join(command.Args, " ")}
	}
	return result, nil
}

// shellStatus is the exit code, or 128 plus the signal that killed the process.
func shellStatus(state *os.ProcessState) int {
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

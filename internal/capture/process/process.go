// Package process runs a native command so that its counts go to a folder of their own.
// It changes what signals do to the calling process, so only one command, or one Batch, may run at a time.
package process

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/profcov/profcov/internal/diag"
)

// Result is what a command left behind.
type Result struct {
	// Status is the exit status, as a shell gives it.
	Status int
	// Binaries are the executables and libraries of the processes that were seen to start a profile.
	Binaries []string
	// Writers has the process that created each raw profile, by the path of that profile.
	Writers map[string]Process
	// GcovFolder has each .gcda file, below the path that it would have had.
	GcovFolder string
	// Running are the descendants of the command that had not ended when Run stopped waiting. Only Linux tells them.
	Running []Process
}

// Process is a program that ran. One that ended before it could be asked has only its ID.
type Process struct {
	ID          int
	CommandLine string
	// Binaries are its executable and libraries.
	Binaries []string
}

// String names the process for a message.
func (p Process) String() string {
	name := "process " + strconv.Itoa(p.ID)
	if p.CommandLine == "" {
		return name
	}
	return name + ", " + p.CommandLine
}

// Grace is how long a command's descendants may take to end after it. It is short because
// some never do, such as the server of a compiler cache.
const Grace = 3 * time.Second

// Settings say where and how a command's counts are collected.
type Settings struct {
	// Folder is empty, and takes the profiles and the .gcda files.
	Folder string
	// Grace is how long to wait for the processes that the command left running.
	Grace time.Duration
	// Continuous asks for continuous mode. See Survey for when that is safe.
	Continuous bool
}

// Run runs a command with an environment that sends its profiles and its .gcda files to an empty folder.
// It passes on the signals that end a program, and waits for the command whatever they do to it. Then it
// waits a while for the processes that the command left running, or until the next signal.
// Only a command that cannot start is an error; one that fails has a Result.
func Run(command *exec.Cmd, settings Settings) (*Result, error) {
	profiles := filepath.Join(settings.Folder, "llvm")
	gcovFolder := filepath.Join(settings.Folder, "gcov")
	if err := errors.Join(os.Mkdir(profiles, 0o777), os.Mkdir(gcovFolder, 0o777)); err != nil {
		return nil, diag.From(err, diag.OutputUnwritable)
	}
	command.Env = append(command.Environ(), countingEnv(filepath.Join(profiles, settings.pattern()), gcovFolder)...)

	signals := newRelay()
	defer signals.close()
	stopWatching := watch(profiles)
	stopAdopting := adoptOrphans()
	defer stopAdopting()

	err := command.Start()
	if err == nil {
		err = wait(command, signals)
	}
	if command.ProcessState == nil {
		stopWatching()
		return nil, diag.From(err, diag.RunFailed).WithFix("check the command after --")
	}
	running := waitForDescendants(settings.Grace, signals.received)
	seen := stopWatching()

	// The command itself is known even if it ended too soon to be asked.
	if own := command.Process.Pid; seen[own].CommandLine == "" {
		seen[own] = Process{ID: own, CommandLine: strings.Join(command.Args, " ")}
	}
	writers, err := findWriters(profiles, seen, running)
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable)
	}
	result := &Result{
		Status:     shellStatus(command.ProcessState),
		Writers:    writers,
		GcovFolder: gcovFolder,
		Running:    running,
	}
	for _, p := range seen {
		result.Binaries = append(result.Binaries, p.Binaries...)
	}
	return result, nil
}

// wait waits for a command that has started. Meanwhile it passes on signals and clears away orphans that have ended.
func wait(command *exec.Cmd, signals *relay) error {
	defer signals.dismissWitness()
	childEnded, stop := notifyOfChildren()
	defer stop()
	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case received := <-signals.received:
			signals.passOn(received, command.Process)
		case <-childEnded:
			reapOrphans(command.Process.Pid)
		}
	}
}

// waitForDescendants returns those that still run after the grace period or a signal.
func waitForDescendants(grace time.Duration, signals <-chan os.Signal) []Process {
	timeout := time.After(grace)
	for reapAll() {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-timeout:
			return descendants()
		case <-signals:
			return descendants()
		}
	}
	return nil
}

// shellStatus is the exit code, or 128 plus the signal that killed the process.
func shellStatus(state *os.ProcessState) int {
	if status, known := state.Sys().(syscall.WaitStatus); known && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

package process

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/profcov/profcov/internal/diag"
)

// Batch runs many commands, several at once, and keeps the counts of each apart. It knows them by their numbers:
//
//	llvm/PROCESS-NUMBER/   the profiles of one process, as under profilePattern
//	gcov/NUMBER/           the .gcda files of all processes of a command
//
// All profiles are below one folder, so that one watch serves the whole batch.
// No other child of this process may run between StartBatch and End.
type Batch struct {
	settings     Settings
	stopWatching func() map[int]Process
	stopAdopting func()
	stopReaping  func()

	mu sync.Mutex
	// waitedFor has the IDs of the commands that run, whose statuses are wanted.
	waitedFor []int
}

// StartBatch prepares the folder. Call End after the last command.
func StartBatch(settings Settings) (*Batch, error) {
	b := &Batch{settings: settings}
	if err := os.Mkdir(b.profiles(), 0o777); err != nil {
		return nil, diag.From(err, diag.OutputUnwritable)
	}
	b.stopWatching = watch(b.profiles())
	b.stopAdopting = adoptOrphans()
	done := make(chan struct{})
	go b.reapUntil(done)
	b.stopReaping = func() { done <- struct{}{} }
	return b, nil
}

func (b *Batch) profiles() string { return filepath.Join(b.settings.Folder, "llvm") }

func (b *Batch) gcovFolder(number int) string {
	return filepath.Join(b.settings.Folder, "gcov", strconv.Itoa(number))
}

// reapUntil goes by the clock, since a look at all processes costs more than many a test.
func (b *Batch) reapUntil(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case <-time.After(250 * time.Millisecond):
			b.mu.Lock()
			reapOrphans(b.waitedFor...)
			b.mu.Unlock()
		}
	}
}

// Command is a program to run, without a shell.
type Command struct {
	// Args has the program first.
	Args []string
	// Env is the whole environment. Folder may be empty, for the current one.
	Env    []string
	Folder string
}

// In returns the command as one that ends with a context.
func (c Command) In(ctx context.Context) *exec.Cmd {
	command := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	command.Env = c.Env
	command.Dir = c.Folder
	return command
}

// With returns the command with more arguments.
func (c Command) With(args ...string) Command {
	c.Args = slices.Concat(c.Args, args)
	return c
}

// CountingInto returns the command with its counts going to a folder.
func (c Command) CountingInto(folder string) Command {
	c.Env = slices.Concat(c.Env, countingEnv(filepath.Join(folder, profilePattern), folder))
	return c
}

// Ending is how a command of a batch ended.
type Ending struct {
	// Status is the exit code, or -1 if a signal ended the command. Description says either in words.
	Status      int
	Description string
	TimedOut    bool
	Duration    time.Duration
	// Output has standard output and standard error. Of a long one it has the end.
	Output []byte
	// Program is the file that ran.
	Program string
	// HadChildren is set if it waited for some process. Only Linux tells that.
	HadChildren bool
	// LeftProcesses is set if processes of its group were still there when it ended.
	LeftProcesses bool
}

// Run runs a command in a process group of its own, which is killed at the time limit or when the context ends.
// A limit of 0 is none. Only a command that cannot start is an error.
func (b *Batch) Run(ctx context.Context, number int, c Command, limit time.Duration) (Ending, error) {
	if limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	pattern := strings.Replace(b.settings.pattern(), "%p", "%p-"+strconv.Itoa(number), 1)
	c.Env = slices.Concat(c.Env, countingEnv(filepath.Join(b.profiles(), pattern), b.gcovFolder(number)))
	var ending Ending
	var output tail
	command := c.In(ctx)
	command.Stdout = &output
	command.Stderr = &output
	command.WaitDelay = b.settings.Grace
	command.Cancel = func() error {
		ending.TimedOut = true
		return killGroup(command.Process)
	}
	leadGroup(command)

	start := time.Now()
	if err := b.start(command); err != nil {
		return ending, err
	}
	ending.HadChildren = endsWithChildren(command.Process.Pid)
	if err := b.wait(command); command.ProcessState == nil {
		return ending, err
	}
	ending.Duration = time.Since(start)
	ending.Status = command.ProcessState.ExitCode()
	ending.Description = command.ProcessState.String()
	ending.Output = output.kept
	ending.Program = command.Path
	ending.LeftProcesses = exists(-command.Process.Pid)
	return ending, nil
}

func (b *Batch) start(command *exec.Cmd) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := command.Start(); err != nil {
		return err
	}
	b.waitedFor = append(b.waitedFor, command.Process.Pid)
	return nil
}

func (b *Batch) wait(command *exec.Cmd) error {
	err := command.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waitedFor = slices.DeleteFunc(b.waitedFor, func(id int) bool { return id == command.Process.Pid })
	return err
}

// End waits a while for the processes that the commands left running, or kills them if the context has ended. It
// returns those that still run, and the executables and libraries of the processes that were seen to start a profile.
func (b *Batch) End(ctx context.Context) (running []Process, binaries []string) {
	b.stopReaping()
	defer b.stopAdopting()
	if ctx.Err() != nil {
		killDescendants()
	}
	running = waitForDescendants(b.settings.Grace, nil)
	for _, p := range b.stopWatching() {
		binaries = append(binaries, p.Binaries...)
	}
	return running, binaries
}

func killDescendants() {
	for _, p := range descendants() {
		if found, err := os.FindProcess(p.ID); err == nil {
			// This fails only if it has ended.
			_ = found.Kill()
		}
	}
}

// Counts are the files that the processes of one command have written.
type Counts struct {
	Profiles []string
	// GcovData has paths below GcovFolder, which are those that the files were meant to have.
	GcovFolder string
	GcovData   []string
	// Unwritten is the number of processes that started a profile and have not written it.
	Unwritten int
	// MayGrow is set if a process that started a profile is still there.
	MayGrow bool

	folders []string
}

// Counts looks at what a command has left so far.
func (b *Batch) Counts(number int) Counts {
	counts := Counts{GcovFolder: b.gcovFolder(number)}
	// What cannot be listed is a test without counts, which its caller notices.
	entries, _ := os.ReadDir(b.profiles())
	for _, entry := range entries {
		prefix, isOwn := strings.CutSuffix(entry.Name(), fmt.Sprint("-", number))
		if id, err := strconv.Atoi(prefix); isOwn && err == nil {
			counts.MayGrow = counts.MayGrow || exists(id)
			counts.addProcess(filepath.Join(b.profiles(), entry.Name()))
		}
	}
	_ = filepath.WalkDir(counts.GcovFolder, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".gcda" {
			counts.GcovData = append(counts.GcovData, strings.TrimPrefix(path, counts.GcovFolder))
		}
		return nil
	})
	return counts
}

func (c *Counts) addProcess(folder string) {
	c.folders = append(c.folders, folder)
	before := len(c.Profiles)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 0 {
			c.Profiles = append(c.Profiles, filepath.Join(folder, entry.Name()))
		}
	}
	if written := len(c.Profiles) - before; written == 0 || written < len(entries) {
		c.Unwritten++
	}
}

// Processes returns how many started a profile. A forked child shares that of its parent.
func (c *Counts) Processes() int { return len(c.folders) }

// Remove deletes the files. What it cannot delete goes with the folder of the batch.
func (c *Counts) Remove() {
	for _, folder := range append(c.folders, c.GcovFolder) {
		_ = os.RemoveAll(folder)
	}
}

// tail is a writer that forgets the start of a very long output, such as that of an endless loop.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	const enough = 16 << 20
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*enough {
		t.kept = slices.Delete(t.kept, 0, len(t.kept)-enough)
	}
	return len(data), nil
}

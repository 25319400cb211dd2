package native

import (
	"bytes"
	"io"
	"os/exec"
	"slices"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/load"
)

// runNative runs a command with its counts going to a folder, and sets the inputs to what it left.
func (a *app) runNative(args []string, stdout io.Writer, folder string, options *config.Options) (int, error) {
	command := exec.Command(args[0], args[1:]...)
	command.Stdin = a.In
	command.Stdout = stdout
	command.Stderr = a.Err
	result, err := process.Run(command, folder, process.Grace)
	if err != nil {
		return 0, err
	}

	inputs := &options.Inputs
	inputs.Paths = []string{folder}
	inputs.Problems = explainRunning(result.Running)
	inputs.Writers = map[string]string{}
	for path, writer := range result.Writers {
		inputs.Writers[path] = writer.String()
	}
	binaries := sortedSet(append(result.Binaries, command.Path))
	elsewhere := slices.Concat(
		binaries,
		cargo.TargetFolders(options.Sources.Folder, args, a.Getenv, binaries),
		load.FindDistantNotes(result.GcovFolder, options.Sources.Folder))
	inputs.Wanted = inputs.Builds
	inputs.Builds = slices.Concat([]string{"."}, inputs.Builds, sortedSet(elsewhere))

	const elsewhereFix = "if the build is not below the current folder, name it with --binaries"
	options.Advice = map[diag.Code]string{
		diag.NoMapping:    elsewhereFix,
		diag.NotesMissing: elsewhereFix,
		diag.NoProfile: "build with -fprofile-instr-generate -fcoverage-mapping (clang), -Cinstrument-coverage (rustc) " +
			"or --coverage (GCC), and let the program exit normally",
	}
	return result.Status, nil
}

func sortedSet(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// explainRunning warns of the processes that outlived the command and have counts. Any
// other gets a note: it is most likely a server, but it may yet start a program that has counts.
func explainRunning(running []process.Process) diag.List {
	var problems diag.List
	for _, p := range running {
		problem := diag.New(diag.Note, diag.ProcessRunning,
			"it outlived the command; any program that it starts from now on is not counted")
		if slices.ContainsFunc(p.Binaries, writesCounts) {
			problem = diag.Warnf(diag.ProcessRunning, "it outlived the command, so its counts are missing").Lost().
				WithFix("make the command stop it and wait for it")
		}
		problems = append(problems, problem.In(p.String()))
	}
	return problems
}

// writesCounts reports whether a binary has LLVM's counters or gcov's. No section
// marks the latter, but their runtime has the name of a variable that it reads.
func writesCounts(path string) bool {
	hasGcovRuntime := false
	// A file that cannot be read is not known to have counts.
	_ = fileio.BorrowFile(path, func(data []byte) error {
		hasGcovRuntime = bytes.Contains(data, []byte("GCOV_PREFIX_STRIP\x00"))
		return nil
	})
	return hasGcovRuntime || load.IsInstrumented(path)
}

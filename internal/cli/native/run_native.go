package native

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/load"
)

// runNative runs a command with its counts going to a folder, and sets the inputs to what it left.
func (a *app) runNative(args []string, stdout io.Writer, folder string, options *config.Options) (int, error) {
	command, builds, err := a.prepareCommand(args)
	if err != nil {
		return 0, err
	}
	command.Stdin = a.In
	command.Stdout = stdout
	command.Stderr = a.Err
	places := slices.Concat([]string{"."}, options.Inputs.Builds, programsAmong(args[1:]),
		cargo.TargetFolders(options.Sources.Folder, args, a.Getenv, nil))
	survey := process.SurveyBinaries(command.Path, places)
	isWanted := survey.Fit != "" || strings.Contains(a.Getenv("LLVM_PROFILE_FILE"), "%c")
	settings := process.Settings{Folder: folder, Grace: process.Grace, Continuous: isWanted && survey.Unfit == ""}
	result, err := process.Run(command, settings)
	if err != nil {
		return 0, err
	}

	inputs := &options.Inputs
	inputs.Paths = []string{folder}
	inputs.Problems = explainRunning(result.Running, settings.Continuous)
	if settings.Continuous {
		// The command may have built or loaded binaries that the survey did not see.
		after := process.SurveyBinaries(command.Path, slices.Concat(places, sortedSet(result.Binaries)))
		inputs.Problems = append(inputs.Problems, explainUnfit(after.Unfit)...)
	}
	inputs.Writers = map[string]string{}
	for path, writer := range result.Writers {
		inputs.Writers[path] = writer.String()
	}
	binaries := sortedSet(append(result.Binaries, command.Path))
	elsewhere := slices.Concat(
		binaries,
		builds,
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
	if survey.Unfit != "" {
		options.Advice[diag.ProfileEmpty] = "let the process exit normally, or build every instrumented binary with " +
			"-fprofile-continuous; " + survey.Unfit + " is not, so run left continuous mode off"
	}
	return result.Status, nil
}

// programsAmong returns the arguments that name files, as that of timeout does in "timeout 5 ../build/server".
func programsAmong(args []string) (paths []string) {
	for _, word := range strings.Fields(strings.Join(args, " ")) {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			paths = append(paths, word)
		}
	}
	return paths
}

// explainUnfit warns of a binary that turned up in a run in continuous mode, and was not built for it.
func explainUnfit(path string) diag.List {
	if path == "" {
		return nil
	}
	return diag.List{
		diag.Warnf(diag.ContinuousMixed, "it was not built for continuous mode, so if it ran, its counts are missing").
			In(path).Lost().
			WithFix("build it with -fprofile-continuous too; or build it first, and name it with --binaries"),
	}
}

func sortedSet(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// explainRunning warns of the processes that outlived the command and have counts. Any
// other gets a note: it is most likely a server, but it may yet start a program that has counts.
func explainRunning(running []process.Process, isContinuous bool) diag.List {
	missing := "its counts"
	if isContinuous {
		missing = "its counts from now on"
	}
	var problems diag.List
	for _, p := range running {
		problem := diag.New(diag.Note, diag.ProcessRunning,
			"it outlived the command; any program that it starts from now on is not counted")
		if slices.ContainsFunc(p.Binaries, writesCounts) {
			problem = diag.Warnf(diag.ProcessRunning, "it outlived the command, so %s are missing", missing).Lost().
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

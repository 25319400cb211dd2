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
	place := a.surveyPlace(args, command.Path, builds, options)
	result, err := process.Run(command, place.settings(folder))
	if err != nil {
		return 0, err
	}
	notes := load.FindDistantNotes(result.GcovFolder, options.Sources.Folder)
	place.setInputs(options, result.Binaries, result.Running, notes)
	inputs := &options.Inputs
	inputs.Paths = []string{folder}
	inputs.Writers = map[string]string{}
	for path, writer := range result.Writers {
		inputs.Writers[path] = writer.String()
	}
	return result.Status, nil
}

// runPlace is what is known of a command's binaries before it runs.
type runPlace struct {
	args    []string
	program string
	getenv  func(string) string
	// builds are made by the command, and places may have any binary that it starts.
	builds, places []string
	survey         process.Survey
	isContinuous   bool
}

func (a *app) surveyPlace(args []string, program string, builds []string, options *config.Options) *runPlace {
	p := &runPlace{args: args, program: program, getenv: a.Getenv, builds: builds}
	p.places = slices.Concat([]string{"."}, options.Inputs.Builds, programsAmong(args[1:]),
		cargo.TargetFolders(options.Sources.Folder, args, a.Getenv, nil))
	p.survey = process.SurveyBinaries(program, p.places)
	isWanted := p.survey.Fit != "" || strings.Contains(a.Getenv("LLVM_PROFILE_FILE"), "%c")
	p.isContinuous = isWanted && p.survey.Unfit == ""
	return p
}

func (p *runPlace) settings(folder string) process.Settings {
	return process.Settings{Folder: folder, Grace: process.Grace, Continuous: p.isContinuous}
}

// setInputs says where the builds are, given the binaries that ran, the processes that still do, and gcov's notes.
func (p *runPlace) setInputs(options *config.Options, ran []string, running []process.Process, notes []string) {
	inputs := &options.Inputs
	inputs.Problems = explainRunning(running, p.isContinuous)
	if p.isContinuous {
		// The command may have built or loaded binaries that the survey did not see.
		after := process.SurveyBinaries(p.program, slices.Concat(p.places, sortedSet(ran)))
		inputs.Problems = append(inputs.Problems, explainUnfit(after.Unfit)...)
	}
	binaries := sortedSet(append(ran, p.program))
	targets := cargo.TargetFolders(options.Sources.Folder, p.args, p.getenv, binaries)
	inputs.Wanted = inputs.Builds
	distant := load.DistantBuilds(binaries, options.Sources.Folder)
	elsewhere := slices.Concat(binaries, distant, p.builds, targets, notes)
	inputs.Builds = slices.Concat([]string{"."}, inputs.Builds, sortedSet(elsewhere))

	const elsewhereFix = "if the build is not below the current folder, name it with --binaries"
	options.Advice = map[diag.Code]string{
		diag.NoMapping:    elsewhereFix,
		diag.NotesMissing: elsewhereFix,
		diag.NoProfile: "build with -fprofile-instr-generate -fcoverage-mapping (clang), -Cinstrument-coverage (rustc) " +
			"or --coverage (GCC), and let the program exit normally",
	}
	if p.survey.Unfit != "" {
		options.Advice[diag.ProfileEmpty] = "let the process exit normally, or build every instrumented binary with " +
			"-fprofile-continuous; " + p.survey.Unfit + " is not, so run left continuous mode off"
	}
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

package cargo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Build has cargo call profcov in place of rustc for the workspace's own crates, with rustc as the first argument.
// Unlike RUSTFLAGS, a wrapper hides none of the user's flags, and leaves the dependencies as they are.
const (
	wrapperVariable = "RUSTC_WORKSPACE_WRAPPER"
	// activeVariable is set throughout a Build.
	activeVariable = "PROFCOV_WRAPS_RUSTC"
	// innerVariable has the user's own workspace wrapper, which profcov calls in turn.
	innerVariable = "PROFCOV_INNER_WRAPPER"
)

// IsWrapperCall reports whether profcov's arguments come from the cargo of a Build, or of TestPrograms.
// A test that runs profcov has the same environment, but does not name a compiler first.
func IsWrapperCall(args []string, getenv func(string) string) bool {
	if isTestCall(args, getenv) {
		return true
	}
	if getenv(activeVariable) == "" || len(args) == 0 {
		return false
	}
	return filepath.IsAbs(args[0]) || strings.Contains(filepath.Base(args[0]), "rustc") || args[0] == getenv("RUSTC")
}

// Wrap runs the compiler of such a call, with instrumentation, and returns its exit status.
// A call that stands for a test program is only noted.
func Wrap(args []string, getenv func(string) string) int {
	if isTestCall(args, getenv) {
		if err := noteCall(args, getenv); err != nil {
			fmt.Fprintln(os.Stderr, "profcov:", err)
			return 1
		}
		return 0
	}
	args = wrapped(args, getenv(innerVariable))
	compiler := exec.Command(args[0], args[1:]...)
	compiler.Stdin = os.Stdin
	compiler.Stdout = os.Stdout
	compiler.Stderr = os.Stderr
	err := compiler.Run()
	if exit, hasRun := errors.AsType[*exec.ExitError](err); hasRun && exit.Exited() {
		return exit.ExitCode()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "profcov: %s: %v\n", args[0], err)
		return 1
	}
	return 0
}

// wrapped returns the command to run for a call of rustc. Cargo's questions about the compiler, which use the
// name "___", stay as they are. So do build scripts and procedural macros, whose counts no report takes.
func wrapped(args []string, innerWrapper string) []string {
	call := commandLine(args)
	isExempt := func(name string) bool { return name == "___" || strings.HasPrefix(name, "build_script_") }
	isMacro := slices.Contains(call.values("--crate-type"), "proc-macro")
	isQuestion := slices.Contains(args, "-vV")
	if !isQuestion && !isMacro && !slices.ContainsFunc(call.values("--crate-name"), isExempt) {
		args = append(slices.Clip(args), "-Cinstrument-coverage")
	}
	if innerWrapper != "" {
		return slices.Concat([]string{innerWrapper}, args)
	}
	return args
}

package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// llvmError is an error in LLVM's own words, with its capitals and punctuation.
type llvmError string

func (e llvmError) Error() string { return string(e) }

// causedError is an error in LLVM's words, and then profcov's cause on a line of its own.
type causedError struct{ words, cause string }

func (e *causedError) Error() string { return e.words }

func withCause(words, causeFormat string, args ...any) error {
	return &causedError{words: words, cause: fmt.Sprintf(causeFormat, args...)}
}

// syntaxError is a mistake in the form of a command line. LLVM prints it after the program's name, without a label.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

func syntaxErrorf(format string, args ...any) error { return syntaxError(fmt.Sprintf(format, args...)) }

// sayFailure prints an error that is no diagnostic, with what LLVM would put before it.
func (t *tool) sayFailure(err error) {
	_, isSyntax := errors.AsType[syntaxError](err)
	prefix := t.name + ": " + t.label(diag.Error)
	switch {
	case isSyntax:
		prefix = t.program() + ": "
	case err == errSameFile:
		prefix = t.name + ": "
	case t.program() == "llvm-profdata":
		prefix = t.label(diag.Error)
	}
	fmt.Fprintf(t.Err, "%s%s\n", prefix, diag.Printable(err.Error()))
	if caused, hasCause := errors.AsType[*causedError](err); hasCause {
		fmt.Fprintf(t.Err, "%s%s\n", t.label(diag.Note), diag.Printable(caused.cause))
	}
}

// program is the name by which LLVM speaks of a command line. That of llvm-profdata lacks the subcommand.
func (t *tool) program() string {
	if strings.HasPrefix(t.name, "llvm-profdata") {
		return "llvm-profdata"
	}
	return t.name
}

// llvmWords returns what LLVM says for a problem, or nothing if it has no message for it. Clients search standard
// error for these words, so they must not change.
func llvmWords(d *diag.Diagnostic) string {
	if words := detailedWords(d); words != "" {
		return words
	}
	switch d.Code {
	case diag.ProfileEmpty:
		if d.Severity == diag.Error {
			return "empty raw profile file"
		}
	case diag.NoMapping:
		return "no coverage data found"
	case diag.InputUnreadable, diag.OutputUnwritable:
		// The message is the system's, which Go starts with a small letter and the C library with a capital.
		return strings.ToUpper(d.Message[:1]) + d.Message[1:]
	case diag.InputUnknown:
		return "unrecognized instrumentation profile encoding format"
	case diag.ObjectMalformed:
		return "The file was not recognized as a valid object file"
	case diag.MappingMalformed, diag.RegionMalformed:
		return "malformed coverage data"
	case diag.MappingVersion:
		return "unsupported coverage format version"
	case diag.ArchMissing:
		return "`-arch` specifier is invalid or missing for universal binary"
	case diag.ProfileTruncated:
		return corruptHeader
	case diag.ProfileMalformed, diag.RecordsCollected:
		return malformedProfile
	case diag.ProfileVersion:
		return "unsupported instrumentation profile format version"
	case diag.CounterGarbage:
		return "excessively large counter value suggests corrupted profile data"
	case diag.SalvageNeeded:
		return "no profile can be merged"
	case diag.KindsMixed:
		// Without a file, it is profcov's own warning of a mixture that LLVM lets through.
		if d.File != "" {
			return "Merge IR generated profile with Clang generated profile."
		}
	}
	return ""
}

// explain prints each problem in LLVM's words, and then all of them in profcov's, which give the real causes.
// It returns errExplained if one is an error, and the context's error if the run was interrupted.
func (t *tool) explain(problems diag.List) error { return t.explainWith(t.sayAsLLVM, problems) }

// explainWith is explain for a command that has words of its own for some problems.
func (t *tool) explainWith(sayAsLLVM func(*diag.Diagnostic), problems diag.List) error {
	if err := t.ctx.Err(); err != nil {
		return err
	}
	for _, problem := range problems {
		sayAsLLVM(problem)
	}
	// LLVM's words say all there is to say of a file that cannot be opened.
	unexplained := slices.DeleteFunc(slices.Clone(problems), func(d *diag.Diagnostic) bool {
		return d.Code == diag.InputUnreadable || d.Code == diag.OutputUnwritable
	})
	diag.Printer{Color: t.colorErrors}.Print(t.Err, unexplained)
	if problems.Worst() == diag.Error {
		return errExplained
	}
	return nil
}

// sayAsLLVM prints the line that LLVM would print for a problem, if there is one.
func (t *tool) sayAsLLVM(d *diag.Diagnostic) {
	if d.Code == diag.FunctionStale {
		t.warnf("%d functions have mismatched data", d.Occurrences)
		return
	}
	if d.Code == diag.StaticAmbiguous {
		for _, name := range d.Items {
			t.warnf("Static function %s has multiple promoted names, cannot adjust profile.", name)
		}
		return
	}
	words := llvmWords(d)
	isFullyRecovered := d.Code == diag.RecordsCollected && !d.Lossy
	if words == "" || isFullyRecovered {
		return
	}
	fmt.Fprintf(t.Err, "%s%s\n", t.label(d.Severity), diag.Printable(t.llvmPrefix(d)+words))
}

// llvmPrefix returns what LLVM puts before the words of a problem to say where it is.
func (t *tool) llvmPrefix(d *diag.Diagnostic) string {
	loadsCoverage := strings.HasPrefix(t.name, "llvm-cov") && t.name != "llvm-cov gcov"
	switch {
	case loadsCoverage && d.Severity == diag.Error && d.Code != diag.OutputUnwritable:
		return fmt.Sprintf("failed to load coverage: '%s': ", d.File)
	case d.File != "":
		return d.File + ": "
	}
	return ""
}

// label starts a message, in LLVM's colours if they are wanted.
func (t *tool) label(severity diag.Severity) string {
	if !t.colorErrors {
		return severity.String() + ": "
	}
	const black, magenta, red = 30, 35, 31
	color := [...]int{diag.Note: black, diag.Warning: magenta, diag.Error: red}[severity]
	return fmt.Sprintf("\x1b[0;1;%dm%s: \x1b[0m", color, severity)
}

func (t *tool) warnf(format string, args ...any) {
	fmt.Fprintf(t.Err, "%s%s\n", t.label(diag.Warning), diag.Printable(fmt.Sprintf(format, args...)))
}

package llvm

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render/llvmcov"
)

// sayError prints an error as llvm-cov does, without the program's name. After some, the command goes on.
func (t *tool) sayError(format string, args ...any) {
	fmt.Fprintf(t.Err, "%s%s\n", t.label(diag.Error), diag.Printable(fmt.Sprintf(format, args...)))
}

// refuse is sayError for one that ends the command. It returns errExplained.
func (t *tool) refuse(format string, args ...any) error {
	t.sayError(format, args...)
	return errExplained
}

// systemWords returns the last part of a failed system call's error, with the capital that the C library gives it.
func systemWords(err error) string {
	text := err.Error()
	if at := strings.LastIndex(text, ": "); at >= 0 {
		text = text[at+len(": "):]
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// sayOmission prints why show has left something out.
func (t *tool) sayOmission(omission llvmcov.Omission) {
	if omission.Unread != nil {
		t.sayError("%s: %s", diag.From(omission.Unread, diag.SourceMissing).File, systemWords(omission.Unread))
	}
	if omission.Warning != "" {
		t.warnf("%s", omission.Warning)
	}
}

// sayLoadProblem is sayAsLLVM for the inputs of report, show and export, where llvm-cov has other words
// than llvm-profdata.
func (t *tool) sayLoadProblem(profile string, d *diag.Diagnostic) {
	const failed = "failed to load coverage: '%s': %s"
	isProfile := d.File == profile
	isUniversal := len(d.Items) > 1
	switch {
	case d.Code == diag.InputUnreadable && isProfile && !isFolder(profile):
		t.sayError("%s: could not read profile data!%s", d.File, systemWords(d))
	case (d.Code == diag.InputUnknown || d.Code == diag.ProfileEmpty) && isProfile:
		t.sayError(failed, d.File, "invalid instrumentation profile data (bad magic)")
	case d.Code == diag.ArchMissing && !isUniversal:
		t.sayError(failed, d.File, "No object file for requested architecture")
	case d.Code == diag.BinaryMissing && d.Severity == diag.Error:
		t.sayError(failed, d.File, d.Message)
	default:
		t.sayAsLLVM(d)
	}
}

// sayMismatched lists the functions that "mismatched data" counts.
func (t *tool) sayMismatched(program *llvmview.Program) {
	for _, function := range program.Mismatched {
		name := diag.Printable(program.Names.Name(function.NameHash))
		fmt.Fprintf(t.Err, "hash-mismatch: No profile record found for '%s' with hash = %#x\n", name, function.Hash)
	}
}

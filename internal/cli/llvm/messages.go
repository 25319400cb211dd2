package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// llvmWords has what LLVM says for each kind of problem, since clients match it.
func llvmWords(d *diag.Diagnostic) string {
	switch d.Code {
	case diag.NoMapping:
		return "no coverage data found"
	case diag.InputUnreadable, diag.OutputUnwritable:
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
		return "invalid instrumentation profile data (file header is corrupt)"
	case diag.ProfileMalformed, diag.RecordsCollected:
		return "malformed instrumentation profile data"
	case diag.ProfileVersion:
		return "unsupported instrumentation profile format version"
	case diag.CounterGarbage:
		return "excessively large counter value suggests corrupted profile data"
	case diag.CounterMismatch:
		return "function basic block count change detected (counter mismatch)"
	case diag.CounterOverflow:
		return "counter overflow"
	case diag.SalvageNeeded:
		return "no profile can be merged"
	case diag.KindsMixed:
		return "Merge IR generated profile with Clang generated profile"
	}
	return ""
}

func (t *tool) warnf(format string, args ...any) {
	fmt.Fprintf(t.Err, "warning: %s\n", diag.Printable(fmt.Sprintf(format, args...)))
}

// explain prints LLVM's words and then the real causes. It fails if one is an error.
func (t *tool) explain(problems diag.List) error {
	if t.ctx.Err() != nil {
		return t.ctx.Err()
	}
	for _, d := range problems {
		words, where := llvmWords(d), ""
		switch {
		case d.Code == diag.FunctionStale:
			t.warnf("%d functions have mismatched data", d.Occurrences)
			continue
		case words == "" || d.Code == diag.RecordsCollected && !d.Lossy:
			continue
		case strings.HasPrefix(t.name, "llvm-cov") && t.name != "llvm-cov gcov" && d.Severity == diag.Error && d.Code != diag.OutputUnwritable:
			where = fmt.Sprintf("failed to load coverage: '%s': ", d.File)
		case d.File != "":
			where = d.File + ": "
		}
		fmt.Fprintf(t.Err, "%s: %s\n", d.Severity, diag.Printable(where+words))
	}
	// LLVM's words say all there is to say of a missing file.
	t.Print(slices.DeleteFunc(slices.Clone(problems), func(d *diag.Diagnostic) bool {
		return d.Code == diag.InputUnreadable || d.Code == diag.OutputUnwritable
	}))
	if problems.Worst() == diag.Error {
		return errExplained
	}
	return nil
}

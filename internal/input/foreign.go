package input

import (
	"bytes"
	"regexp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/gcov"
)

// boltStart finds the first line of a .fdata: a mode, or a branch as two places and two counts.
// A place is a number for the kind of symbol, its name, and an offset in hexadecimal.
var boltStart = regexp.MustCompile(
	`^(boltedcollection\r?\n|no_lbr( \S+)*\r?\n[0-2] |([0-5] (\\ |\S)+ [0-9a-fA-F]+ ){2}\d+( \d+)?\r?(\n|$))`)

// ExplainForeign names the tool for a profile that is neither LLVM's nor for coverage. It returns nil for other files.
// The more of the start of the file it is given, the surer it is to know GCC's.
func ExplainForeign(head []byte) *diag.Diagnostic {
	switch {
	case bytes.HasPrefix(head, []byte("PERFILE2")), bytes.HasPrefix(head, []byte("2ELIFREP")):
		return diag.Errorf(diag.Unsupported, "this is a recording by perf, which has addresses in place of functions").
			WithFix("make a sample profile of it with llvm-profgen --binary PROGRAM --perfdata FILE, " +
				"or a profile for BOLT with perf2bolt")
	case boltStart.Match(head):
		return diag.Errorf(diag.Unsupported, "this is a profile for BOLT, which optimises a binary after it is linked").
			WithFix("add such files up with merge-fdata, and give the sum to llvm-bolt -data")
	case gcov.HasValueCounters(head):
		return diag.Errorf(diag.Unsupported, "this is data from GCC's -fprofile-generate, for its -fprofile-use").
			WithFix("add up folders of such files with gcov-tool merge; for coverage, build with --coverage")
	}
	return nil
}

// explainOnlyForeign warns of the first foreign profile of each kind that a search met, if it found no other counts.
func (f *finder) explainOnlyForeign() diag.List {
	if len(f.set.OfKind(^(Binary | GcovNotes))) > 0 {
		return nil
	}
	var problems diag.List
	isExplained := map[string]bool{}
	for _, problem := range f.foreign {
		if !isExplained[problem.Message] {
			problems = append(problems, problem.WithSeverity(diag.Warning))
		}
		isExplained[problem.Message] = true
	}
	return problems
}

package llvmcompat

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/symtab"
)

// explainAsText replaces the error for a text file of no known kind by what is wrong with it as a text profile.
// LLVM takes every file that starts with printable characters for one.
func explainAsText(problems diag.List) diag.List {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		if problem.Code != diag.InputUnknown {
			continue
		}
		// If the file cannot be read again, as a pipe cannot, the first error stands.
		data, err := fileio.ReadRegular(problem.File, nil)
		if err != nil || !startsPrintable(data) {
			continue
		}
		if _, errs := proftext.Read(data, symtab.NewTable()); len(errs) > 0 {
			problems[i] = errs[0].WithSeverity(problem.Severity).In(problem.File).WithNote("%s", problem.Message)
			problems[i].Lossy = problem.Lossy
		}
	}
	return problems
}

func startsPrintable(data []byte) bool {
	const looksAt = 8
	isBinary := func(b byte) bool { return (b < ' ' || b > '~') && (b < '\t' || b > '\r') }
	return !slices.ContainsFunc(data[:min(len(data), looksAt)], isBinary)
}

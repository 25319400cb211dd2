package llvm

import (
	"io"

	"github.com/profcov/profcov/internal/render/llvmcov"
)

const lcovNeedsExport = "lcov format should be used with 'llvm-cov export'."

// report is "llvm-cov report": a table with a row for each file or, under -show-functions, for each function.
func (t *tool) report(args []string) error {
	o := newCovOptions("Summarize coverage in a table")
	var showFunctions bool
	o.boolean(&showFunctions, "show-functions", "Report each function of the given sources")
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	switch o.format {
	case "html":
		return t.refuse("HTML output for summary reports is not yet supported.")
	case "lcov":
		return t.refuse(lcovNeedsExport)
	}
	o.request.Names = showFunctions
	selection, err := t.loadCoverage(o)
	if err != nil {
		return err
	}

	if !showFunctions {
		return t.toStdout(func(w io.Writer) error {
			if o.dump {
				llvmcov.WriteGroups(w, selection)
			}
			return llvmcov.WriteReport(t.ctx, w, selection, o.columns, nil)
		})
	}
	if !o.sources.anyCovered {
		return t.refuse("source files must be specified when -show-functions=true is specified")
	}
	selection.Demangled = t.demangle(o.demangler, selection.Program)
	return t.toStdout(func(w io.Writer) error { return llvmcov.WriteFunctionReport(w, selection, o.columns) })
}

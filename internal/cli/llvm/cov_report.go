package llvm

import (
	"errors"
	"io"

	"github.com/profcov/profcov/internal/render/llvmcov"
)

// report is "llvm-cov report": a table with a row for each file or, under -show-functions, for each function.
func (t *tool) report(args []string) error {
	o := newCovOptions("Summarize coverage in a table")
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if o.format != "text" {
		return errors.New("report writes only text; use show for html and export for lcov")
	}
	o.request.Names = o.showFunctions
	selection, err := t.loadCoverage(o)
	if err != nil {
		return err
	}

	if !o.showFunctions {
		return t.toStdout(func(w io.Writer) error { return llvmcov.WriteReport(t.ctx, w, selection, o.columns, nil) })
	}
	if !o.sources.anyCovered {
		return errors.New("source files must be specified when -show-functions=true is specified")
	}
	selection.Demangled = t.demangle(o.demangler, selection.Program)
	return t.toStdout(func(w io.Writer) error { return llvmcov.WriteFunctionReport(w, selection, o.columns) })
}

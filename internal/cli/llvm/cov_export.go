package llvm

import (
	"io"

	"github.com/profcov/profcov/internal/render/llvmcov"
)

// export is "llvm-cov export". It writes LCOV, or JSON, which LLVM calls the format "text".
func (t *tool) export(args []string) error {
	o := newCovOptions("Write coverage as JSON or LCOV")
	export := llvmcov.Export{Unify: true, Release: t.actingRelease()}
	o.boolean(&export.SkipExpansions, "skip-expansions", "Leave out macro expansions")
	o.boolean(&export.SkipFunctions, "skip-functions", "Leave out functions")
	o.boolean(&export.SkipBranches, "skip-branches", "Leave out the branches of LCOV")
	o.boolean(&export.Unify, "unify-instantiations", "Add up the LCOV branches at one position (default)")
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if o.format == "html" {
		return t.refuse("coverage data can only be exported as textual JSON or an lcov tracefile.")
	}
	export.SummaryOnly = o.summaryOnly
	o.request.Names = !export.SummaryOnly && !export.SkipFunctions
	selection, err := t.loadCoverage(o)
	if err != nil {
		return err
	}

	return t.toStdout(func(w io.Writer) error {
		if o.format == "lcov" {
			return llvmcov.WriteLCOV(t.ctx, w, selection, export)
		}
		return llvmcov.WriteJSON(t.ctx, w, selection, export)
	})
}

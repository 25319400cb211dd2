package report

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
)

// WithoutEmptied returns a report that lacks the files of tests, and the files that were never built, of
// which the rules leave nothing.
// Its summary still counts what was left out of them, and View still shows them.
func (r *Report) WithoutEmptied(ctx context.Context) (*Report, error) {
	if !r.rules.CanEmpty() && len(r.estimates) == 0 {
		return r, nil
	}
	isEmptied := make([]bool, r.Program.Len())
	findings := make([]sourceFindings, r.Program.Len())
	viewers := make([]fileViewer, par.Workers(ctx))
	par.Each(ctx, r.Program.Len(), func(worker, index int) {
		v := &viewers[worker]
		path := r.Program.Path(index)
		if !r.estimates[path].isWholeFile && (v.text.Read(path) != nil || !r.rules.MayEmpty(path, &v.text)) {
			return
		}
		v.report = r
		v.found = sourceFindings{}
		isEmptied[index] = v.view(index, new(render.FileTotals)).Sums == cover.Totals{}
		if isEmptied[index] {
			findings[index] = v.found
		}
	})
	if !slices.Contains(isEmptied, false) {
		return nil, diag.Errorf(diag.NoSource, "the exclusions leave no code to report").
			WithFix("add the binaries of the code under test, or loosen --ignore")
	}
	narrower := *r
	narrower.Program = r.Program.Without(isEmptied)
	narrower.whole = r
	narrower.ofEmptied = findings
	return &narrower, ctx.Err()
}

package llvmview

import (
	"context"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/par"
)

// Summary is a row of llvm-cov's report.
type Summary struct {
	cover.Totals
	Instantiations cover.Tally
}

// Add includes another row.
func (s *Summary) Add(other *Summary) {
	s.Totals.Add(&other.Totals)
	s.Instantiations.Add(other.Instantiations)
}

// Percent is 0 if there is nothing to cover.
func Percent(t cover.Tally) float64 {
	if t.Total == 0 {
		return 0
	}
	return float64(t.Covered) / float64(t.Total) * 100
}

// OfFunction counts regions and branches inside macros, but only the lines and decisions of the function's own text.
func (v *Viewer) OfFunction(f *Function) cover.Totals {
	if f.values != nil || f.Bitmap != nil {
		return v.count(f)
	}
	// Most instantiations never run, and those of one function come one after another.
	if v.idleShape != f.Shape {
		v.idleShape, v.idleTotals = f.Shape, v.count(f)
	}
	return v.idleTotals
}

func (v *Viewer) count(f *Function) (t cover.Totals) {
	for i := range f.Shape.Regions {
		if r := &f.Shape.Regions[i]; r.Kind == cover.Code {
			t[cover.Regions].Count(f.Value(r.Count) != 0)
		}
	}
	for part := f.Shape.Main; part != cover.None; part = f.Shape.Parts[part].Next {
		regions := f.Shape.In(part)
		for i := range regions {
			for _, slot := range [2]cover.Slot{regions[i].Count, regions[i].False} {
				if regions[i].Kind.IsBranch() && slot != 0 {
					t[cover.BranchSides].Count(f.Value(slot) != 0)
				}
			}
		}
	}
	v.lines = cover.AppendLines(v.lines[:0], v.flattenPart(f, f.Shape.Main))
	for _, line := range v.lines {
		t[cover.Lines].Count(line.Count != 0)
	}
	for _, d := range v.Decisions(f) {
		if int32(d.Part) == f.Shape.Main {
			t[cover.MCDC].Add(d.Tally())
		}
	}
	return t
}

// Filter chooses functions. A nil one takes all.
type Filter func(*Viewer, *Function) bool

// OfFile takes, for each function and metric, the most that any instantiation covers and the most that any has.
func (v *Viewer) OfFile(file uint32, wanted Filter) (s Summary) {
	for _, group := range v.grouper.group(file, v.users[file]) {
		var most cover.Totals
		var calls uint64
		before := s.Instantiations.Total
		for _, f := range group {
			count := f.Count()
			if calls += count; wanted != nil && !wanted(v, f) {
				continue
			}
			s.Instantiations.Count(count != 0)
			for metric, own := range v.OfFunction(f) {
				most[metric] = cover.Tally{Covered: max(most[metric].Covered, own.Covered), Total: max(most[metric].Total, own.Total)}
			}
		}
		if s.Instantiations.Total > before {
			most[cover.Functions].Count(calls != 0)
			s.Totals.Add(&most)
		}
	}
	return s
}

// Summarize returns a row for each file, and their sum.
func (p *Program) Summarize(ctx context.Context, files []uint32, wanted Filter) (rows []Summary, total Summary) {
	rows = make([]Summary, len(files))
	viewers := p.Viewers(par.Workers(ctx))
	par.Each(ctx, len(files), func(worker, i int) { rows[i] = viewers[worker].OfFile(files[i], wanted) })
	for i := range rows {
		total.Add(&rows[i])
	}
	return rows, total
}

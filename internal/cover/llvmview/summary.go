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

// OfFunction counts regions and branches inside macros, but only the lines and decisions of the function's
// own text. It leaves the tally of functions empty.
func (v *Viewer) OfFunction(f *Function) cover.Totals {
	if f.values != nil || f.Bitmap != nil {
		return v.count(f)
	}
	// Most instantiations never run, and those of one function come one after another.
	if v.idleShape != f.Shape {
		v.idleShape = f.Shape
		v.idleTotals = v.count(f)
	}
	return v.idleTotals
}

func (v *Viewer) count(f *Function) (t cover.Totals) {
	regions := f.Shape.Regions()
	for i := range regions {
		if r := &regions[i]; r.Kind == cover.Code {
			t[cover.Regions].Count(f.Value(r.Count) != 0)
		}
	}
	t[cover.BranchSides] = countBranchSides(f)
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

// countBranchSides counts the sides that were not folded away, in a function's own text and in its macros.
func countBranchSides(f *Function) (t cover.Tally) {
	for part := f.Shape.Main; part != cover.None; part = f.Shape.Parts[part].Next {
		regions := f.Shape.In(part)
		for i := range regions {
			r := &regions[i]
			if r.Kind.IsBranch() && r.Count != 0 {
				t.Count(f.Value(r.Count) != 0)
			}
			if r.Kind.IsBranch() && r.False != 0 {
				t.Count(f.Value(r.False) != 0)
			}
		}
	}
	return t
}

// Filter chooses functions. A nil one takes all.
type Filter func(*Viewer, *Function) bool

// OfFile returns the row of a file, which is the sum of those of its groups.
func (v *Viewer) OfFile(file uint32, wanted Filter) (s Summary) {
	for _, group := range v.grouper.group(file, v.users[file]) {
		v.addGroup(&s, group, wanted)
	}
	return s
}

// addGroup takes, for each metric, the most that any wanted instantiation covers and the most that any has.
// The function is covered if any instantiation was called, wanted or not.
func (v *Viewer) addGroup(s *Summary, group []*Function, wanted Filter) {
	var most cover.Totals
	var calls uint64
	anyWanted := false
	for _, f := range group {
		count := f.Count()
		calls += count
		if wanted != nil && !wanted(v, f) {
			continue
		}
		anyWanted = true
		s.Instantiations.Count(count != 0)
		for metric, own := range v.OfFunction(f) {
			most[metric].Covered = max(most[metric].Covered, own.Covered)
			most[metric].Total = max(most[metric].Total, own.Total)
		}
	}
	if anyWanted {
		most[cover.Functions].Count(calls != 0)
		s.Totals.Add(&most)
	}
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

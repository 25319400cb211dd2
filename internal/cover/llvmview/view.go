package llvmview

import (
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
)

// Region is a region of one instantiation.
type Region struct {
	*cover.Region
	Function *Function
}

// Counts returns the count and, for a branch, that of the false side.
func (r Region) Counts() [2]uint64 {
	return [2]uint64{r.Function.Value(r.Count), r.Function.Value(r.False)}
}

// Folded tells which sides of a branch the compiler removed.
func (r Region) Folded() [2]bool { return [2]bool{r.Count == 0, r.False == 0} }

// IsLive reports a branch that has a side left.
func (r Region) IsLive() bool { return r.Count != 0 || r.False != 0 }

// Text is the coverage of a file, a function or a macro expansion.
type Text struct {
	File                 uint32
	Segments             []cover.Segment
	Expansions, Branches []Region
	Decisions            []Decision
}

// Viewer holds the storage of one goroutine.
type Viewer struct {
	*Program

	flattener  cover.Flattener
	counted    []cover.Counted
	seen       map[*cover.Definition]bool
	grouper    grouper
	lines      []cover.Line
	lastText   Text
	sum        cover.RegionSum
	idleShape  *cover.Shape
	idleTotals cover.Totals
}

// Viewers returns a viewer for each of n goroutines.
func (p *Program) Viewers(n int) []Viewer {
	viewers := make([]Viewer, n)
	for i := range viewers {
		viewers[i] = Viewer{Program: p, seen: map[*cover.Definition]bool{}}
	}
	return viewers
}

func addWrapping(a, b uint64) uint64 { return a + b }

// File returns the coverage of a file. It lasts until the next call.
func (v *Viewer) File(file uint32) *Text { return v.text(file, v.users[file]) }

func (v *Viewer) text(file uint32, functions []*Function) *Text {
	t := &v.lastText
	*t = Text{File: file, Segments: t.Segments[:0], Expansions: t.Expansions[:0], Branches: t.Branches[:0]}
	v.sum.Reset(addWrapping)
	clear(v.seen)
	for _, f := range functions {
		// Instantiations of one definition have the same spans, so a repeat matters only where it has a count.
		isRepeat := v.seen[f.Definition]
		if !isRepeat {
			v.seen[f.Definition] = true
		}
		for part, in := range f.Files {
			if in != file {
				continue
			}
			regions := f.Shape.In(int32(part))
			for i := range regions {
				switch r := &regions[i]; {
				case r.Kind.IsBranch():
					t.Branches = bulk.Append(t.Branches, Region{r, f})
				case !r.Kind.HasLines(), isRepeat && f.Value(r.Count) == 0:
				case isRepeat, int32(part) != f.Shape.Main:
					v.sum.Add(cover.Counted{Span: r.Span, Count: f.Value(r.Count), Kind: r.Kind})
				default:
					v.sum.AddRare(cover.Counted{Span: r.Span, Count: f.Value(r.Count), Kind: r.Kind})
				}
				if regions[i].Kind == cover.Expansion && int32(part) == f.Shape.Main {
					t.Expansions = append(t.Expansions, Region{&regions[i], f})
				}
			}
		}
		for _, d := range v.Decisions(f) {
			if f.Files[d.Part] == file {
				t.Decisions = append(t.Decisions, d)
			}
		}
	}
	t.Segments = append(t.Segments, v.flattener.Flatten(v.sum.Regions, addWrapping)...)
	return t
}

func (v *Viewer) flattenPart(f *Function, part int32) []cover.Segment {
	v.counted = v.counted[:0]
	regions := f.Shape.In(part)
	for i := range regions {
		if r := &regions[i]; r.Kind.HasLines() {
			v.counted = append(v.counted, cover.Counted{Span: r.Span, Count: f.Value(r.Count), Kind: r.Kind})
		}
	}
	return v.flattener.Flatten(v.counted, addWrapping)
}

// Part returns the coverage of a function's own text or of an expansion in it. The caller may keep it.
func (v *Viewer) Part(f *Function, part int32) *Text {
	t := &Text{File: f.Files[part], Segments: slices.Clone(v.flattenPart(f, part))}
	regions := f.Shape.In(part)
	for i := range regions {
		if r := &regions[i]; r.Kind.IsBranch() {
			t.Branches = append(t.Branches, Region{r, f})
		} else if r.Kind == cover.Expansion {
			t.Expansions = append(t.Expansions, Region{r, f})
		}
	}
	if part == f.Shape.Main {
		t.Decisions = slices.DeleteFunc(v.Decisions(f), func(d Decision) bool { return int32(d.Part) != part })
	}
	return t
}

// EachNestedBranch visits the live branches within an expansion, those of inner macros first.
// The path has the start of each expansion that leads to the branch.
func EachNestedBranch(expansion Region, path []cover.Position, visit func(branch Region, path []cover.Position)) {
	path = append(path, expansion.Start)
	regions := expansion.Function.Shape.In(int32(expansion.Target))
	for i := range regions {
		if regions[i].Kind == cover.Expansion {
			EachNestedBranch(Region{&regions[i], expansion.Function}, path, visit)
		}
	}
	for i := range regions {
		if branch := (Region{&regions[i], expansion.Function}); branch.Kind.IsBranch() && branch.IsLive() {
			visit(branch, path)
		}
	}
}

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

// region ties one of the regions of f's shape to f.
func (f *Function) region(r *cover.Region) Region { return Region{Region: r, Function: f} }

// counted returns one of the regions of f's shape with its count.
func (f *Function) counted(r *cover.Region) cover.Counted {
	return cover.Counted{Span: r.Span, Count: f.Value(r.Count), Kind: r.Kind}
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
	File     uint32
	Segments []cover.Segment
	// Expansions and Branches have an entry for each instantiation, in the order of loading.
	Expansions, Branches []Region
	Decisions            []Decision
}

// Viewer reads a prepared program. It belongs to one goroutine and reuses its storage.
type Viewer struct {
	*Program

	flattener cover.Flattener
	grouper   grouper
	counted   []cover.Counted
	lines     []cover.Line

	// lastText is the file that was viewed last. sum has its regions, and seen their definitions.
	lastText Text
	sum      cover.RegionSum
	seen     map[*cover.Definition]bool

	// idleTotals are those of a function that has idleShape and never ran.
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

// text is File for some of the file's functions.
func (v *Viewer) text(file uint32, functions []*Function) *Text {
	t := &v.lastText
	*t = Text{File: file, Segments: t.Segments[:0], Expansions: t.Expansions[:0], Branches: t.Branches[:0]}
	v.sum.Reset(addWrapping)
	clear(v.seen)
	for _, f := range functions {
		isRepeat := v.seen[f.Definition]
		if !isRepeat {
			v.seen[f.Definition] = true
		}
		for part, partFile := range f.Files {
			if partFile == file {
				v.addPart(f, int32(part), isRepeat)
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

// addPart adds the regions of a part to v.lastText and v.sum.
// A repeat is a function whose definition an earlier one had.
func (v *Viewer) addPart(f *Function, part int32, isRepeat bool) {
	t := &v.lastText
	inMacro := part != f.Shape.Main
	regions := f.Shape.In(part)
	for i := range regions {
		r := &regions[i]
		if r.Kind.IsBranch() {
			t.Branches = bulk.Append(t.Branches, f.region(r))
		}
		if r.Kind == cover.Expansion && !inMacro {
			t.Expansions = append(t.Expansions, f.region(r))
		}
		// A repeat brings no new spans, so it matters only where it has a count.
		if !r.Kind.HasLines() || (isRepeat && f.Value(r.Count) == 0) {
			continue
		}
		if isRepeat || inMacro {
			v.sum.Add(f.counted(r))
		} else {
			v.sum.AddRare(f.counted(r))
		}
	}
}

// flattenPart returns the segments of one part. They last until the viewer flattens anything else.
func (v *Viewer) flattenPart(f *Function, part int32) []cover.Segment {
	v.counted = v.counted[:0]
	regions := f.Shape.In(part)
	for i := range regions {
		if r := &regions[i]; r.Kind.HasLines() {
			v.counted = append(v.counted, f.counted(r))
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
			t.Branches = append(t.Branches, f.region(r))
		} else if r.Kind == cover.Expansion {
			t.Expansions = append(t.Expansions, f.region(r))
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
			EachNestedBranch(expansion.Function.region(&regions[i]), path, visit)
		}
	}
	for i := range regions {
		if branch := expansion.Function.region(&regions[i]); branch.Kind.IsBranch() && branch.IsLive() {
			visit(branch, path)
		}
	}
}

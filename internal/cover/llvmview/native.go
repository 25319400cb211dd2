package llvmview

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Chosen lists the functions that are in a file and pass a filter.
func (v *Viewer) Chosen(file uint32, wanted Filter) []*Function {
	if wanted == nil {
		return v.users[file]
	}
	return slices.DeleteFunc(v.FunctionsIn(file), func(f *Function) bool { return !wanted(v, f) })
}

// AsFile puts LLVM's numbers for some functions in the form that profcov's own renderers take.
// Each instantiation keeps its own branches and decisions.
func (v *Viewer) AsFile(file uint32, functions []*Function) *cover.File {
	segments := v.text(file, functions).Segments
	view := &cover.File{Lines: cover.AppendLines(nil, segments), Uncovered: cover.AppendUncovered(nil, segments)}
	for i := 0; i+1 < len(segments); i++ {
		if s := &segments[i]; s.StartsRegion() {
			view.Regions = append(view.Regions, cover.CodeRegion{Place: cover.Place{Span: cover.Span{Start: s.At, End: segments[i+1].At}}, Count: s.Count})
		}
	}
	for _, group := range v.grouper.group(file, functions) {
		function := cover.Function{Span: group[0].Shape.Entry().Span}
		for _, f := range group {
			member := cover.Instantiation{NameHash: f.NameHash, Count: f.Count()}
			function.Count, function.Instantiations = function.Count+member.Count, append(function.Instantiations, member)
			function.Compiled = append(function.Compiled, &cover.Compiled{Definition: f.Definition, Members: []cover.Instantiation{member}, Values: f.values})
			for i := range f.Shape.Regions {
				if r := &f.Shape.Regions[i]; r.Kind.IsBranch() {
					view.Outcomes = cover.AppendOutcomes(view.Outcomes, f.Shape.PlaceOf(r), r, Region{r, f}.Counts())
				}
			}
			view.Decisions = append(view.Decisions, cover.DecisionsOf(f.Definition, f.Bitmap)...)
		}
		view.Functions = append(view.Functions, function)
	}
	slices.SortStableFunc(view.Outcomes, func(a, b cover.Outcome) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortStableFunc(view.Decisions, func(a, b cover.Decision) int { return cmp.Compare(a.Start, b.Start) })
	return view
}

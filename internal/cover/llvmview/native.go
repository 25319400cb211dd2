package llvmview

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Chosen lists the functions that are in a file and pass a filter. Without a filter, that includes those
// that only use one of the file's macros. The caller must not change the result.
func (v *Viewer) Chosen(file uint32, wanted Filter) []*Function {
	if wanted == nil {
		return v.users[file]
	}
	return slices.DeleteFunc(v.FunctionsIn(file), func(f *Function) bool { return !wanted(v, f) })
}

// AsFile puts LLVM's numbers for some functions in the form that profcov's own renderers take.
// Each instantiation keeps its own branches and decisions. The caller may keep the result.
func (v *Viewer) AsFile(file uint32, functions []*Function) *cover.File {
	segments := v.text(file, functions).Segments
	view := &cover.File{
		Lines:     cover.AppendLines(nil, segments),
		Uncovered: cover.AppendUncovered(nil, segments),
		Regions:   regionsOf(segments),
	}
	for _, group := range v.grouper.group(file, functions) {
		view.Functions = append(view.Functions, functionOf(group))
		for _, f := range group {
			view.Outcomes = appendOutcomes(view.Outcomes, f)
			view.Decisions = append(view.Decisions, cover.DecisionsOf(f.Definition, f.Bitmap)...)
		}
	}
	slices.SortStableFunc(view.Outcomes, func(a, b cover.Outcome) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortStableFunc(view.Decisions, func(a, b cover.Decision) int { return cmp.Compare(a.Start, b.Start) })
	return view
}

// regionsOf returns the text from each start of counted code to the next segment.
func regionsOf(segments []cover.Segment) (regions []cover.CodeRegion) {
	for i := 0; i+1 < len(segments); i++ {
		if s := &segments[i]; s.StartsRegion() {
			span := cover.Span{Start: s.At, End: segments[i+1].At}
			regions = append(regions, cover.CodeRegion{Place: cover.Place{Span: span}, Count: s.Count})
		}
	}
	return regions
}

// functionOf joins the instantiations of a group.
func functionOf(group []*Function) cover.Function {
	function := cover.Function{Span: group[0].Shape.Entry().Span}
	for _, f := range group {
		member := cover.Instantiation{NameHash: f.NameHash, Count: f.Count()}
		function.Count += member.Count
		function.Instantiations = append(function.Instantiations, member)
		function.Compiled = append(function.Compiled, &cover.Compiled{
			Definition: f.Definition,
			Members:    []cover.Instantiation{member},
			Values:     f.values,
		})
	}
	return function
}

// appendOutcomes adds the branches of a function, those in its macros too.
func appendOutcomes(outcomes []cover.Outcome, f *Function) []cover.Outcome {
	regions := f.Shape.Regions()
	for i := range regions {
		if r := &regions[i]; r.Kind.IsBranch() {
			outcomes = cover.AppendOutcomes(outcomes, f.Shape.PlaceOf(r), f.Files[r.Part], r, f.region(r).Counts())
		}
	}
	return outcomes
}

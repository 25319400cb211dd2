package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// changedLines returns the lines of a file that a diff adds.
func changedLines(f *render.File, added []patch.Line) (changed cover.LineSet) {
	// A diff can name any line, and the set takes room up to the highest.
	var highest uint32
	if len(f.Lines) > 0 {
		highest = min(f.Lines[len(f.Lines)-1].Number, cover.MaxLine)
	}
	if f.Source != nil {
		highest = max(highest, uint32(f.Source.Len()))
	}
	for _, line := range added {
		if line.Number <= highest {
			changed.Add(line.Number, line.Number+1)
		}
	}
	return changed
}

// countChanged counts all that touches the changed lines, and lists those of them that never ran.
func countChanged(f *render.File) {
	sums := &f.ChangedSums
	for _, line := range f.Lines {
		if f.Changed.Has(line.Number) {
			sums[cover.Lines].Count(line.Count > 0)
		}
	}
	f.Patch = sums[cover.Lines]
	f.Untested = unrunRanges(f.Lines, f.Changed.Has)
	for _, region := range f.Regions {
		if touches(region.Span, f.Changed) {
			sums[cover.Regions].Count(region.Count > 0)
		}
	}
	for _, outcome := range f.Outcomes {
		if touches(outcome.Span, f.Changed) {
			sums[cover.BranchSides].Count(outcome.Count > 0)
		}
	}
	for i := range f.Decisions {
		if touches(f.Decisions[i].Span, f.Changed) {
			sums[cover.MCDC].Add(f.Decisions[i].Tally())
		}
	}
}

func touches(span cover.Span, lines cover.LineSet) bool {
	end := min(int(span.End.Line())+1, len(lines))
	return slices.Contains(lines[min(int(span.Start.Line()), end):end], true)
}

// unrunRanges lists the wanted lines that never ran. A range goes on over lines without code.
func unrunRanges(lines []cover.Line, isWanted func(number uint32) bool) []render.LineRange {
	return listLines(lines, func(line cover.Line) bool { return line.Count == 0 && isWanted(line.Number) }).Ranges
}

// noteUnseen records what keeps the patch figure of a changed file from being the whole truth.
func (s *sourceFindings) noteUnseen(
	f *render.File, added []patch.Line, comparison *source.Comparison, saved []snapshot.Text,
) {
	if differInCode(saved) {
		s.unmeasured = append(s.unmeasured, f.Relative+" has the counts of several versions")
	}
	if f.Source == nil {
		return
	}
	unbuilt := describeFunctions(f, comparison.Unbuilt)
	s.unbuilt = append(s.unbuilt, unbuilt...)
	s.unused = append(s.unused, describeFunctions(f, comparison.Unused)...)
	switch {
	case !hasLines(f.Source, added):
		s.outdated = append(s.outdated, f.Relative)
		s.unmeasured = append(s.unmeasured, f.Relative+" is not what the diff ends at")
	case f.Misfit:
		s.unmeasured = append(s.unmeasured, f.Relative+" is not what was compiled")
	case len(unbuilt) > 0:
		s.unmeasured = append(s.unmeasured, f.Relative+" has functions that the build lacks")
	}
}

// coarseChange is a changed file that has counts for its lines, but lacks some finer metric.
type coarseChange struct {
	path, relative string
	// isEstimated is set if --expect added some of the lines, which then have nothing else.
	// Otherwise the file lacks only regions, as those of gcov and LCOV do.
	isEstimated bool
}

// lacks reports a metric that has nothing to say of some of the changed lines.
func (c coarseChange) lacks(metric cover.Metric) bool {
	return metric == cover.Regions || c.isEstimated && metric != cover.Lines
}

// noteCoarse takes a file whose changes are counted. hadRegions is from before the exclusions.
func (s *sourceFindings) noteCoarse(f *render.File, hadRegions bool) {
	isEstimated := slices.ContainsFunc(f.Lines, func(line cover.Line) bool {
		return f.Changed.Has(line.Number) && f.Estimated.Has(line.Number)
	})
	if isEstimated || f.Patch.Total > 0 && !hadRegions {
		s.coarse = append(s.coarse, coarseChange{path: f.Path, relative: f.Relative, isEstimated: isEstimated})
	}
}

// describeFunctions gives the place and the name of each, but for those whose changes are all excluded.
func describeFunctions(f *render.File, definitions []source.Definition) (items []string) {
	for _, d := range definitions {
		for line := d.FirstLine; line <= d.LastLine; line++ {
			if f.Changed.Has(line) && !f.Excluded.Has(line) {
				items = append(items, strings.TrimSpace(fmt.Sprintf("%s:%d %s", f.Relative, d.FirstLine, d.Name)))
				break
			}
		}
	}
	return items
}

// hasLines reports whether a text has the lines that a diff adds, where the diff says.
func hasLines(text *source.File, added []patch.Line) bool {
	for _, line := range added {
		if line.Number == 0 || int(line.Number) > text.Len() {
			return false
		}
		if visibleASCII(string(text.Line(line.Number))) != visibleASCII(line.Text) {
			return false
		}
	}
	return true
}

// visibleASCII keeps what a diff cannot have lost on its way through editors, shells and encodings.
func visibleASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return -1
		}
		return r
	}, text)
}

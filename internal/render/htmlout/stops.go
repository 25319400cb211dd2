package htmlout

import "github.com/profcov/profcov/internal/render"

// stop is a place among the changed lines at which a source page's Next button halts: a run of lines that never
// ran, or one line that ran in part. The page's script finds the same ones from the classes of the lines.
type stop struct {
	render.LineRange
	isPartial bool
}

// stopFinder collects the stops of a page while it is written, for the index to link to.
type stopFinder struct {
	stops []stop
	// isInRun is set if the last line with code belongs to a stop that can go on.
	isInRun bool
}

// see takes each line that has code, in order.
func (s *stopFinder) see(number uint32, class string, isChanged bool) {
	neverRan := isChanged && class == classNeverRan
	switch {
	case neverRan && s.isInRun:
		s.stops[len(s.stops)-1].Last = number
	case neverRan || isChanged && class == classPartial:
		s.stops = append(s.stops, stop{LineRange: render.LineRange{First: number, Last: number}, isPartial: !neverRan})
	}
	s.isInRun = neverRan
}

// pageFacts is what the index needs of a source page beyond the summary.
type pageFacts struct {
	path  string
	stops []stop
}

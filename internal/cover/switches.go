package cover

// switchFinder tells the cases of a switch from other branches, as the regions of a part go by in order.
// No mapping marks them, but clang lays a gap that never counts over the body of each switch.
type switchFinder struct {
	// bodies are the gaps of that kind that have started, and may not have ended.
	bodies []Span
}

// enter takes a gap region.
func (s *switchFinder) enter(gap *Region) {
	if gap.Count == 0 {
		s.leave(gap.Start)
		s.bodies = append(s.bodies, gap.Span)
	}
}

// leave forgets the bodies that have ended at a position.
func (s *switchFinder) leave(at Position) {
	for len(s.bodies) > 0 && s.bodies[len(s.bodies)-1].End <= at {
		s.bodies = s.bodies[:len(s.bodies)-1]
	}
}

// lineOf returns the line on which the body of a switch opens if regions[at] is one of its cases, or else 0.
func (s *switchFinder) lineOf(regions []Region, at int) uint32 {
	branch := &regions[at]
	s.leave(branch.Start)
	if len(s.bodies) == 0 {
		return 0
	}
	// A condition has a region of its own. A label only starts that of the statements after it.
	startsCode := false
	for at--; at >= 0 && regions[at].Start == branch.Start; at-- {
		if regions[at].End == branch.End {
			return 0
		}
		startsCode = startsCode || regions[at].Kind == Code
	}
	if !startsCode {
		return 0
	}
	return s.bodies[len(s.bodies)-1].Start.Line()
}

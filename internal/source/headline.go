package source

import "github.com/profcov/profcov/internal/cover"

// HeadLine returns the line on which the declaration of a function starts, given where its compiler starts it.
// For clang that is the opening brace, which may be lines below the name.
func (s *File) HeadLine(start cover.Position) uint32 {
	definitions, _ := s.Definitions()
	for _, d := range definitions {
		if d.FirstLine <= start.Line() && start.Line() <= s.lineOf(d.open) {
			return d.FirstLine
		}
	}
	return start.Line()
}

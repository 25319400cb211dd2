package report

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/patch"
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

// countChanged counts the changed lines that have code, and lists those that never ran.
func countChanged(f *render.File) {
	previousUntested := false
	for _, line := range f.Lines {
		isChanged := f.Changed.Has(line.Number)
		isUntested := isChanged && line.Count == 0
		if isChanged {
			f.Patch.Count(!isUntested)
		}
		switch {
		case isUntested && previousUntested:
			f.Untested[len(f.Untested)-1].Last = line.Number
		case isUntested:
			f.Untested = append(f.Untested, render.LineRange{First: line.Number, Last: line.Number})
		}
		previousUntested = isUntested
	}
}

// noteUnseen records what keeps the patch figure of a changed file from being the whole truth.
func (s *sourceFindings) noteUnseen(f *render.File, added []patch.Line, comparison *source.Comparison) {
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

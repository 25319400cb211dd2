package report

import (
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// markChanged notes in a file which lines a diff adds, and counts those of them that have code.
func markChanged(f *render.File, added []patch.Line) {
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
			f.Changed.Add(line.Number, line.Number+1)
		}
	}
	if len(f.Changed) > 0 {
		countChanged(f)
	}
}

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

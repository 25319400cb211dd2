package render

import "github.com/profcov/profcov/internal/cover"

// Grade is how good a coverage figure is.
type Grade uint8

// The grades.
const (
	Unmeasured Grade = iota
	Low
	Medium
	High
)

// Watermarks are the percentages from which coverage is medium and high.
type Watermarks [2]float64

// UsualWatermarks are those of profcov's own reports.
func UsualWatermarks() Watermarks { return Watermarks{50, 80} }

// GradeOf goes by the usual watermarks.
func GradeOf(t cover.Tally) Grade { return UsualWatermarks().Grade(t) }

// Grade says how good a tally is. One that is exactly at a watermark has reached it.
func (w Watermarks) Grade(t cover.Tally) Grade {
	medium, high := w[0], w[1]
	switch {
	case t.Total == 0:
		return Unmeasured
	case 100*float64(t.Covered) >= high*float64(t.Total):
		return High
	case 100*float64(t.Covered) >= medium*float64(t.Total):
		return Medium
	}
	return Low
}

// Style is the parameter of a terminal's colour sequence.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	OnRed  Style = "97;41"
)

// Paint colours text if color is set.
func (s Style) Paint(color bool, text string) string {
	if !color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Style returns the colour of a grade.
func (g Grade) Style() Style {
	return [...]Style{Unmeasured: Dim, Low: Red, Medium: Yellow, High: Green}[g]
}

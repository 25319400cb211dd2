// Package gaps says what to test next: it turns the coverage of files into a list of what never ran, with the reason.
package gaps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Kind is what is missing.
type Kind string

// The kinds of gap.
const (
	// Function is one that was never called.
	Function Kind = "function"
	// Code never ran, within a function that did.
	Code Kind = "code"
	// MCDC is a condition that was not shown to decide the result, in a decision that ran.
	MCDC Kind = "mcdc"
)

// Gap is one thing to test. It shares nothing with its file. Its tags are part of the JSON, so they never change.
type Gap struct {
	Path     string `json:"path"`
	Line     uint32 `json:"line"`
	Column   uint32 `json:"column"`
	LastLine uint32 `json:"lastLine"`
	Kind     Kind   `json:"kind"`
	// Lines counts the lines with code that never ran. It is 0 for a part of a line.
	Lines   int    `json:"lines"`
	Message string `json:"message"`
	// Guard is nil if the text does not show what keeps the code from running.
	Guard *Guard `json:"guard,omitempty"`
}

// In returns the gaps of a file. The names must be resolved.
func In(file *render.File, names *symtab.Table) []Gap {
	f := finder{File: file, extents: file.Extents()}
	return slices.Concat(f.uncalledFunctions(names), f.unrunCode(), f.missingTests())
}

// Touches reports a gap that has one of some lines.
func (g *Gap) Touches(lines cover.LineSet) bool {
	for line := g.Line; line <= g.LastLine; line++ {
		if lines.Has(line) {
			return true
		}
	}
	return false
}

// Sort puts the largest gaps first. Of equal ones, the one whose guard was passed most often comes first.
func Sort(gaps []Gap) {
	evaluations := func(g Gap) uint64 {
		if g.Guard == nil {
			return 0
		}
		return g.Guard.Count
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int {
		return cmp.Or(
			cmp.Compare(b.Lines, a.Lines),
			cmp.Compare(evaluations(b), evaluations(a)),
			cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
		)
	})
}

// finder reads one file.
type finder struct {
	*render.File
	// extents has the whole span of each function.
	extents []cover.Span
}

func (f *finder) newGap(kind Kind, span cover.Span) Gap {
	gap := Gap{Path: f.Path, Kind: kind, Line: span.Start.Line(), Column: max(1, span.Start.Column())}
	gap.LastLine = max(gap.Line, span.End.Line())
	for _, line := range f.linesOf(gap.Line, gap.LastLine) {
		if line.Count == 0 && kind != MCDC {
			gap.Lines++
		}
	}
	return gap
}

// linesOf returns the lines with code from first to last.
func (f *finder) linesOf(first, last uint32) []cover.Line {
	byNumber := func(l cover.Line, number uint32) int { return cmp.Compare(l.Number, number) }
	start, _ := slices.BinarySearchFunc(f.Lines, first, byNumber)
	end, _ := slices.BinarySearchFunc(f.Lines, last+1, byNumber)
	return f.Lines[start:max(start, end)]
}

func (g *Gap) describeSize() string {
	if g.Lines == 0 {
		return "part of a line never ran"
	}
	return diag.Count(g.Lines, "line") + " never ran"
}

// uncalledFunctions leaves out the lambdas of a function that is listed itself.
func (f *finder) uncalledFunctions(names *symtab.Table) []Gap {
	var gaps []Gap
	var outer cover.Span
	for i := range f.Functions {
		function := &f.Functions[i]
		if function.Count > 0 || outer.Contains(f.extents[i]) {
			continue
		}
		outer = f.extents[i]
		gap := f.newGap(Function, outer)
		symbol := function.Symbol(names)
		name := cmp.Or(names.Qualified(symbol), names.Readable(symbol))
		gap.Message = fmt.Sprintf("%s: `%s` was never called", gap.describeSize(), name)
		if f.Estimated.Has(outer.End.Line()) {
			gap.Message = fmt.Sprintf("about %s: `%s` is in no binary", gap.describeSize(), name)
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

func (f *finder) unrunCode() []Gap {
	var gaps []Gap
	for _, span := range f.unrunStretches() {
		gap := f.newGap(Code, span)
		gap.Message = gap.describeSize()
		if f.Source != nil && !f.Misfit {
			gap.Guard = f.guardOf(span)
		}
		if gap.Guard != nil {
			gap.Message += ": " + gap.Guard.describe()
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

func (f *finder) missingTests() []Gap {
	var gaps []Gap
	for i := range f.Decisions {
		d := &f.Decisions[i]
		if count, _ := f.CountOf(d.Start.Line()); count == 0 || d.Unusable || !d.Masking && len(d.Vectors) == 0 {
			continue
		}
		for condition, c := range d.Conditions {
			if c.Constant || c.Covered() {
				continue
			}
			if advice := adviseOn(d, condition); advice != "" {
				gap := f.newGap(MCDC, c.Span)
				gap.Message = fmt.Sprintf("MC/DC: condition %d of %d%s %s", condition+1, len(d.Conditions), f.quote(c.Place), advice)
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// adviseOn returns "" for a condition that no test can show to matter.
func adviseOn(d *cover.Decision, condition int) string {
	if d.Masking {
		return "was " + render.MaskingVerdict(&d.Conditions[condition])
	}
	var tests []string
	for _, vector := range d.MissingVectors(condition) {
		tests = append(tests, render.SpellVector(vector))
	}
	if len(tests) == 0 {
		return ""
	}
	advice := "never decided the result; test " + strings.Join(tests, " and ")
	if caveat := render.Caveat(d); caveat != "" {
		advice += " (" + caveat + ")"
	}
	return advice
}

// quote returns the text of a place to follow its description, or "" if that is not known.
func (f *finder) quote(place cover.Place) string {
	if f.Source == nil || f.Misfit {
		return ""
	}
	switch text := f.Source.Excerpt(place.Span); {
	case text == "":
		return ""
	case place.InMacro:
		return ", in `" + text + "`,"
	default:
		return ", `" + text + "`,"
	}
}

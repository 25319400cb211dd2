// Package annotate prints a source file with its coverage, for profcov show:
//
//	2 3 |   return x ? a : b;
//	    |              ^ not run
//	    |   branch `x`: never true, false 3
package annotate

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// printer is the text of one file under construction.
type printer struct {
	strings.Builder
	source                  *source.File
	color                   bool
	numberWidth, countWidth int
}

// Write prints each line with its count, and below it what else is known of that line.
// The file must have its Source.
func Write(out io.Writer, file *render.File, color bool) error {
	return WriteRanges(out, file, []render.LineRange{{First: 1, Last: math.MaxUint32}}, color)
}

// WriteRanges is Write for only some lines. The heading still has the figures of the whole file.
func WriteRanges(out io.Writer, file *render.File, ranges []render.LineRange, color bool) error {
	p := &printer{source: file.Source, color: color, numberWidth: len(strconv.Itoa(file.Source.Len())), countWidth: 1}
	for _, line := range file.Lines {
		p.countWidth = max(p.countWidth, len(strconv.FormatUint(line.Count, 10)))
	}
	p.heading(file.File)
	for i, lines := range ranges {
		if i > 0 {
			p.WriteByte('\n')
		}
		p.lines(file, lines)
	}
	_, err := io.WriteString(out, p.String())
	return err
}

func (p *printer) lines(file *render.File, lines render.LineRange) {
	var previousRule string
	wasEstimated := false
	for line := range render.ByLine(file.File, file.Source, lines.First, lines.Last) {
		p.line(line)
		p.change(file.Change, line.Number)
		// One note serves the estimated lines up to the next that was built.
		isEstimated := file.Estimated.Has(line.Number)
		if isEstimated && !wasEstimated {
			p.note("  %s", render.Dim.Paint(p.color, "never built; the lines are estimated"))
		}
		if _, hasCode := file.CountOf(line.Number); hasCode {
			wasEstimated = isEstimated
		}
		// One note serves a run of lines that are left out whole.
		switch rule := file.ExcludedBy[line.Number]; {
		case rule != "" && !file.Excluded.Has(line.Number):
			p.note("  %s", render.Dim.Paint(p.color, "partly left out by "+diag.Printable(rule)))
			previousRule = ""
		case rule != previousRule && rule != "":
			p.note("  %s", render.Dim.Paint(p.color, "left out by "+diag.Printable(rule)))
			previousRule = rule
		default:
			previousRule = rule
		}
		for branch := range cover.Branches(line.Outcomes) {
			p.branch(branch)
		}
		for i := range line.Decisions {
			p.decision(&line.Decisions[i])
		}
	}
}

// change marks the first line of each range that differs from the baseline.
func (p *printer) change(change *render.FileChange, number uint32) {
	if change == nil {
		return
	}
	mark := func(lines render.Lines, style render.Style, what string) {
		byStart := func(r render.LineRange, number uint32) int { return cmp.Compare(r.First, number) }
		if at, starts := slices.BinarySearchFunc(lines.Ranges, number, byStart); starts {
			p.note("  %s", style.Paint(p.color, what+" since the baseline: "+render.Ranges(lines.Ranges[at:at+1])))
		}
	}
	mark(change.Lost, render.Red, "lost coverage")
	mark(change.Gained, render.Green, "gained coverage")
	mark(change.UncoveredNew, render.Yellow, "new and not covered")
}

func (p *printer) heading(file *cover.File) {
	var figures []string
	for metric, tally := range file.Totals() {
		if tally.Total > 0 {
			percent := render.GradeOf(tally).Style().Paint(p.color, render.Percent(tally))
			figures = append(figures, fmt.Sprintf("%s %s %s", cover.Metric(metric), render.Fraction(tally), percent))
		}
	}
	fmt.Fprintf(p, "%s\n%s\n\n", render.Bold.Paint(p.color, diag.Printable(file.Path)), strings.Join(figures, ", "))
}

func (p *printer) line(line *render.Line) {
	p.gutter(line)
	var carets strings.Builder
	for piece, uncovered := range line.Pieces() {
		text := diag.Printable(string(piece))
		p.WriteString(render.OnRed.Paint(p.color && uncovered, text))
		underline(&carets, text, uncovered)
	}
	p.WriteByte('\n')
	// Carets stand in for colour. A count of 0 already says that nothing on the line ran.
	marks := strings.TrimRight(carets.String(), " \t")
	if !p.color && line.Count > 0 && marks != "" {
		p.note("%s not run", marks)
	}
}

// gutter prints a line's number and count.
func (p *printer) gutter(line *render.Line) {
	count := ""
	if line.HasCode {
		count = strconv.FormatUint(line.Count, 10)
	}
	style := render.Green
	if line.Count == 0 {
		style = render.Red
	}
	fmt.Fprintf(p, "%s %s | ",
		render.Dim.Paint(p.color, fmt.Sprintf("%*d", p.numberWidth, line.Number)),
		style.Paint(p.color, fmt.Sprintf("%*s", p.countWidth, count)))
}

// underline adds a caret or a space for each character. Tabs stay, so that the carets line up.
func underline(carets *strings.Builder, text string, uncovered bool) {
	for _, r := range text {
		switch {
		case r == '\t':
			carets.WriteRune(r)
		case uncovered:
			carets.WriteByte('^')
		default:
			carets.WriteByte(' ')
		}
	}
}

// note prints a row with an empty gutter.
func (p *printer) note(format string, args ...any) {
	fmt.Fprintf(p, "%*s | %s\n", p.numberWidth+1+p.countWidth, "", fmt.Sprintf(format, args...))
}

// quote shows the text of a place, so that nobody has to count columns.
func (p *printer) quote(place cover.Place) string {
	text := diag.Printable(p.source.Excerpt(place.Span))
	switch {
	case text == "":
		return ""
	case place.InMacro:
		return " in `" + text + "`"
	}
	return " `" + text + "`"
}

func (p *printer) branch(outcomes []cover.Outcome) {
	var sides []string
	for _, outcome := range outcomes {
		if outcome.Count == 0 {
			sides = append(sides, render.Red.Paint(p.color, "never "+outcome.Label()))
		} else {
			sides = append(sides, fmt.Sprintf("%s %d", outcome.Label(), outcome.Count))
		}
	}
	p.note("  %s%s: %s", render.Dim.Paint(p.color, "branch"), p.quote(outcomes[0].Place), strings.Join(sides, ", "))
}

func (p *printer) decision(d *cover.Decision) {
	p.note("  %s%s", render.Dim.Paint(p.color, "MC/DC"), p.quote(d.Place))
	if caveat := render.Caveat(d); caveat != "" {
		p.note("    %s", caveat)
	}
	for i, vector := range d.Vectors {
		p.note("    vector %d: %s", i+1, render.SpellVector(vector))
	}
	for i, c := range d.Conditions {
		p.note("    condition %d%s: %s", i+1, p.quote(c.Place), p.verdict(d, i))
	}
}

// verdict says which tests show that a condition matters, or which would.
func (p *printer) verdict(d *cover.Decision, condition int) string {
	switch c := &d.Conditions[condition]; {
	case c.Constant:
		return "constant"
	case c.Pair.Found():
		return fmt.Sprintf("shown by vectors %d and %d", c.Pair[0]+1, c.Pair[1]+1)
	case d.Unusable:
		return render.Red.Paint(p.color, "not measured")
	case d.Masking || c.Covered():
		return render.Red.Paint(p.color && !c.Covered(), render.MaskingVerdict(c))
	}
	return render.Red.Paint(p.color, "no independence pair") + missingTests(d, condition)
}

func missingTests(d *cover.Decision, condition int) string {
	var vectors []string
	for _, vector := range d.MissingVectors(condition) {
		vectors = append(vectors, render.SpellVector(vector))
	}
	if len(vectors) == 0 {
		return "; no test can show it"
	}
	return "; test " + strings.Join(vectors, " and ")
}

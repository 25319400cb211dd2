// Package annotate prints a source file with its coverage.
package annotate

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

type printer struct {
	strings.Builder
	source                  *source.File
	color                   bool
	numberWidth, countWidth int
}

// Write prints each line with its count, and below it what else is known of that line.
func Write(out io.Writer, file *render.File, color bool) error {
	source := file.Source
	p := &printer{source: source, color: color, numberWidth: len(strconv.Itoa(source.Len())), countWidth: 1}
	for _, line := range file.Lines {
		p.countWidth = max(p.countWidth, len(strconv.FormatUint(line.Count, 10)))
	}
	p.heading(file.File)
	for line := range render.ByLine(file.File, source, 1, math.MaxUint32) {
		p.line(line)
		for branch := range cover.Branches(line.Outcomes) {
			p.branch(branch)
		}
		for i := range line.Decisions {
			p.decision(&line.Decisions[i])
		}
	}
	_, err := io.WriteString(out, p.String())
	return err
}

func (p *printer) heading(file *cover.File) {
	var figures []string
	for metric, tally := range file.Totals() {
		if tally.Total > 0 {
			percent := render.GradeOf(tally).Style().Paint(p.color, render.Percent(tally))
			figures = append(figures, fmt.Sprintf("%s %d/%d %s", cover.Metric(metric), tally.Covered, tally.Total, percent))
		}
	}
	fmt.Fprintf(p, "%s\n%s\n\n", render.Bold.Paint(p.color, diag.Printable(file.Path)), strings.Join(figures, ", "))
}

func (p *printer) line(line *render.Line) {
	count, style := "", render.Green
	if line.HasCode {
		count = strconv.FormatUint(line.Count, 10)
	}
	if line.Count == 0 {
		style = render.Red
	}
	fmt.Fprintf(p, "%s %s | ", render.Dim.Paint(p.color, fmt.Sprintf("%*d", p.numberWidth, line.Number)), style.Paint(p.color, fmt.Sprintf("%*s", p.countWidth, count)))
	var carets strings.Builder
	for piece, uncovered := range line.Pieces() {
		text := diag.Printable(string(piece))
		p.WriteString(render.OnRed.Paint(p.color && uncovered, text))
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
	p.WriteByte('\n')
	// A count of 0 already says that nothing on the line ran.
	if marks := strings.TrimRight(carets.String(), " \t"); !p.color && line.Count > 0 && marks != "" {
		p.note("%s not run", marks)
	}
}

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
			sides = append(sides, render.Red.Paint(p.color, "never "+outcome.Side.String()))
		} else {
			sides = append(sides, fmt.Sprintf("%s %d", outcome.Side, outcome.Count))
		}
	}
	p.note("  %s%s: %s", render.Dim.Paint(p.color, "branch"), p.quote(outcomes[0].Place), strings.Join(sides, ", "))
}

func (p *printer) decision(d *cover.Decision) {
	p.note("  %s%s", render.Dim.Paint(p.color, "MC/DC"), p.quote(d.Place))
	for i, vector := range d.Vectors {
		p.note("    vector %d: %s", i+1, spell(vector))
	}
	for i, c := range d.Conditions {
		verdict := render.Red.Paint(p.color, "no independence pair") + missing(d, i)
		if c.Constant {
			verdict = "constant"
		} else if c.Pair.Found() {
			verdict = fmt.Sprintf("shown by vectors %d and %d", c.Pair[0]+1, c.Pair[1]+1)
		} else if d.Masking {
			verdict = render.Red.Paint(p.color && !c.Covered(), render.MaskingVerdict(&c))
		}
		p.note("    condition %d%s: %s", i+1, p.quote(c.Place), verdict)
	}
}

func spell(vector cover.Vector) string {
	var text []byte
	for _, value := range vector.Values {
		text = append(text, value.Letter(), ' ')
	}
	return fmt.Sprintf("%s-> %t", text, vector.Result)
}

func missing(d *cover.Decision, condition int) string {
	var vectors []string
	for _, vector := range d.MissingVectors(condition) {
		vectors = append(vectors, spell(vector))
	}
	if len(vectors) == 0 {
		return ""
	}
	return "; test " + strings.Join(vectors, " and ")
}

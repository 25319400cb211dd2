package services

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// GitHub writes workflow commands, which GitHub Actions shows beside the lines of a pull request.
type GitHub struct{ Out io.Writer }

// shownPerLevel is how many annotations of one level GitHub shows for a step. It takes the first.
const shownPerLevel = 10

// annotationKind is a reason to annotate lines. Each has a level of its own, so that none crowds out another.
type annotationKind struct {
	level, title string
	// ofOne is the message for a single line. ofRange is a format, which takes the first line and the last.
	ofOne, ofRange string
	linesOf        func(*render.Summary) []fileLines
}

var annotationKinds = []annotationKind{{
	level:   "warning",
	title:   "Lost coverage",
	ofOne:   "This line ran in the baseline, and no longer does.",
	ofRange: "Lines %d-%d ran in the baseline, and no longer do.",
	linesOf: lostLines,
}, {
	level:   "notice",
	title:   "New code is not covered",
	ofOne:   "This line never ran.",
	ofRange: "Lines %d-%d never ran.",
	linesOf: uncoveredNewLines,
}}

// A line break would end a command, and a colon or a comma a property.
var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// AppendFile adds nothing.
func (GitHub) AppendFile(dst []byte, _ *render.File) []byte { return dst }

// WriteFile adds nothing.
func (GitHub) WriteFile([]byte) error { return nil }

// Review explains an output that can only be empty. That is no warning, since one command may serve
// both pull requests and the main branch.
func (GitHub) Review(s *render.Summary) diag.List {
	hasChange := func(f render.FileTotals) bool { return f.Change != nil }
	if isAboutChange(s) || slices.ContainsFunc(s.Files, hasChange) {
		return nil
	}
	note := diag.New(diag.Note, diag.Unmeasured, "--github has nothing to annotate without --diff or --baseline")
	return diag.List{note}
}

// Finish writes the annotations, the most important first.
func (g GitHub) Finish(s *render.Summary) error {
	out := bufio.NewWriter(g.Out)
	for _, kind := range annotationKinds {
		places := kind.longestFirst(s)
		for _, place := range places {
			fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d,title=%s::%s\n",
				kind.level, propertyEscaper.Replace(place.path), place.First, place.Last,
				propertyEscaper.Replace(kind.title), messageEscaper.Replace(kind.message(place.LineRange)))
		}
		if len(places) > shownPerLevel {
			fmt.Fprintf(out, "GitHub shows only the first %d of these %d %ss.\n",
				shownPerLevel, len(places), kind.level)
		}
	}
	return out.Flush()
}

// annotatedRange is some lines of a file.
type annotatedRange struct {
	path string
	render.LineRange
}

// longestFirst returns the ranges to annotate. Those of equal length stay in the order of their files and lines.
func (k *annotationKind) longestFirst(s *render.Summary) (places []annotatedRange) {
	for _, file := range k.linesOf(s) {
		for _, lines := range file.Ranges {
			places = append(places, annotatedRange{path: file.path, LineRange: lines})
		}
	}
	slices.SortStableFunc(places, func(a, b annotatedRange) int { return cmp.Compare(b.Last-b.First, a.Last-a.First) })
	return places
}

func (k *annotationKind) message(lines render.LineRange) string {
	if lines.First == lines.Last {
		return k.ofOne
	}
	return fmt.Sprintf(k.ofRange, lines.First, lines.Last)
}

package hot

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// WriteText describes the trainings for people. No list is longer than limit, unless that is 0.
func WriteText(out io.Writer, trainings []*Training, limit int) error {
	w := textWriter{limit: limit}
	for i, t := range trainings {
		if i > 0 {
			w.line("")
		}
		w.hottest(t)
		if t.Staleness != nil {
			w.staleness(t)
		}
		if t.Drift != nil {
			w.drift(t)
		}
	}
	_, err := w.text.WriteTo(out)
	return err
}

type textWriter struct {
	text  bytes.Buffer
	limit int
}

func (w *textWriter) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// more ends a list of some length that the limit may have cut short.
func (w *textWriter) more(length int) {
	if w.limit > 0 && length > w.limit {
		w.line("  and %d more; --limit 0 lists all", length-w.limit)
	}
}

func (w *textWriter) hottest(t *Training) {
	w.line("%d %s counts in %s that ran:", t.Total, t.Kind, diag.Count(len(t.Functions), "function"))
	width := max(len(strconv.FormatUint(t.Functions[0].Count, 10)), len("Count"))
	w.line("  %6s  %*s  Function", "Share", width, "Count")
	for _, f := range upTo(t.Functions, w.limit) {
		share := formatPercent(percent(f.Count, t.Total))
		w.line("  %6s  %*d  %s%s", share, width, f.Count, t.display(f.Name), mark(t.fateOf(f)))
	}
	w.more(len(t.Functions))
}

func (w *textWriter) staleness(t *Training) {
	s := t.Staleness
	w.line("\nWith %s, %s.", diag.Printable(strings.Join(s.Binaries, ", ")), t.describeLoss())
	lost := t.lost()
	for _, f := range upTo(lost, w.limit) {
		share := formatPercent(percent(s.discarded[f.nameHash], s.Compared()))
		w.line("  %6s  %-7s  %s", share, t.fateOf(f), t.display(f.Name))
	}
	w.more(len(lost))
	if s.Counts[Moved] > 0 {
		w.line("Moved: %s.", movedNote)
	}
	if count := s.Counts[Elsewhere]; count > 0 {
		w.line("Left out the %s of all counts that are of other binaries.", formatPercent(percent(count, t.Total)))
	}
	if count := s.Counts[Absent]; count > 0 {
		w.line("Left out the %s of all counts whose functions are absent: deleted, or in other binaries.",
			formatPercent(percent(count, t.Total)))
	}
	if len(s.New) > 0 {
		w.line("\nThe profile lacks %s of today:", diag.Count(len(s.New), "function"))
		for _, name := range upTo(s.New, w.limit) {
			w.line("  new  %s", t.display(name))
		}
		w.more(len(s.New))
	}
}

func (w *textWriter) drift(t *Training) {
	d := t.Drift
	w.line("\n%s of the counts are in the same functions as before.", formatPercent(d.Overlap))
	if len(d.Shifts) == 0 {
		return
	}
	w.line("  %6s  %6s  %6s  Function", "Before", "Now", "Points")
	for _, s := range upTo(d.Shifts, w.limit) {
		w.line("  %6s  %6s  %+6.1f  %s%s",
			formatPercent(s.Before), formatPercent(s.Now), s.Now-s.Before, t.display(s.Name), mark(s.Fate))
	}
	w.more(len(d.Shifts))
}

// fateOf is "" if no binaries were compared.
func (t *Training) fateOf(f Function) Fate {
	if t.Staleness == nil {
		return ""
	}
	return t.Staleness.fates[f.nameHash]
}

func mark(fate Fate) string {
	if fate == "" || fate == Kept {
		return ""
	}
	return "  [" + string(fate) + "]"
}

// display demangles a name, and tells static functions apart by their files.
func (t *Training) display(name string) string {
	text := cmp.Or(t.names.Readable(name), "(unknown)")
	if file, _ := symtab.SplitFile(name); file != "" {
		text += " in " + file
	}
	return diag.Printable(text)
}

// formatPercent never rounds something to nothing.
func formatPercent(value float64) string {
	if value > 0 && value < 0.05 {
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", value)
}

// upTo returns the first items, or all for a limit of 0.
func upTo[T any](items []T, limit int) []T {
	if limit == 0 {
		return items
	}
	return items[:min(limit, len(items))]
}

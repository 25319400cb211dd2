// Package callsout lists the indirect calls of a profile and their targets, for profcov calls.
package callsout

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render"
)

// Writer has what is known of the calls. Its methods change none of it.
type Writer struct {
	Calls []profile.Call
	// Name returns the name of a function, and whether any input has it.
	Name func(hash uint64) (string, bool)
	// Readable turns a name into what people read.
	Readable func(name string) string
	// OnlyInBinary marks the targets whose names are in no profile, so that the compiler cannot find them.
	OnlyInBinary map[uint64]bool
	// Promotions has an entry for each of a call's leading targets that the compiler can promote.
	Promotions map[profile.SiteID][]profile.Promotion
	// Places has the calls whose position in the source is known.
	Places map[profile.SiteID]profile.Place
	Color  bool
}

// name fits in one cell of a row.
func (w *Writer) name(hash uint64) string {
	name, _ := w.Name(hash)
	return cell(cmp.Or(name, "(unknown)"))
}

func cell(text string) string { return diag.Printable(strings.ReplaceAll(text, "\t", " ")) }

// targets lists those of a call, with one last entry for all that have no name and are not promoted.
func (w *Writer) targets(call *profile.Call) (targets profile.Site) {
	unknown := profile.Value{}
	for i, target := range call.Targets {
		if _, known := w.Name(target.Value); known || i < len(w.Promotions[call.SiteID]) {
			targets = append(targets, target)
		} else {
			unknown.Count = profile.Add(unknown.Count, target.Count)
		}
	}
	if unknown.Count > 0 {
		targets = append(targets, unknown)
	}
	return targets
}

// WriteTSV writes a row for each target, with the names as the profile has them.
func (w *Writer) WriteTSV(out io.Writer) error {
	text := []byte("# function\tsite\ttarget\tcount\n")
	for _, call := range w.Calls {
		for _, target := range w.targets(&call) {
			text = fmt.Appendf(text, "%s\t%d\t%s\t%d\n",
				w.name(call.Function), call.Site, w.name(target.Value), target.Count)
		}
	}
	_, err := out.Write(text)
	return err
}

// marks has the word that stands beside a target.
var marks = [...]string{
	profile.Promoted:           "promoted",
	profile.NeedsLTO:           "needs LTO",
	profile.PromotedIfSameUnit: "promoted?",
}

// tally counts targets by their promotion.
type tally [len(marks)]int

// WriteText writes a paragraph for each call, and then the totals.
func (w *Writer) WriteText(out io.Writer) error {
	var text []byte
	var marked tally
	for i := range w.Calls {
		call := &w.Calls[i]
		text = w.appendHeading(text, call)
		promotions := w.Promotions[call.SiteID]
		for rank, target := range w.targets(call) {
			promotion := profile.NotPromoted
			if rank < len(promotions) {
				promotion = promotions[rank]
			}
			marked[promotion]++
			text = w.appendTarget(text, target, call.Total, promotion)
		}
		text = append(text, '\n')
	}
	_, err := out.Write(w.appendTotals(text, marked))
	return err
}

func (w *Writer) appendTotals(dst []byte, marked tally) []byte {
	dst = fmt.Appendf(dst, "%s ran", diag.Count(len(w.Calls), "indirect call site"))
	if unsure := marked[profile.PromotedIfSameUnit]; unsure > 0 {
		dst = fmt.Appendf(dst, "; LLVM's default thresholds would promote up to %s.\n",
			diag.Count(marked[profile.Promoted]+unsure, "target"))
		dst = append(dst, "Without LTO, a target must be in its caller's translation unit. "+
			"Give the instrumented binary to see which are.\n"...)
	} else {
		dst = fmt.Appendf(dst, "; LLVM's default thresholds would promote %s.\n",
			diag.Count(marked[profile.Promoted], "target"))
	}
	if linked := marked[profile.NeedsLTO]; linked > 0 {
		dst = fmt.Appendf(dst, "Full LTO adds %s; ThinLTO adds those that it imports.\n", diag.Count(linked, "target"))
	}
	if len(w.OnlyInBinary) > 0 {
		dst = append(dst, "The compiler cannot promote a target that only the binary names.\n"...)
	}
	return dst
}

func (w *Writer) appendHeading(dst []byte, call *profile.Call) []byte {
	caller := render.Bold.Paint(w.Color, w.Readable(w.name(call.Function)))
	dst = fmt.Appendf(dst, "%s, site %d", caller, call.Site)
	if call.AfterInlining {
		dst = append(dst, " after inlining"...)
	}
	dst = fmt.Appendf(dst, ": %s", diag.Count(call.Total, "call"))
	if place, known := w.Places[call.SiteID]; known {
		dst = fmt.Appendf(dst, " at %s:%d", cell(place.File), place.Line)
		if place.Column != 0 {
			dst = fmt.Appendf(dst, ":%d", place.Column)
		}
	}
	return append(dst, '\n')
}

func (w *Writer) appendTarget(dst []byte, target profile.Value, total uint64, promotion profile.Promotion) []byte {
	mark := fmt.Sprintf("%-9s", marks[promotion])
	if promotion == profile.Promoted {
		mark = render.Green.Paint(w.Color, mark)
	}
	name := w.Readable(w.name(target.Value))
	if w.OnlyInBinary[target.Value] {
		name += render.Dim.Paint(w.Color, "  [named by the binary]")
	}
	countWidth := len(fmt.Sprint(total))
	percent := math.Floor(1000*float64(target.Count)/float64(total)) / 10
	return fmt.Appendf(dst, "  %*d %5.1f%%  %s %s\n", countWidth, target.Count, percent, mark, name)
}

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
	"github.com/profcov/profcov/internal/symtab"
)

// Writer has what is known of the calls. Its methods change none of it.
type Writer struct {
	Calls []profile.Call
	// Name returns the name of a function, and whether any input has it.
	Name func(hash uint64) (string, bool)
	// OnlyInBinary marks the targets whose names are in no profile, so that the compiler cannot find them.
	OnlyInBinary map[uint64]bool
	Color        bool
}

// name fits in one cell of a row.
func (w *Writer) name(hash uint64) string {
	name, _ := w.Name(hash)
	return diag.Printable(strings.ReplaceAll(cmp.Or(name, "(unknown)"), "\t", " "))
}

// targets lists those of a call, with one last entry for all that have no name and are not promoted.
func (w *Writer) targets(call *profile.Call) (targets profile.Site) {
	unknown := profile.Value{}
	for i, target := range call.Targets {
		if _, known := w.Name(target.Value); known || i < call.Promoted {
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

// WriteText writes a paragraph for each call, and then the totals.
func (w *Writer) WriteText(out io.Writer) error {
	var text []byte
	promoted := 0
	for i := range w.Calls {
		call := &w.Calls[i]
		text = w.appendHeading(text, call)
		for rank, target := range w.targets(call) {
			isPromoted := rank < call.Promoted
			if isPromoted {
				promoted++
			}
			text = w.appendTarget(text, target, call.Total, isPromoted)
		}
		text = append(text, '\n')
	}
	text = fmt.Appendf(text, "%s ran; LLVM's default thresholds would promote %s.\n",
		diag.Count(len(w.Calls), "indirect call site"), diag.Count(promoted, "target"))
	if len(w.OnlyInBinary) > 0 {
		text = append(text, "The compiler cannot promote a target that only the binary names; "+
			"a second profile, with -fcs-profile-generate, can name it.\n"...)
	}
	_, err := out.Write(text)
	return err
}

func (w *Writer) appendHeading(dst []byte, call *profile.Call) []byte {
	caller := render.Bold.Paint(w.Color, symtab.Demangle(w.name(call.Function)))
	stage := ""
	if call.AfterInlining {
		stage = " after inlining"
	}
	return fmt.Appendf(dst, "%s, site %d%s: %s\n", caller, call.Site, stage, diag.Count(call.Total, "call"))
}

func (w *Writer) appendTarget(dst []byte, target profile.Value, total uint64, isPromoted bool) []byte {
	const promoted = "promoted "
	mark := strings.Repeat(" ", len(promoted))
	if isPromoted {
		mark = render.Green.Paint(w.Color, promoted)
	}
	name := symtab.Demangle(w.name(target.Value))
	if w.OnlyInBinary[target.Value] {
		name += render.Dim.Paint(w.Color, "  [named by the binary]")
	}
	countWidth := len(fmt.Sprint(total))
	percent := math.Floor(1000*float64(target.Count)/float64(total)) / 10
	return fmt.Appendf(dst, "  %*d %5.1f%%  %s %s\n", countWidth, target.Count, percent, mark, name)
}

// Package callsout lists indirect calls and their targets.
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

// Writer has what is known of the calls.
type Writer struct {
	Calls        []profile.Call
	Name         func(hash uint64) (string, bool)
	OnlyInBinary map[uint64]bool
	Color        bool
}

func (w *Writer) name(hash uint64) string {
	name, _ := w.Name(hash)
	return diag.Printable(strings.ReplaceAll(cmp.Or(name, "(unknown)"), "\t", " "))
}

// targets has one entry for all that are unknown.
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
			text = fmt.Appendf(text, "%s\t%d\t%s\t%d\n", w.name(call.Function), call.Site, w.name(target.Value), target.Count)
		}
	}
	_, err := out.Write(text)
	return err
}

// WriteText writes a paragraph for each call.
func (w *Writer) WriteText(out io.Writer) error {
	var text []byte
	promoted := 0
	for _, call := range w.Calls {
		stage := map[bool]string{true: " after inlining"}[call.AfterInlining]
		text = fmt.Appendf(text, "%s, site %d%s: %s\n", render.Bold.Paint(w.Color, symtab.Demangle(w.name(call.Function))), call.Site, stage, diag.Count(call.Total, "call"))
		for i, target := range w.targets(&call) {
			mark, remark := "         ", ""
			if i < call.Promoted {
				mark = render.Green.Paint(w.Color, "promoted ")
				promoted++
			}
			if w.OnlyInBinary[target.Value] {
				remark = render.Dim.Paint(w.Color, "  [named by the binary]")
			}
			text = fmt.Appendf(text, "  %*d %5.1f%%  %s %s%s\n", len(fmt.Sprint(call.Total)), target.Count, math.Floor(1000*float64(target.Count)/float64(call.Total))/10,
				mark, symtab.Demangle(w.name(target.Value)), remark)
		}
		text = append(text, '\n')
	}
	text = fmt.Appendf(text, "%s ran; LLVM's default thresholds would promote %s.\n", diag.Count(len(w.Calls), "indirect call site"), diag.Count(promoted, "target"))
	if len(w.OnlyInBinary) > 0 {
		text = append(text, "The compiler cannot promote a target that only the binary names; a second profile, with -fcs-profile-generate, can name it.\n"...)
	}
	_, err := out.Write(text)
	return err
}

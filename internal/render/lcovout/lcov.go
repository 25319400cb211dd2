// Package lcovout writes LCOV tracefiles.
package lcovout

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Renderer writes a record for each file.
type Renderer struct {
	Out   io.Writer
	Names *symtab.Table
}

// WriteFile writes a record.
func (r *Renderer) WriteFile(record []byte) error {
	_, err := r.Out.Write(record)
	return err
}

// Finish adds nothing.
func (*Renderer) Finish(*render.Summary) error { return nil }

// AppendFile renders a record.
func (r *Renderer) AppendFile(dst []byte, file *render.File) []byte {
	totals := &file.Sums
	dst = fmt.Appendf(dst, "SF:%s\n", diag.Printable(file.Path))
	names := render.FunctionNames(file.Functions, r.Names)
	for i, name := range names {
		// genhtml ends a name at a comma.
		names[i] = strings.ReplaceAll(name, ",", ";")
	}
	for i, function := range file.Functions {
		dst = append(append(AppendNumbers(dst, "FN:", ',', uint64(function.Start.Line())), names[i]...), '\n')
	}
	for i, function := range file.Functions {
		dst = append(append(AppendNumbers(dst, "FNDA:", ',', function.Count), names[i]...), '\n')
	}
	dst = AppendTally(dst, "FN", totals[cover.Functions])
	dst = AppendTally(appendBranches(dst, file.Outcomes), "BR", totals[cover.BranchSides])
	return append(AppendTally(AppendLines(dst, file.Lines), "L", totals[cover.Lines]), "end_of_record\n"...)
}

// AppendLines renders a DA record for each line.
func AppendLines(dst []byte, lines []cover.Line) []byte {
	for _, line := range lines {
		dst = AppendNumbers(dst, "DA:", '\n', uint64(line.Number), line.Count)
	}
	return dst
}

// AppendNumbers renders a key and numbers, with commas between them and end after the last.
func AppendNumbers(dst []byte, key string, end byte, numbers ...uint64) []byte {
	dst = append(dst, key...)
	for _, n := range numbers {
		dst = append(render.AppendNumber(dst, n), ',')
	}
	dst[len(dst)-1] = end
	return dst
}

// AppendTally renders the records of what was found and hit.
func AppendTally(dst []byte, prefix string, t cover.Tally) []byte {
	return fmt.Appendf(dst, "%sF:%d\n%sH:%d\n", prefix, t.Total, prefix, t.Covered)
}

// appendBranches numbers the branches of each line from 0. One that was never reached has "-" for its counts.
func appendBranches(dst []byte, outcomes []cover.Outcome) []byte {
	var line uint32
	var block uint64
	for branch := range cover.Branches(outcomes) {
		if block++; branch[0].Start.Line() != line {
			line, block = branch[0].Start.Line(), 0
		}
		reached := slices.ContainsFunc(branch, func(o cover.Outcome) bool { return o.Count > 0 })
		for _, outcome := range branch {
			if dst = AppendNumbers(dst, "BRDA:", ',', uint64(line), block, uint64(outcome.Side.Number())); reached {
				dst = AppendNumbers(dst, "", '\n', outcome.Count)
			} else {
				dst = append(dst, "-\n"...)
			}
		}
	}
	return dst
}

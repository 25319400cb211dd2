// Package lcovout writes LCOV tracefiles. Renderer writes profcov's own; the Append functions
// make single records, and serve llvm-cov's flavour too.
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

// Renderer is a render.Renderer that writes a record for each file, with a function once
// however often it was compiled.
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
	dst = fmt.Appendf(dst, "SF:%s\n", diag.Printable(file.Path))
	dst = r.appendFunctions(dst, file.Functions)
	dst = AppendTally(dst, "FN", file.Sums[cover.Functions])
	dst = appendBranches(dst, file.Outcomes)
	dst = AppendTally(dst, "BR", file.Sums[cover.BranchSides])
	dst = AppendLines(dst, file.Lines)
	dst = AppendTally(dst, "L", file.Sums[cover.Lines])
	return append(dst, "end_of_record\n"...)
}

func (r *Renderer) appendFunctions(dst []byte, functions []cover.Function) []byte {
	names := render.FunctionNames(functions, r.Names)
	for i, name := range names {
		// genhtml ends a name at a comma.
		names[i] = strings.ReplaceAll(name, ",", ";")
	}
	for i, function := range functions {
		dst = AppendFunction(dst, "FN:", uint64(function.Start.Line()), names[i])
	}
	for i, function := range functions {
		dst = AppendFunction(dst, "FNDA:", function.Count, names[i])
	}
	return dst
}

// AppendFunction renders an FN record, whose number is a line, or an FNDA, whose number is a count.
func AppendFunction(dst []byte, key string, number uint64, name string) []byte {
	dst = AppendNumbers(dst, key, ',', number)
	dst = append(dst, name...)
	return append(dst, '\n')
}

// AppendTaken ends a BRDA record with its count, or with "-" if the branch was never reached.
func AppendTaken(dst []byte, count uint64, reached bool) []byte {
	if !reached {
		return append(dst, "-\n"...)
	}
	return append(render.AppendNumber(dst, count), '\n')
}

// AppendLines renders a DA record for each line.
func AppendLines(dst []byte, lines []cover.Line) []byte {
	for _, line := range lines {
		dst = AppendNumbers(dst, "DA:", '\n', uint64(line.Number), line.Count)
	}
	return dst
}

// AppendNumbers renders a key and one or more numbers, with commas between them and end after the last.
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

// appendBranches numbers the branches of each line from 0.
func appendBranches(dst []byte, outcomes []cover.Outcome) []byte {
	var line uint32
	var block uint64
	for branch := range cover.Branches(outcomes) {
		block++
		if branch[0].Start.Line() != line {
			line = branch[0].Start.Line()
			block = 0
		}
		reached := slices.ContainsFunc(branch, func(o cover.Outcome) bool { return o.Count > 0 })
		for _, outcome := range branch {
			dst = AppendNumbers(dst, "BRDA:", ',', uint64(line), block, uint64(outcome.Side.Number()))
			dst = AppendTaken(dst, outcome.Count, reached)
		}
	}
	return dst
}

// Package lcovout writes LCOV tracefiles. Renderer writes profcov's own; the Append functions
// make single records, and serve llvm-cov's flavour too.
package lcovout

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Renderer is a render.Renderer that writes a record for each file, with a function once
// however often it was compiled.
type Renderer struct {
	Out   io.Writer
	Names *symtab.Table
	// ForVersion2 asks for a file that passes the checks of genhtml 2, and that genhtml 1 misreads.
	ForVersion2 bool
	// Tests, unless it is nil, asks for a record for each test of a file, and has their TestNames.
	Tests []string
}

// recordWriter is a Renderer with storage that one goroutine reuses from file to file.
type recordWriter struct {
	*Renderer
	namer    render.Namer
	branches []listedBranch
}

var recordWriters = sync.Pool{New: func() any { return new(recordWriter) }}

// WriteFile writes a record.
func (r *Renderer) WriteFile(record []byte) error {
	_, err := r.Out.Write(record)
	return err
}

// Finish says in comments what the rules left out.
func (r *Renderer) Finish(s *render.Summary) error {
	for _, note := range s.Used.ExclusionNotes() {
		if _, err := fmt.Fprintf(r.Out, "# %s\n", note); err != nil {
			return err
		}
	}
	return nil
}

// AppendFile renders a record.
func (r *Renderer) AppendFile(dst []byte, file *render.File) []byte {
	w := recordWriters.Get().(*recordWriter)
	defer recordWriters.Put(w)
	w.Renderer = r
	return w.appendFile(dst, file)
}

func (r *recordWriter) appendFile(dst []byte, file *render.File) []byte {
	if r.ForVersion2 {
		file = withinSource(file)
	}
	names := r.namer.Names(file.Functions, r.Names)
	for i, name := range names {
		// genhtml ends a name at a comma.
		names[i] = strings.ReplaceAll(name, ",", ";")
	}
	if r.Tests != nil {
		return r.appendByTest(dst, file, names)
	}
	origin, isNumbered := commonOrigin(file.File)
	if isNumbered {
		dst = fmt.Appendf(dst, "TN:%s\n", lcov.TestName(origin))
	}
	return r.appendRecord(dst, file.File, names, origin)
}

// appendRecord takes the names of the file's functions, and the origin that the name of the record's test stands for.
func (r *recordWriter) appendRecord(dst []byte, file *cover.File, names []string, origin cover.Origin) []byte {
	sums := file.Totals()
	dst = fmt.Appendf(dst, "SF:%s\n", diag.Printable(file.Path))
	dst = r.appendFunctions(dst, file, names)
	dst = AppendTally(dst, "FN", sums[cover.Functions])
	r.branches = listBranches(r.branches[:0], file, origin)
	if r.ForVersion2 {
		moveContradicted(r.branches, file.Lines)
	}
	dst = appendBranches(dst, r.branches)
	dst = AppendTally(dst, "BR", sums[cover.BranchSides])
	dst = appendDecisions(dst, file.Decisions, origin)
	dst = AppendLines(dst, file.Lines)
	dst = AppendTally(dst, "L", sums[cover.Lines])
	return append(dst, "end_of_record\n"...)
}

func (r *Renderer) appendFunctions(dst []byte, file *cover.File, names []string) []byte {
	if r.ForVersion2 {
		names = slices.Clone(names)
		for i, lines := range functionRanges(file) {
			if start := file.Functions[i].Start; lines.First != start.Line() {
				names[i] = lcov.NameAt(names[i], start)
			}
			dst = AppendNumbers(dst, "FN:", ',', uint64(lines.First))
			dst = AppendFunction(dst, "", uint64(lines.Last), names[i])
		}
	} else {
		for i, function := range file.Functions {
			dst = AppendFunction(dst, "FN:", uint64(function.Start.Line()), names[i])
		}
	}
	for i, function := range file.Functions {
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

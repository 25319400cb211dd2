// Package gcovtext writes what llvm-cov gcov does: summaries, annotated .gcov files and the
// intermediate format. For GCC's files it has GCC's counts, calls and branches in the same layout.
//
// Its methods do not report failed writes, so give them a writer that remembers its first error.
package gcovtext

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/symtab"
)

// Writer has one compilation's graph and counts, and the flags that change the text.
// Its methods change neither.
type Writer struct {
	Unit *gcov.Unit
	// AllBlocks (-a) adds the count of each block that ends on a line.
	AllBlocks bool
	// Branches (-b) adds branches, calls and the figures of each function.
	Branches bool
	// BranchCounts (-c) gives counts in place of percentages.
	BranchCounts bool
	// Unconditional (-u) adds the jumps that are not branches.
	Unconditional bool
	// Demangle (-m) writes names as the source has them.
	Demangle bool
}

func (w *Writer) name(f *gcov.Function) string {
	if w.Demangle {
		return symtab.DemangleSymbol(f.Name)
	}
	return f.Name
}

// summary is how much of a function or a file ran. A branch counts in branches if it was
// reached, and in taken if it was followed.
type summary struct{ lines, branches, taken, calls cover.Tally }

func (w *Writer) writeSummary(out io.Writer, s summary, withBranches bool) {
	row := func(label string, t cover.Tally, none string) {
		if t.Total == 0 {
			fmt.Fprint(out, none)
		} else {
			fmt.Fprintf(out, "%s:%.2f%% of %d\n", label, float64(t.Covered)*100/float64(t.Total), t.Total)
		}
	}
	noLines := "No executable lines\n"
	if w.Unit.FromClang {
		noLines = "Lines executed:-nan% of 0\n"
	}
	row("Lines executed", s.lines, noLines)
	if withBranches {
		row("Branches executed", s.branches, "No branches\n")
		row("Taken at least once", s.taken, "")
		row("Calls executed", s.calls, "No calls\n")
	}
}

// FunctionSummary says how much of a function ran.
func (w *Writer) FunctionSummary(out io.Writer, f *gcov.Function) {
	var s summary
	s.lines.Covered, s.lines.Total = f.LineTally()
	fmt.Fprintf(out, "Function '%s'\n", w.name(f))
	// llvm-cov says that a function has no branches, whatever it has. GCC's gcov says nothing of them.
	w.writeSummary(out, s, w.Branches && w.Unit.FromClang)
	fmt.Fprintln(out)
}

// FileSummary says how much of a file ran. As in GCC's gcov, the branches and calls of templates and of the forms
// of a destructor are not in it.
func (w *Writer) FileSummary(out io.Writer, source *gcov.Source, name string) {
	var s summary
	for _, line := range source.Lines {
		s.lines.Count(line.Count != 0)
		for _, end := range line.Ends {
			if end.InGroup {
				continue
			}
			block := &end.Function.Blocks[end.Block]
			reached := block.Count != 0 || w.Unit.FromClang && line.Count != 0
			for _, arc := range end.Function.AppendBranches(nil, end.Block) {
				s.branches.Count(reached)
				s.taken.Count(arc.Count != 0)
			}
			for _, arc := range end.Function.Out(end.Block) {
				if end.Function.Arcs[arc].IsCall() {
					s.calls.Count(reached)
				}
			}
		}
	}
	fmt.Fprintf(out, "File '%s'\n", name)
	w.writeSummary(out, s, w.Branches)
}

func functionsByLine(source *gcov.Source) map[uint32][]*gcov.Function {
	starting := map[uint32][]*gcov.Function{}
	for _, f := range source.Functions {
		starting[f.Line] = append(starting[f.Line], f)
	}
	return starting
}

// Annotate writes a .gcov file. The header has the names of the source, the notes and the data,
// and text has the lines of the source. Counts past its end are left out, by both compilers' tools.
func (w *Writer) Annotate(out io.Writer, source *gcov.Source, header [3]string, text []string) {
	w.writeHeader(out, header)
	starting := functionsByLine(source)
	// counted has the lines with code that are still to come.
	counted := source.Lines
	for i, line := range text {
		number := uint32(i + 1)
		if w.Branches {
			for _, f := range starting[number] {
				w.functionDetails(out, f)
			}
		}
		if len(counted) == 0 || counted[0].Number != number {
			fmt.Fprintf(out, "        -:%5d:%s\n", number, line)
			continue
		}
		fmt.Fprintf(out, "%9s:%5d:%s\n", w.count(counted[0].Count, "#####"), number, line)
		w.lineDetails(out, &counted[0])
		counted = counted[1:]
	}
}

func (w *Writer) writeHeader(out io.Writer, names [3]string) {
	field := func(label string, value any) { fmt.Fprintf(out, "        -:    0:%s:%v\n", label, value) }
	field("Source", names[0])
	field("Graph", names[1])
	field("Data", names[2])
	field("Runs", w.Unit.Runs)
	if w.Unit.Version < gcov.SinceDirectory {
		field("Programs", w.Unit.Programs)
	}
}

// count writes never for 0. A count that came out negative is signed in gcov and wraps in llvm-cov.
func (w *Writer) count(count int64, never string) string {
	switch {
	case count == 0:
		return never
	case w.Unit.FromClang:
		return fmt.Sprint(uint64(count))
	}
	return fmt.Sprint(count)
}

// functionDetails says how often a function was called and returned, and how many of its blocks
// ran. The entry and the exit do not count as blocks.
func (w *Writer) functionDetails(out io.Writer, f *gcov.Function) {
	var returns, ran int64
	for _, in := range f.In(f.Exit) {
		if !f.Arcs[in].IsCall() {
			returns += f.Arcs[in].Count
		}
	}
	for i, block := range f.Blocks {
		if i != 0 && int32(i) != f.Exit && block.Count != 0 {
			ran++
		}
	}
	percent := func(part, whole int64) int64 {
		if part == 0 || whole == 0 {
			return 0
		}
		return max(1, part*100/whole)
	}
	calls := f.Blocks[0].Count
	fmt.Fprintf(out, "function %s called %d returned %d%% blocks executed %d%%\n",
		w.name(f), calls, percent(returns, calls), percent(ran, int64(len(f.Blocks)-2)))
}

// lineDetails describes the blocks that end on a line, and the arcs that leave them.
// The arcs of one line are numbered together.
func (w *Writer) lineDetails(out io.Writer, line *gcov.Line) {
	number := 0
	for i, end := range line.Ends {
		if w.AllBlocks {
			count := end.Function.Blocks[end.Block].Count
			fmt.Fprintf(out, "%9s:%5d-block %2d\n", w.count(count, "$$$$$"), line.Number, i)
		}
		if w.Branches {
			number = w.arcDetails(out, end.Function, end.Block, number)
		}
	}
}

// arcDetails describes the arcs that leave a block, from a number on. It returns the next number.
func (w *Writer) arcDetails(out io.Writer, f *gcov.Function, index int32, number int) int {
	block := &f.Blocks[index]
	isBranch := len(f.AppendBranches(nil, index)) > 0
	mayThrow := slices.ContainsFunc(f.Out(index), func(arc int32) bool { return f.Arcs[arc].IsCall() })
	for _, leaving := range f.Out(index) {
		switch arc := &f.Arcs[leaving]; {
		case arc.IsCall():
			// The arc of a call counts the times that it did not return.
			fmt.Fprintf(out, "call   %2d %s\n", number, w.share("returned", block.Count-arc.Count, block.Count, ""))
		case isBranch:
			remark := ""
			if arc.FallsThrough() {
				remark = " (fallthrough)"
			} else if mayThrow {
				remark = " (throw)"
			}
			fmt.Fprintf(out, "branch %2d %s\n", number, w.share("taken", arc.Count, block.Count, remark))
		case w.Unconditional && !mayThrow:
			fmt.Fprintf(out, "unconditional %2d %s\n", number, w.share("taken", arc.Count, block.Count, ""))
		default:
			continue
		}
		number++
	}
	return number
}

// share gives 0% and 100% only for none and all.
func (w *Writer) share(verb string, count, total int64, remark string) string {
	switch {
	case total == 0:
		return "never executed"
	case w.BranchCounts:
		return fmt.Sprintf("%s %d%s", verb, count, remark)
	case count == 0 || count == total:
		return fmt.Sprintf("%s %d%%%s", verb, count/total*100, remark)
	}
	rounded := (count*100 + total/2) / total
	return fmt.Sprintf("%s %d%%%s", verb, min(max(rounded, 1), 99), remark)
}

// Intermediate writes the text form that gcov had before JSON.
func (w *Writer) Intermediate(out io.Writer, source *gcov.Source) {
	fmt.Fprintf(out, "file:%s\n", source.Name)
	byLine := func(a, b *gcov.Function) int { return cmp.Compare(a.Line, b.Line) }
	for _, f := range slices.SortedStableFunc(slices.Values(source.Functions), byLine) {
		fmt.Fprintf(out, "function:%d,%d,%s\n", f.Line, f.Blocks[0].Count, w.name(f))
	}
	for i := range source.Lines {
		line := &source.Lines[i]
		fmt.Fprintf(out, "lcount:%d,%s\n", line.Number, w.count(line.Count, "0"))
		if w.Branches {
			writeBranchVerdicts(out, line)
		}
	}
}

func writeBranchVerdicts(out io.Writer, line *gcov.Line) {
	for _, end := range line.Ends {
		for _, arc := range end.Function.AppendBranches(nil, end.Block) {
			verdict := "taken"
			if end.Function.Blocks[end.Block].Count == 0 {
				verdict = "notexec"
			} else if arc.Count == 0 {
				verdict = "nottaken"
			}
			fmt.Fprintf(out, "branch:%d,%s\n", line.Number, verdict)
		}
	}
}

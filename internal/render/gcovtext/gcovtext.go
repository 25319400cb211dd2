// Package gcovtext writes what llvm-cov gcov does. For GCC's files it has GCC's counts, calls and branches in the same layout.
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

// Writer has the flags that change the text.
type Writer struct {
	Unit                                                       *gcov.Unit
	AllBlocks, Branches, BranchCounts, Unconditional, Demangle bool
}

func (w *Writer) name(f *gcov.Function) string {
	if w.Demangle {
		return symtab.DemangleSymbol(f.Name)
	}
	return f.Name
}

type summary struct{ lines, branches, taken, calls cover.Tally }

func (w *Writer) writeSummary(out io.Writer, s summary) {
	row := func(label string, t cover.Tally, none string) {
		if t.Total == 0 {
			fmt.Fprint(out, none)
		} else {
			fmt.Fprintf(out, "%s:%.2f%% of %d\n", label, float64(t.Covered)*100/float64(t.Total), t.Total)
		}
	}
	if row("Lines executed", s.lines, map[bool]string{true: "Lines executed:-nan% of 0\n", false: "No executable lines\n"}[w.Unit.FromClang]); w.Branches {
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
	w.writeSummary(out, s)
	fmt.Fprintln(out)
}

// FileSummary says how much of a file ran.
func (w *Writer) FileSummary(out io.Writer, source *gcov.Source, name string) {
	var s summary
	for _, line := range source.Lines {
		s.lines.Count(line.Count != 0)
		for _, end := range line.Ends {
			block := &end.Function.Blocks[end.Block]
			reached := block.Count != 0 || w.Unit.FromClang && line.Count != 0
			for _, arc := range end.Function.Branches(end.Block) {
				s.branches.Count(reached)
				s.taken.Count(arc.Count != 0)
			}
			for _, arc := range block.Out {
				if end.Function.Arcs[arc].IsCall() {
					s.calls.Count(reached)
				}
			}
		}
	}
	fmt.Fprintf(out, "File '%s'\n", name)
	w.writeSummary(out, s)
}

func functionsByLine(source *gcov.Source) map[uint32][]*gcov.Function {
	starting := map[uint32][]*gcov.Function{}
	for _, f := range source.Functions {
		starting[f.Line] = append(starting[f.Line], f)
	}
	return starting
}

// Annotate writes a .gcov file. The header has the names of the source, the notes and the data.
func (w *Writer) Annotate(out io.Writer, source *gcov.Source, header [3]string, text []string) {
	for i, label := range [3]string{"Source", "Graph", "Data"} {
		fmt.Fprintf(out, "        -:    0:%s:%s\n", label, header[i])
	}
	if fmt.Fprintf(out, "        -:    0:Runs:%d\n", w.Unit.Runs); w.Unit.Version < gcov.SinceDirectory {
		fmt.Fprintf(out, "        -:    0:Programs:%d\n", w.Unit.Programs)
	}
	starting, lines := functionsByLine(source), source.Lines
	write := func(number uint32, text string) {
		for i := 0; w.Branches && i < len(starting[number]); i++ {
			w.functionDetails(out, starting[number][i])
		}
		if len(lines) == 0 || lines[0].Number != number {
			fmt.Fprintf(out, "        -:%5d:%s\n", number, text)
			return
		}
		fmt.Fprintf(out, "%9s:%5d:%s\n", w.count(lines[0].Count, "#####"), number, text)
		w.lineDetails(out, &lines[0])
		lines = lines[1:]
	}
	for i, line := range text {
		write(uint32(i+1), line)
	}
	for !w.Unit.FromClang && len(lines) > 0 {
		write(lines[0].Number, "/*EOF*/")
	}
}

func (w *Writer) count(count int64, never string) string {
	switch {
	case count == 0:
		return never
	case w.Unit.FromClang:
		return fmt.Sprint(uint64(count))
	}
	return fmt.Sprint(count)
}

func (w *Writer) functionDetails(out io.Writer, f *gcov.Function) {
	var returns, ran int64
	for _, in := range f.Blocks[f.Exit].In {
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
	fmt.Fprintf(out, "function %s called %d returned %d%% blocks executed %d%%\n", w.name(f), f.Blocks[0].Count, percent(returns, f.Blocks[0].Count), percent(ran, int64(len(f.Blocks)-2)))
}

func (w *Writer) lineDetails(out io.Writer, line *gcov.Line) {
	number := 0
	for i, end := range line.Ends {
		f, block := end.Function, &end.Function.Blocks[end.Block]
		if w.AllBlocks {
			fmt.Fprintf(out, "%9s:%5d-block %2d\n", w.count(block.Count, "$$$$$"), line.Number, i)
		}
		isBranch, mayThrow := f.Branches(end.Block) != nil, slices.ContainsFunc(block.Out, func(arc int32) bool { return f.Arcs[arc].IsCall() })
		for j := 0; w.Branches && j < len(block.Out); j++ {
			switch arc := &f.Arcs[block.Out[j]]; {
			case arc.IsCall():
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
	}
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
	return fmt.Sprintf("%s %d%%%s", verb, min(max((count*100+total/2)/total, 1), 99), remark)
}

// Intermediate writes the text form that gcov had before JSON.
func (w *Writer) Intermediate(out io.Writer, source *gcov.Source) {
	fmt.Fprintf(out, "file:%s\n", source.Name)
	for _, f := range slices.SortedStableFunc(slices.Values(source.Functions), func(a, b *gcov.Function) int { return cmp.Compare(a.Line, b.Line) }) {
		fmt.Fprintf(out, "function:%d,%d,%s\n", f.Line, f.Blocks[0].Count, w.name(f))
	}
	for _, line := range source.Lines {
		fmt.Fprintf(out, "lcount:%d,%s\n", line.Number, w.count(line.Count, "0"))
		for i := 0; w.Branches && i < len(line.Ends); i++ {
			end := line.Ends[i]
			for _, arc := range end.Function.Branches(end.Block) {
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
}

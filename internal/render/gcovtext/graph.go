package gcovtext

import (
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/format/gcov"
)

// Graph lists each function's blocks with the arcs that leave them, for someone who doubts a count.
func (w *Writer) Graph(out io.Writer) {
	for _, f := range w.Unit.Functions {
		fmt.Fprintf(out, "===== %s @ %s:%d\n", w.name(f), w.Unit.Files[f.File], f.Line)
		for number, block := range f.Blocks {
			fmt.Fprintf(out, "Block : %d Counter : %d\n", number, block.Count)
			writeArcs(out, f, f.Out(int32(number)))
		}
	}
}

func writeArcs(out io.Writer, f *gcov.Function, arcs []int32) {
	if len(arcs) == 0 {
		return
	}
	fmt.Fprint(out, "\tDestination Edges : ")
	for _, arc := range arcs {
		fmt.Fprintf(out, "%d (%d), ", f.Arcs[arc].To, f.Arcs[arc].Count)
	}
	fmt.Fprintln(out)
}

package llvmprof

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/sample"
)

// SampleFile is a sample profile with its summary. Where the output has ties, they keep the order of its functions.
type SampleFile struct {
	Path string
	*sample.Profile
	Summary sample.Summary
}

// SampleShow has the flags of llvm-profdata show --sample.
type SampleShow struct {
	// Function, unless it is empty, is the whole name of the only function to describe.
	Function string
	// JSON describes all functions in that format.
	JSON bool
	// These add sections after the functions.
	Symbols, DetailedSummary, HotFunctions bool
	// Top asks for the hot functions too, but for no more than that many.
	Top uint64
}

// WriteSampleShow describes a sample profile.
func WriteSampleShow(out io.Writer, file *SampleFile, show *SampleShow) error {
	w := bufio.NewWriter(out)
	if show.JSON {
		if err := writeSampleJSON(w, file.HottestFirst()); err != nil {
			return err
		}
	} else {
		for _, f := range file.chosen(show.Function) {
			fmt.Fprintf(w, "Function: %s: ", f.Title())
			writeSamples(w, f, "")
		}
	}
	if show.Symbols {
		fmt.Fprintln(w, "======== Dump profile symbol list ========")
		for _, symbol := range file.Symbols {
			fmt.Fprintln(w, symbol)
		}
	}
	if show.DetailedSummary {
		writeSampleSummary(w, &file.Summary)
	}
	if show.HotFunctions || show.Top > 0 {
		file.writeHotFunctions(w, show.Top)
	}
	return w.Flush()
}

// chosen returns all functions, or the one with a name. As in LLVM, no name finds a context, and an empty function
// stands for one that is not found.
func (file *SampleFile) chosen(name string) []*sample.Function {
	if name == "" {
		return file.HottestFirst()
	}
	hashed := sample.HashedName(sample.Name(name).Hash())
	for _, f := range file.Functions {
		if len(f.Context) == 0 && (f.Name == sample.Name(name) || f.Name == hashed) {
			return []*sample.Function{f}
		}
	}
	return []*sample.Function{{}}
}

// writeSamples describes a function after its name, which is already written.
func writeSamples(w io.Writer, f *sample.Function, indent string) {
	if f.Checksum != 0 {
		fmt.Fprintf(w, "CFG checksum %d\n", f.Checksum)
	}
	fmt.Fprintf(w, "%d, %d, %d sampled lines\n", f.Total, f.Head, len(f.Lines))
	writeLines(w, f, indent)
	writeInlined(w, f, indent)
}

func writeLines(w io.Writer, f *sample.Function, indent string) {
	if len(f.Lines) == 0 {
		fmt.Fprintf(w, "%sNo samples collected in the function's body\n", indent)
		return
	}
	fmt.Fprintf(w, "%sSamples collected in the function's body {\n", indent)
	for _, line := range f.Lines {
		fmt.Fprintf(w, "%s  %s: %d", indent, line.Location, line.Count)
		if len(line.Calls) > 0 {
			fmt.Fprintf(w, ", calls: %s", joinTargets(sample.AppendHottestFirst(nil, line.Calls)))
		}
		fmt.Fprintln(w)
		writeVTables(w, f, line.Location, indent)
	}
	fmt.Fprintf(w, "%s}\n", indent)
}

func writeInlined(w io.Writer, f *sample.Function, indent string) {
	if len(f.Inlined) == 0 {
		fmt.Fprintf(w, "%sNo inlined callsites in this function\n", indent)
		return
	}
	fmt.Fprintf(w, "%sSamples collected in inlined callsites {\n", indent)
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		fmt.Fprintf(w, "%s  %s: inlined callee: %s: ", indent, callee.At, callee.Name)
		writeSamples(w, &callee.Function, indent+"    ")
		if isLastHere := i+1 == len(f.Inlined) || f.Inlined[i+1].At != callee.At; isLastHere {
			writeVTables(w, f, callee.At, indent)
		}
	}
	fmt.Fprintf(w, "%s}\n", indent)
}

// writeVTables lists the virtual tables at a location, if it has any.
func writeVTables(w io.Writer, f *sample.Function, at sample.Location, indent string) {
	i, found := slices.BinarySearchFunc(f.VTables, at, sample.VTableSite.Compare)
	if found && len(f.VTables[i].Tables) > 0 {
		fmt.Fprintf(w, "%s  %s: vtables: %s \n", indent, at, joinTargets(f.VTables[i].Tables))
	}
}

func joinTargets(targets []sample.Target) string {
	words := make([]string, len(targets))
	for i, target := range targets {
		words[i] = fmt.Sprintf("%s:%d", target.Name, target.Count)
	}
	return strings.Join(words, " ")
}

func writeSampleSummary(w io.Writer, summary *sample.Summary) {
	fmt.Fprintf(w, "Total functions: %d\n", summary.Functions)
	fmt.Fprintf(w, "Maximum function count: %d\n", summary.MaxHead)
	// LLVM leaves this figure empty for samples.
	fmt.Fprintf(w, "Maximum internal block count: 0\n")
	fmt.Fprintf(w, "Total number of blocks: %d\n", summary.Lines)
	fmt.Fprintf(w, "Total count: %d\n", summary.Total)
	writeThresholds(w, summary.Thresholds(), summary.Lines)
}

// lineTotals sums up the lines of a function and of all that is inlined in it.
type lineTotals struct {
	sum, max uint64
	// hot is the number of hot lines.
	hot uint64
}

func totalLines(root *sample.Function, minHot uint64) (totals lineTotals) {
	root.Walk(func(f *sample.Function) {
		for _, line := range f.Lines {
			totals.sum += line.Count
			totals.max = max(totals.max, line.Count)
			if line.Count >= minHot {
				totals.hot++
			}
		}
	})
	return totals
}

// writeHotFunctions lists the functions that have a hot line: the first top of them, or all if top is 0.
// No flag of LLVM's moves the cut-off of this list.
func (file *SampleFile) writeHotFunctions(w io.Writer, top uint64) {
	minHot := file.Summary.MinCount(profile.HotCutoff)
	var hot []*sample.Function
	var inHot, inAll uint64
	for _, f := range file.Functions {
		inAll += f.Total
		if totalLines(f, minHot).max >= minHot {
			hot = append(hot, f)
			inHot += f.Total
		}
	}
	slices.SortStableFunc(hot, func(a, b *sample.Function) int { return cmp.Compare(b.Total, a.Total) })

	hotCount, count := uint64(len(hot)), uint64(len(file.Functions))
	fmt.Fprintf(w, "%d out of %d functions with profile (%s) are considered hot functions (max sample >= %d).\n",
		hotCount, count, percent(hotCount, count, 2), minHot)
	fmt.Fprintf(w, "%d out of %d profile counts (%.2f%%) are from hot functions.\n", inHot, inAll, 100*ratio(inHot, inAll))
	table := columns{1, 24, 42, 58}
	table.row(w, "Total sample (%)", "Max sample", "Entry sample", "Function name")
	for _, f := range hot[:min(cmp.Or(top, hotCount), hotCount)] {
		total := fmt.Sprintf("%d (%.2f%%)", f.Total, float64(f.Total)*100/float64(max(inAll, 1)))
		table.row(w, total, totalLines(f, minHot).max, file.Entries(f), f.Title())
	}
}

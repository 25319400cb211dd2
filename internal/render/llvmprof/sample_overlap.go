package llvmprof

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/profile"
)

// SampleOverlap has the flags of llvm-profdata overlap --sample.
type SampleOverlap struct {
	// A function gets a row of its own if its name holds Function, if it has a count of at least Cutoff in the
	// test profile, or if its similarity in millionths is below SimilarityCutoff.
	Function                 string
	Cutoff, SimilarityCutoff uint64
	// BaseHot and TestHot are the smallest counts of a hot line.
	BaseHot, TestHot uint64
}

// WriteSampleOverlap says how alike two sample profiles are.
func WriteSampleOverlap(out io.Writer, base, test *SampleFile, o *SampleOverlap) error {
	w := bufio.NewWriter(out)
	c := compareSamples(base.Profile, test.Profile, [2]uint64{baseSide: o.BaseHot, testSide: o.TestHot})
	for s, file := range []*SampleFile{baseSide: base, testSide: test} {
		if c.total[s] == 0 {
			fmt.Fprintf(w, "Sum of sample counts for profile %s is 0.\n", file.Path)
		}
	}
	if c.total[baseSide] > 0 && c.total[testSide] > 0 {
		fmt.Fprintf(w, "Profile overlap information for base_profile: %s and test_profile: %s\n", base.Path, test.Path)
		c.writeProgram(w)
		c.writeFunctions(w, o)
	}
	return w.Flush()
}

var sideNames = [2]string{baseSide: "base", testSide: "test"}

func (c *sampleComparison) writeProgram(w io.Writer) {
	fmt.Fprintf(w, "Program level:\n")
	fmt.Fprintf(w, "  Whole program profile similarity: %.3f%%\n", 100*c.similarity)
	fmt.Fprintf(w, "  Whole program sample overlap: %s\n", percent(c.common, c.union, 3))
	for s, name := range sideNames {
		fmt.Fprintf(w, "    percentage of samples unique in %s profile: %s\n", name, percent(c.unique[s], c.total[s], 3))
	}
	for s, name := range sideNames {
		fmt.Fprintf(w, "    total samples in %s profile: %d\n", name, c.total[s])
	}
	c.functions.write(w, "Function", "functions")
	c.hotFunctions.write(w, "Hot-function", "hot functions")
	c.hotLines.write(w, "Hot-block", "hot blocks")
}

func (v *venn) write(w io.Writer, heading, things string) {
	fmt.Fprintf(w, "  %s overlap: %s\n", heading, percent(v.both, v.either(), 3))
	fmt.Fprintf(w, "    overlap %s: %d\n", things, v.both)
	for s, name := range sideNames {
		fmt.Fprintf(w, "    %s unique in %s profile: %d\n", things, name, v.only[s])
	}
}

// writeFunctions writes a table of the functions that the flags ask for, the heaviest of the base profile first.
func (c *sampleComparison) writeFunctions(w io.Writer, o *SampleOverlap) {
	listed := slices.DeleteFunc(slices.Clone(c.details), func(f functionAgreement) bool { return !o.lists(&f) })
	if len(listed) == 0 {
		return
	}
	slices.SortStableFunc(listed, func(a, b functionAgreement) int {
		return cmp.Compare(b.total[baseSide], a.total[baseSide])
	})
	fmt.Fprintf(w, "Function-level details:\n")
	table := columns{0, 15, 30, 43, 53, 67, 81, 96, 111}
	table.row(w, "Base weight", "Test weight", "Similarity", "Overlap", "Base unique", "Test unique",
		"Base samples", "Test samples", "Function name")
	cell := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	for _, f := range listed {
		baseWeight, testWeight := c.shares(f.total)
		baseUnique, testUnique := f.shares(f.unique)
		table.row(w, cell(baseWeight), cell(testWeight), cell(f.similarity), cell(ratio(f.common, f.union)),
			cell(baseUnique), cell(testUnique), f.total[baseSide], f.total[testSide], f.function.Title())
	}
}

func (o *SampleOverlap) lists(f *functionAgreement) bool {
	isUnlike := f.similarity < float64(o.SimilarityCutoff)/profile.CutoffScale
	isNamed := o.Function != "" && strings.Contains(f.function.Title(), o.Function)
	return f.maxCount >= o.Cutoff || f.isInBase && (isUnlike || isNamed)
}

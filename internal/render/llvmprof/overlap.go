package llvmprof

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/profile"
)

// Overlap has the flags of llvm-profdata overlap.
type Overlap struct {
	ContextSensitive bool
	// A function is listed if its name holds Function, or if it has a count of at least Cutoff.
	Function string
	Cutoff   uint64
}

// weights has a figure for the counters, which LLVM calls edges, and then one for each kind of value site.
type weights [firstSiteWeight + profile.ValueKinds]float64

const (
	edgeWeight      = 0
	firstSiteWeight = 1
)

// weights adds up a function's counts.
func (f function) weights() (w weights) {
	var sums [len(w)]uint64
	for _, count := range f.counts() {
		sums[edgeWeight] += count
	}
	for kind, sites := range f.sites() {
		for _, site := range sites {
			sums[firstSiteWeight+kind] += site.Total()
		}
	}
	for i, sum := range sums {
		w[i] = float64(sum)
	}
	return w
}

// weights adds up the counts of one instrumentation pass.
func (f *File) weights(contextSensitive bool) (total weights) {
	for record := range f.functions() {
		if !f.isOfPass(record, contextSensitive) {
			continue
		}
		for i, w := range record.weights() {
			total[i] += w
		}
	}
	return total
}

// share is some entries, and their part of each total.
type share struct {
	entries int
	weights
}

// comparison is of two programs, whose entries are functions, or of two functions, whose entries
// are counters. Each count is taken as a share of its side's total. The overlap is the sum, over
// all counts, of the smaller of the two shares: 100% if both sides have the same proportions.
type comparison struct {
	// base and test are the totals of the two sides.
	base, test weights
	// The test's entries are in common, or differ in shape from the base's, or are unique to it.
	common, mismatched, unique share
}

// setAside adds a function of the test that cannot be compared to a share.
func (c *comparison) setAside(s *share, counts weights) {
	s.entries++
	for i, total := range c.test {
		if total >= 1 {
			s.weights[i] += counts[i] / total
		}
	}
}

// score is what one count adds to the overlap of its weight.
func (c *comparison) score(weight int, inBase, inTest uint64) float64 {
	if c.base[weight] < 1 || c.test[weight] < 1 {
		return 0
	}
	return min(float64(inBase)/c.base[weight], float64(inTest)/c.test[weight])
}

// add scores two functions of one shape.
func (c *comparison) add(base, test function) {
	var sum float64
	testCounts := test.counts()
	for i, count := range base.counts() {
		sum += c.score(edgeWeight, count, testCounts[i])
	}
	c.common.weights[edgeWeight] += sum

	testSites := test.sites()
	for kind, sites := range base.sites() {
		for i, site := range sites {
			c.addSite(firstSiteWeight+kind, site, testSites[kind][i])
		}
	}
}

// addSite scores the values that both sides have. A value that is listed twice needs two partners.
func (c *comparison) addSite(weight int, base, test profile.Site) {
	unpaired := slices.Clone(test)
	for _, v := range base {
		at := slices.IndexFunc(unpaired, func(other profile.Value) bool { return other.Value == v.Value })
		if at >= 0 {
			c.common.weights[weight] += c.score(weight, v.Count, unpaired[at].Count)
			unpaired = slices.Delete(unpaired, at, at+1)
		}
	}
}

func (c *comparison) write(out io.Writer, noun string) {
	fmt.Fprintf(out, "  # of %s overlap: %d\n", noun, c.common.entries)
	if c.mismatched.entries > 0 {
		fmt.Fprintf(out, "  # of %s mismatch: %d\n", noun, c.mismatched.entries)
	}
	if c.unique.entries > 0 {
		fmt.Fprintf(out, "  # of %s only in test_profile: %d\n", noun, c.unique.entries)
	}
	for i, name := range [len(c.base)]string{"Edge", "IndirectCall", "MemOP", "VTable"} {
		if i != edgeWeight && c.base[i] < 1 && c.test[i] < 1 {
			continue
		}
		fmt.Fprintf(out, "  %s profile overlap: %.3f%%\n", name, 100*c.common.weights[i])
		if c.mismatched.entries > 0 {
			fmt.Fprintf(out, "  Mismatched count percentage (%s): %.3f%%\n", name, 100*c.mismatched.weights[i])
		}
		if c.unique.entries > 0 {
			fmt.Fprintf(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", name, 100*c.unique.weights[i])
		}
		fmt.Fprintf(out, "  %s profile base count sum: %.0f\n", name, c.base[i])
		fmt.Fprintf(out, "  %s profile test count sum: %.0f\n", name, c.test[i])
	}
}

// sameShape reports functions with equally many counters, and equally many sites of each kind.
func sameShape(base, test function) bool {
	baseSites := base.sites()
	for kind, sites := range test.sites() {
		if len(sites) != len(baseSites[kind]) {
			return false
		}
	}
	return base.Len == test.Len
}

// WriteOverlap says how alike two profiles are. If one of them has no counts, it says only that, on stderr.
func WriteOverlap(out, stderr io.Writer, base, test *File, o *Overlap) error {
	program := comparison{base: base.weights(o.ContextSensitive), test: test.weights(o.ContextSensitive)}
	if program.base[edgeWeight] < 1 {
		return writeNoCounts(stderr, base)
	}
	if program.test[edgeWeight] < 1 {
		return writeNoCounts(stderr, test)
	}
	var text bytes.Buffer
	variants := base.variantsByName()
	for f := range test.functions() {
		partner, canCompare := program.classify(variants[f.NameHash], f)
		if !canCompare {
			continue
		}
		program.add(partner, f)
		if name := test.Names.Name(f.NameHash); o.lists(name, f) {
			writeFunctionOverlap(&text, name, partner, f)
		}
	}
	fmt.Fprintf(&text, "Profile overlap information for base_profile: %s and test_profile: %s\n", base.Path, test.Path)
	fmt.Fprintln(&text, "Program level:")
	program.write(&text, "functions")
	_, err := out.Write(text.Bytes())
	return err
}

func writeNoCounts(stderr io.Writer, file *File) error {
	_, err := fmt.Fprintf(stderr, "Sum of edge counts for profile %s is 0.\n", file.Path)
	return err
}

// variantsByName merges the parts of a file, and lists the functions of each name.
func (f *File) variantsByName() map[uint64][]function {
	merger := profile.Merger{FirstShapeWins: true}
	for _, part := range f.Parts {
		merger.Add(part, 1)
	}
	merged := File{Parts: []*profile.Profile{merger.Result()}}
	variants := map[uint64][]function{}
	for variant := range merged.functions() {
		variants[variant.NameHash] = append(variants[variant.NameHash], variant)
	}
	return variants
}

// classify counts a function of the test as common, mismatched or unique, given the base's
// functions of the same name. It returns the one to compare it with, if there are counts to compare.
func (c *comparison) classify(variants []function, test function) (partner function, canCompare bool) {
	total := test.weights()
	at := slices.IndexFunc(variants, func(base function) bool { return base.Hash == test.Hash })
	switch {
	case len(variants) == 0:
		c.setAside(&c.unique, total)
	case total[edgeWeight] < 1:
		c.common.entries++
	case at < 0 || !sameShape(variants[at], test):
		c.setAside(&c.mismatched, total)
	default:
		c.common.entries++
		return variants[at], true
	}
	return function{}, false
}

// lists reports whether a function gets a paragraph of its own.
func (o *Overlap) lists(name string, f function) bool {
	return slices.Max(f.counts()) >= o.Cutoff || o.Function != "" && strings.Contains(name, o.Function)
}

func writeFunctionOverlap(out io.Writer, name string, base, test function) {
	c := comparison{base: base.weights(), test: test.weights(), common: share{entries: int(test.Len)}}
	c.add(base, test)
	fmt.Fprintf(out, "Function level:\n  Function: %s (Hash=%d)\n", name, test.Hash)
	c.write(out, "edge counters")
}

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

// weights has a figure for the counters, and then one for each kind of value site.
type weights [1 + profile.ValueKinds]float64

func weightsOf(p *profile.Profile, r *profile.Record) (w weights) {
	var sums [len(w)]uint64
	for _, count := range p.Counts(r) {
		sums[0] += count
	}
	for kind, sites := range p.Extra(r).Sites {
		for _, site := range sites {
			sums[1+kind] += site.Total()
		}
	}
	for i, sum := range sums {
		w[i] = float64(sum)
	}
	return w
}

// share is some entries, and their part of each total.
type share struct {
	entries int
	weights
}

// comparison is of two programs or of two functions.
type comparison struct {
	base, test                 weights
	common, mismatched, unique share
}

func (c *comparison) setAside(s *share, function weights) {
	s.entries++
	for i, total := range c.test {
		if total >= 1 {
			s.weights[i] += function[i] / total
		}
	}
}

// add scores two records of one shape: for each count, the smaller of its two shares.
func (c *comparison) add(base *profile.Profile, b *profile.Record, test *profile.Profile, t *profile.Record) {
	score := func(i int, inBase, inTest uint64) float64 {
		if c.base[i] < 1 || c.test[i] < 1 {
			return 0
		}
		return min(float64(inBase)/c.base[i], float64(inTest)/c.test[i])
	}
	var sum float64
	for i, count := range base.Counts(b) {
		sum += score(0, count, test.Counts(t)[i])
	}
	c.common.weights[0] += sum
	for kind, sites := range base.Extra(b).Sites {
		for i, site := range sites {
			others := slices.Clone(test.Extra(t).Sites[kind][i])
			for _, v := range site {
				if at := slices.IndexFunc(others, func(other profile.Value) bool { return other.Value == v.Value }); at >= 0 {
					c.common.weights[1+kind] += score(1+kind, v.Count, others[at].Count)
					others = slices.Delete(others, at, at+1)
				}
			}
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
		if i > 0 && c.base[i] < 1 && c.test[i] < 1 {
			continue
		}
		fmt.Fprintf(out, "  %s profile overlap: %.3f%%\n", name, 100*c.common.weights[i])
		if c.mismatched.entries > 0 {
			fmt.Fprintf(out, "  Mismatched count percentage (%s): %.3f%%\n", name, 100*c.mismatched.weights[i])
		}
		if c.unique.entries > 0 {
			fmt.Fprintf(out, "  Percentage of %s profile only in test_profile: %.3f%%\n", name, 100*c.unique.weights[i])
		}
		fmt.Fprintf(out, "  %s profile base count sum: %.0f\n  %[1]s profile test count sum: %.0[3]f\n", name, c.base[i], c.test[i])
	}
}

func sameShape(base *profile.Profile, b *profile.Record, test *profile.Profile, t *profile.Record) bool {
	inBase, inTest := base.Extra(b).Sites, test.Extra(t).Sites
	return b.Len == t.Len && slices.EqualFunc(inBase[:], inTest[:], func(a, b []profile.Site) bool { return len(a) == len(b) })
}

// WriteOverlap says how alike two profiles are.
func WriteOverlap(out, stderr io.Writer, base, test *File, o *Overlap) error {
	var program comparison
	for _, side := range []struct {
		file  *File
		total *weights
	}{{base, &program.base}, {test, &program.test}} {
		for p, r := range side.file.records(o.ContextSensitive) {
			for i, w := range weightsOf(p, r) {
				side.total[i] += w
			}
		}
		if side.total[0] < 1 {
			_, err := fmt.Fprintf(stderr, "Sum of edge counts for profile %s is 0.\n", side.file.Path)
			return err
		}
	}
	merger := profile.Merger{FirstShapeWins: true}
	for _, p := range base.Parts {
		merger.Add(p, 1)
	}
	sum, variants := merger.Result(), map[uint64][]*profile.Record{}
	for i := range sum.Records {
		variants[sum.Records[i].NameHash] = append(variants[sum.Records[i].NameHash], &sum.Records[i])
	}
	var text bytes.Buffer
	for _, p := range test.Parts {
		for i := range p.Records {
			o.compare(&text, &program, sum, variants[p.Records[i].NameHash], p, &p.Records[i], test.Names.Name(p.Records[i].NameHash))
		}
	}
	fmt.Fprintf(&text, "Profile overlap information for base_profile: %s and test_profile: %s\nProgram level:\n", base.Path, test.Path)
	program.write(&text, "functions")
	_, err := out.Write(text.Bytes())
	return err
}

func (o *Overlap) compare(out io.Writer, program *comparison, base *profile.Profile, variants []*profile.Record, test *profile.Profile, t *profile.Record, name string) {
	function := comparison{test: weightsOf(test, t), common: share{entries: int(t.Len)}}
	at := slices.IndexFunc(variants, func(b *profile.Record) bool { return b.Hash == t.Hash })
	switch {
	case len(variants) == 0:
		program.setAside(&program.unique, function.test)
	case function.test[0] < 1:
		program.common.entries++
	case at < 0 || !sameShape(base, variants[at], test, t):
		program.setAside(&program.mismatched, function.test)
	default:
		program.common.entries++
		program.add(base, variants[at], test, t)
		if slices.Max(test.Counts(t)) >= o.Cutoff || o.Function != "" && strings.Contains(name, o.Function) {
			function.base = weightsOf(base, variants[at])
			function.add(base, variants[at], test, t)
			fmt.Fprintf(out, "Function level:\n  Function: %s (Hash=%d)\n", name, t.Hash)
			function.write(out, "edge counters")
		}
	}
}

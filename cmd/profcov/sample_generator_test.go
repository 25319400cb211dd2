package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/profcov/profcov/internal/testkit"
)

// sampleGenerator makes up sample profiles in the text form. Those of one generator can be merged: they are of one
// kind, draw on the same few names, and agree on the checksum of each function.
type sampleGenerator struct {
	*rand.Rand
	hasContexts, hasProbes, hasAttributes bool
	// hasHugeCounts allows counts that no float64 holds exactly. Their sums still fit in 64 bits.
	hasHugeCounts bool
	names         []string
	text          strings.Builder
}

// newSampleGenerator takes the kind from the low bits of the seed, so that neighbouring seeds cover all kinds.
func newSampleGenerator(seed int) *sampleGenerator {
	g := &sampleGenerator{Rand: testkit.Random(seed), hasContexts: seed&1 != 0, hasProbes: seed&2 != 0}
	g.hasAttributes = g.IntN(2) == 0
	g.hasHugeCounts = g.IntN(4) == 0
	g.names = []string{"main", "_Z5parsei", "helper", "größe", "local.__uniq.123"}
	for i := range g.IntN(40) {
		g.names = append(g.names, fmt.Sprint("f", i))
	}
	return g
}

func (g *sampleGenerator) printf(format string, args ...any) { fmt.Fprintf(&g.text, format, args...) }

// someNames returns n different indexes into the names.
func (g *sampleGenerator) someNames(n int) []int { return g.Perm(len(g.names))[:n] }

// count favours zero and a few small numbers, which makes ties.
func (g *sampleGenerator) count() uint64 {
	switch dice := g.IntN(20); {
	case dice < 2:
		return 0
	case dice < 8:
		return 10 * g.Uint64N(4)
	case dice == 8 && g.hasHugeCounts:
		return g.Uint64N(1 << 54)
	}
	return g.Uint64N(2 << g.IntN(24))
}

// location picks among few, so that profiles and contexts meet at them.
func (g *sampleGenerator) location() string {
	line := 1 + g.IntN(4)
	if g.IntN(5) > 0 {
		return fmt.Sprint(line)
	}
	return fmt.Sprintf("%d.%d", line, 1<<g.IntN(28))
}

// profile returns a new profile.
func (g *sampleGenerator) profile() []byte {
	g.text.Reset()
	for _, name := range g.someNames(1 + g.IntN(len(g.names))) {
		if g.hasContexts {
			g.contexts("", name, 0)
			continue
		}
		g.printf("%s:%d:%d\n", g.names[name], g.count(), g.count())
		g.body(name, " ")
	}
	return []byte(g.text.String())
}

// contexts writes a function below its callers, and some of its callees. A function in between may be left out.
func (g *sampleGenerator) contexts(callers string, name, depth int) {
	callees := g.someNames(g.IntN(max(3-depth, 1)))
	locations := make([]string, len(callees))
	for i := range callees {
		locations[i] = g.location()
	}
	if len(callees) == 0 || g.IntN(4) > 0 {
		g.printf("[%s%s]:%d:%d\n", callers, g.names[name], g.count(), g.count())
		for i, callee := range callees {
			g.printf(" %s: %d %s:%d\n", locations[i], g.count(), g.names[callee], g.count())
		}
		g.body(name, " ")
	}
	for i, callee := range callees {
		g.contexts(fmt.Sprintf("%s%s:%s @ ", callers, g.names[name], locations[i]), callee, depth+1)
	}
}

// body writes the lines of a function, the functions that are inlined into it, and its metadata.
func (g *sampleGenerator) body(name int, indent string) {
	for range g.IntN(5) {
		g.printf("%s%s: %d", indent, g.location(), g.count())
		for _, target := range g.someNames(max(g.IntN(8)-4, 0)) {
			g.printf(" %s:%d", g.names[target], g.count())
		}
		g.printf("\n")
	}
	if !g.hasContexts {
		for _, callee := range g.someNames(g.IntN(max(4-len(indent), 1))) {
			g.printf("%s%s: %s:%d\n", indent, g.location(), g.names[callee], g.count())
			g.body(callee, indent+" ")
		}
	}
	if g.hasProbes {
		g.printf("%s!CFGChecksum: %d\n", indent, 1000+name)
	}
	if g.hasAttributes && name%4 > 0 {
		g.printf("%s!Attributes: %d\n", indent, name%4)
	}
}

// instrumented returns an IR profile in the text form, for the same functions. Some of them are static, some of those
// have namesakes in another file, and some have two hashes.
func (g *sampleGenerator) instrumented() []byte {
	g.text.Reset()
	g.printf(":ir\n")
	for _, name := range g.names {
		switch g.IntN(8) {
		case 0:
		case 1:
			g.counters("src/a.c;"+name, 1)
		case 2:
			g.counters("a.cc;"+name, 1)
			g.counters("b.CPP;"+name, 1)
		case 3:
			g.counters(name, 1)
			g.counters(name, 2)
		default:
			g.counters(name, 1)
		}
	}
	return []byte(g.text.String())
}

// counters writes the record of a function. Most are cold, and the share of their zeros varies.
func (g *sampleGenerator) counters(name string, hash int) {
	size := 1 + g.IntN(20)
	limit := []uint64{3, 3, 50, 1 << 30}[g.IntN(4)]
	zeroShare := g.Float64()
	g.printf("%s\n%d\n%d\n", name, hash, size)
	for range size {
		if g.Float64() < zeroShare {
			g.printf("0\n")
		} else {
			g.printf("%d\n", g.Uint64N(limit))
		}
	}
	g.printf("\n")
}

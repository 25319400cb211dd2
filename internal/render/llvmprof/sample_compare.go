package llvmprof

import (
	"cmp"
	"iter"
	"math"

	"github.com/profcov/profcov/internal/sample"
)

// A side is one of the two profiles of a comparison, and an index into the arrays that have a value for each.
type side int

const (
	baseSide side = iota
	testSide
)

// roundingError is how far a similarity may be from 0 or 1 and still be taken for it.
const roundingError = 0.000005

// venn counts things of two profiles.
type venn struct {
	both uint64
	only [2]uint64
}

func (v *venn) add(inBase, inTest bool, n uint64) {
	switch {
	case inBase && inTest:
		v.both += n
	case inBase:
		v.only[baseSide] += n
	case inTest:
		v.only[testSide] += n
	}
}

func (v *venn) either() uint64 { return v.both + v.only[baseSide] + v.only[testSide] }

// agreement says how alike the samples of two functions or two profiles are.
type agreement struct {
	// total is all samples of a side, and unique those in places that the other side lacks.
	total, unique [2]uint64
	// common sums up the smaller count of each place, and union the larger.
	common, union uint64
	// similarity goes from 0 to 1. It compares shares, so a longer run of the same work has 1.
	similarity float64
}

// shares returns what part of each side's total some counts are.
func (a *agreement) shares(counts [2]uint64) (base, test float64) {
	return ratio(counts[baseSide], a.total[baseSide]), ratio(counts[testSide], a.total[testSide])
}

// functionAgreement is about a function of the test profile.
type functionAgreement struct {
	agreement
	function *sample.Function
	isInBase bool
	// maxCount is that of its hottest line in the test profile.
	maxCount uint64
}

// sampleComparison is all that is known of how two sample profiles agree.
type sampleComparison struct {
	agreement
	// minHot is the smallest count of a hot line.
	minHot                            [2]uint64
	functions, hotFunctions, hotLines venn
	// details has the order of the test profile.
	details []functionAgreement
}

func compareSamples(base, test *sample.Profile, minHot [2]uint64) *sampleComparison {
	c := &sampleComparison{minHot: minHot}
	for s, p := range []*sample.Profile{baseSide: base, testSide: test} {
		for _, f := range p.Functions {
			c.total[s] += totalLines(f, 0).sum
		}
	}
	index := sample.NewIndex(len(base.Functions))
	for _, f := range base.Functions {
		index.Intern(f)
	}
	isPaired := make([]bool, len(index.Functions))
	for _, f := range test.Functions {
		pair := [2]*sample.Function{testSide: f}
		if position, found := index.Find(f); found {
			pair[baseSide], isPaired[position] = index.Functions[position], true
		}
		c.details = append(c.details, c.addFunction(pair))
	}
	for position, f := range index.Functions {
		if !isPaired[position] {
			c.addFunction([2]*sample.Function{baseSide: f})
		}
	}
	if math.Abs(c.similarity-1) < roundingError {
		c.similarity = 1
	}
	return c
}

// addFunction includes a function, which is nil on a side that lacks it.
func (c *sampleComparison) addFunction(pair [2]*sample.Function) functionAgreement {
	result := functionAgreement{function: pair[testSide], isInBase: pair[baseSide] != nil}
	var isHot [2]bool
	for s, f := range pair {
		if f != nil {
			lines := totalLines(f, c.minHot[s])
			result.total[s], result.maxCount = lines.sum, lines.max
			isHot[s] = lines.max >= c.minHot[s]
		}
	}
	c.functions.add(pair[baseSide] != nil, pair[testSide] != nil, 1)
	c.hotFunctions.add(isHot[baseSide], isHot[testSide], 1)

	distance := c.addTrees(&result.agreement, pair)
	c.common += result.common
	c.union += result.union
	c.unique[baseSide] += result.unique[baseSide]
	c.unique[testSide] += result.unique[testSide]

	// The likeness within the function is worth less if its share of the profile has changed.
	within := (2 - distance) / 2
	if pair[baseSide] != nil && pair[testSide] != nil && math.Abs(within) >= roundingError {
		baseShare, testShare := c.shares(result.total)
		result.similarity = within * (1 - math.Abs(baseShare-testShare))
		c.similarity += result.similarity * (baseShare/2 + testShare/2)
	}
	return result
}

// addTrees includes the lines of a function and of those inlined in it. It returns their distance: by how much their
// shares of the totals in a differ, which is at most 2. A function that only one side has is a single place.
func (c *sampleComparison) addTrees(a *agreement, pair [2]*sample.Function) (distance float64) {
	for s, f := range pair {
		if pair[1-s] == nil {
			lines := totalLines(f, c.minHot[s])
			var counts [2]uint64
			counts[s] = lines.sum
			a.unique[s] += lines.sum
			return c.addPlace(a, counts, lines.hot)
		}
	}
	base, test := pair[baseSide], pair[testSide]
	for lines := range pairUp(base.Lines, test.Lines, func(a, b *sample.Line) int { return a.Compare(b.Location) }) {
		var counts [2]uint64
		for s, line := range lines {
			if line != nil {
				counts[s] = line.Count
			}
			if lines[1-s] == nil {
				a.unique[s] += counts[s]
			}
		}
		distance += c.addPlace(a, counts, 1)
	}
	for inlined := range pairUp(base.Inlined, test.Inlined, compareInlined) {
		var callees [2]*sample.Function
		for s, callee := range inlined {
			if callee != nil {
				callees[s] = &callee.Function
			}
		}
		distance += c.addTrees(a, callees)
	}
	return distance
}

// addPlace includes the counts of one place, which stands for that many lines if it is hot. It returns its distance.
func (c *sampleComparison) addPlace(a *agreement, counts [2]uint64, lines uint64) float64 {
	base, test := counts[baseSide], counts[testSide]
	a.common += min(base, test)
	a.union += max(base, test)
	c.hotLines.add(base >= c.minHot[baseSide], test >= c.minHot[testSide], lines)
	baseShare, testShare := a.shares(counts)
	return math.Abs(baseShare - testShare)
}

func compareInlined(a, b *sample.Inlined) int {
	return cmp.Or(a.At.Compare(b.At), a.Name.Compare(b.Name))
}

// pairUp goes through two sorted lists together. An item that only one of them has is paired with nil.
func pairUp[T any](base, test []T, compare func(a, b *T) int) iter.Seq[[2]*T] {
	return func(yield func([2]*T) bool) {
		for len(base)+len(test) > 0 {
			order := len(test) - len(base)
			if len(base) > 0 && len(test) > 0 {
				order = compare(&base[0], &test[0])
			}
			var pair [2]*T
			if order <= 0 {
				pair[baseSide], base = &base[0], base[1:]
			}
			if order >= 0 {
				pair[testSide], test = &test[0], test[1:]
			}
			if !yield(pair) {
				return
			}
		}
	}
}

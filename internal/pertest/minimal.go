package pertest

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// Minimal returns the indexes, in order, of a small set of tests that covers every point that any test covers.
// None of them can be left out. The smallest such set is too hard to find.
//
// A failed test is no stand-in for a sound one, so it is taken only for what no sound test covers,
// and a sound test stays even if the failed ones cover all that it does.
func (m *Matrix) Minimal() []int {
	var sound, failed []int
	for test := range m.suite.Tests {
		if m.suite.Tests[test].Result.IsFailure() {
			failed = append(failed, test)
		} else {
			sound = append(sound, test)
		}
	}
	c := chooser{Matrix: m, coveredBy: make([]int32, len(m.points)), gains: make([]knownGain, len(m.groups)), version: 1}
	chosen := c.dropRedundant(c.chooseGreedily(sound))
	chosen = append(chosen, c.dropRedundant(c.chooseGreedily(failed))...)
	slices.Sort(chosen)
	return chosen
}

// chooser is the state of Minimal.
type chooser struct {
	*Matrix
	// coveredBy counts the chosen tests of each point, and version changes whenever it does.
	coveredBy []int32
	version   int
	// gains is indexed by group.
	gains []knownGain
}

// knownGain is how many points of a group were not covered at some version.
type knownGain struct{ points, version int }

// chooseGreedily takes the test that adds most, until none adds anything. What a test
// adds can only shrink, so only the one that leads by its last figure is counted again.
func (c *chooser) chooseGreedily(tests []int) (chosen []int) {
	var waiting offers
	for _, test := range tests {
		waiting = append(waiting, offer{test: test, gain: c.gain(test), duration: c.suite.Tests[test].Duration})
	}
	heap.Init(&waiting)
	for len(waiting) > 0 && waiting[0].gain > 0 {
		best := &waiting[0]
		gain := c.gain(best.test)
		if gain == best.gain {
			chosen = append(chosen, best.test)
			c.count(best.test, +1)
			gain = 0
		}
		best.gain = gain
		heap.Fix(&waiting, 0)
	}
	return chosen
}

// gain counts the points of a test that no chosen one covers.
func (c *chooser) gain(test int) (points int) {
	for _, g := range c.groupsOf[test] {
		known := &c.gains[g]
		isSpent := known.version > 0 && known.points == 0
		if known.version != c.version && !isSpent {
			*known = knownGain{version: c.version}
			for _, at := range c.groups[g] {
				if c.coveredBy[at] == 0 {
					known.points++
				}
			}
		}
		points += known.points
	}
	return points
}

// count adds a test to the chosen ones, or with -1 takes it away.
func (c *chooser) count(test int, change int32) {
	c.version++
	for _, g := range c.groupsOf[test] {
		for _, at := range c.groups[g] {
			c.coveredBy[at] += change
		}
	}
}

// dropRedundant takes out the tests that later choices have made needless. No point loses its last test.
func (c *chooser) dropRedundant(chosen []int) (kept []int) {
	hasOneTest := func(at int32) bool { return c.coveredBy[at] == 1 }
	needsItsTest := func(g int32) bool { return slices.ContainsFunc(c.groups[g], hasOneTest) }
	for _, test := range slices.Backward(chosen) {
		if slices.ContainsFunc(c.groupsOf[test], needsItsTest) {
			kept = append(kept, test)
		} else {
			c.count(test, -1)
		}
	}
	return kept
}

// offer is a test with the most that it can still add.
type offer struct {
	test, gain int
	duration   time.Duration
}

// offers is a heap with the highest gain on top, and among equals the quickest test.
type offers []offer

func (o offers) Len() int      { return len(o) }
func (o offers) Swap(i, j int) { o[i], o[j] = o[j], o[i] }
func (o *offers) Push(x any)   { *o = append(*o, x.(offer)) }

func (o offers) Less(i, j int) bool {
	a, b := &o[i], &o[j]
	return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(a.duration, b.duration), cmp.Compare(a.test, b.test)) < 0
}

func (o *offers) Pop() any {
	last := (*o)[len(*o)-1]
	*o = (*o)[:len(*o)-1]
	return last
}

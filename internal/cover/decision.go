package cover

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sort"

	"github.com/profcov/profcov/internal/profile"
)

// Truth is the value of a condition in one evaluation of its decision.
type Truth uint8

// The truths. False and True index ConditionShape.Next.
const (
	False Truth = iota
	True
	Unevaluated
)

// Letter is F, T or -.
func (t Truth) Letter() byte { return "FT-"[t] }

// ConditionShape is a node in the graph of a decision.
type ConditionShape struct {
	Region int32
	// Next is the condition evaluated after a false and after a true value, or None if that settles the decision.
	Next [2]int32
	// arrivals lists the ways to get here, and paths counts the paths from the first condition that do.
	arrivals []edge
	paths    uint64
}

// edge is one value of a condition. The paths that take it are numbered from first.
type edge struct {
	from  int32
	value Truth
	first uint64
}

// DecisionShape is a Boolean expression as a graph of conditions, indexed by their IDs. Evaluation starts at 0.
type DecisionShape struct {
	Region      int32
	BitmapIndex uint64
	// Numbering is settled when the mapping is decoded, so that no user of a decision needs to know it.
	Numbering  profile.Numbering
	Conditions []ConditionShape
	// Paths is the number of possible test vectors.
	Paths uint64
	exits []edge
}

// NumberPaths gives each path through the graph the number that the compiler gave it.
func (d *DecisionShape) NumberPaths() error {
	waiting := make([]int, len(d.Conditions))
	for _, c := range d.Conditions {
		for _, next := range c.Next {
			if next != None {
				waiting[next]++
			}
		}
	}
	if waiting[0] != 0 {
		return errors.New("its conditions form a loop")
	}
	d.Conditions[0].paths = 1
	ready := []int32{0}
	for i := 0; i < len(ready); i++ {
		c := &d.Conditions[ready[i]]
		for value, next := range c.Next {
			if next == None {
				d.exits = append(d.exits, edge{from: ready[i], value: Truth(value)})
				continue
			}
			to := &d.Conditions[next]
			to.arrivals = append(to.arrivals, edge{ready[i], Truth(value), to.paths})
			to.paths = min(to.paths+c.paths, MaxPaths+1)
			if waiting[next]--; waiting[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
	if len(ready) != len(d.Conditions) {
		return errors.New("some of its conditions cannot be reached")
	}
	slices.SortStableFunc(d.exits, func(a, b edge) int { return cmp.Compare(d.Conditions[b.from].paths, d.Conditions[a.from].paths) })
	for i := range d.exits {
		d.exits[i].first = d.Paths
		d.Paths += d.Conditions[d.exits[i].from].paths
	}
	if d.Paths > MaxPaths {
		return errors.New("it has more test vectors than the limit of 2147483647")
	}
	return nil
}

// Vector is one way in which a decision was evaluated.
type Vector struct {
	Values []Truth
	Result bool
}

// Executed returns the vectors that a function's bitmap records, with values indexed by condition ID.
// Each set bit is decoded by itself, since the possible vectors can be billions.
func (d *DecisionShape) Executed(bitmap []byte) []Vector {
	first, end := d.bitsIn(bitmap)
	decode := d.vectorOfPath
	if d.Numbering == profile.ByConditionMask {
		decode = d.vectorOfMask
	}
	var vectors []Vector
	for at := first; at < end; at++ {
		if rest := bitmap[at/8] >> (at % 8); rest == 0 {
			at |= 7
		} else if at += uint64(bits.TrailingZeros8(rest)); at < end {
			if vector, possible := decode(at - first); possible {
				vectors = append(vectors, vector)
			}
		}
	}
	return vectors
}

// bitsIn returns the range of the decision's bits, as far as a bitmap has them.
func (d *DecisionShape) bitsIn(bitmap []byte) (first, end uint64) {
	first, count, size := d.BitmapIndex-d.Paths, d.Paths, 8*uint64(len(bitmap))
	if d.Numbering == profile.ByConditionMask {
		first, count = d.BitmapIndex*8, 1<<min(len(d.Conditions), 32)
	}
	first = min(first, size)
	return first, min(first+count, size)
}

func (d *DecisionShape) blankVector() Vector {
	return Vector{Values: slices.Repeat([]Truth{Unevaluated}, len(d.Conditions))}
}

// vectorOfPath walks back from the exit whose range of numbers holds the path.
func (d *DecisionShape) vectorOfPath(path uint64) (Vector, bool) {
	vector := d.blankVector()
	for edges, isExit := d.exits, true; len(edges) > 0; isExit = false {
		e := edges[sort.Search(len(edges), func(i int) bool { return edges[i].first > path })-1]
		if vector.Values[e.from] = e.value; isExit {
			vector.Result = e.value == True
		}
		path, edges = path-e.first, d.Conditions[e.from].arrivals
	}
	return vector, true
}

// PathOf returns the number of the path that a vector took.
func (d *DecisionShape) PathOf(vector Vector) (path uint64) {
	for id := int32(0); id != None; {
		value := vector.Values[id]
		next, edges := d.Conditions[id].Next[value], d.exits
		if next != None {
			edges = d.Conditions[next].arrivals
		}
		path += edges[slices.IndexFunc(edges, func(e edge) bool { return e.from == id && e.value == value })].first
		id = next
	}
	return path
}

func (d *DecisionShape) vectorOfMask(mask uint64) (Vector, bool) {
	vector := d.blankVector()
	for id := int32(0); id != None; {
		value := Truth(mask >> id & 1)
		mask &^= 1 << id
		vector.Values[id], vector.Result = value, value == True
		id = d.Conditions[id].Next[value]
	}
	return vector, mask == 0
}

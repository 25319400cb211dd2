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

// opposite is True for False, and False for True.
func (t Truth) opposite() Truth { return t ^ 1 }

// ConditionShape is a node in the graph of a decision.
type ConditionShape struct {
	// Region indexes Shape.Regions.
	Region int32
	// Next is the condition evaluated after a false and after a true value, or None if that settles the decision.
	Next [2]int32
	// arrivals lists the edges that lead here, in the order of their numbers.
	arrivals []edge
	// paths counts the paths that lead here from the first condition.
	paths uint64
}

// edge is one value of a condition. Among the paths that arrive where it does, those that take it are
// numbered from first. So the number of a whole path is the sum of first over its edges.
type edge struct {
	from  int32
	value Truth
	first uint64
}

// DecisionShape is a Boolean expression as a graph of conditions, indexed by their IDs. Evaluation starts
// at 0. Whoever decodes it calls NumberPaths once. After that it is part of a Shape, and does not change.
type DecisionShape struct {
	// Region indexes Shape.Regions.
	Region int32
	// BitmapIndex locates its bits in the function's bitmap: the bit after its last if paths are numbered,
	// and its first byte if conditions are masks.
	BitmapIndex uint64
	// Numbering is settled when the mapping is decoded, so that no user of a decision needs to know it.
	Numbering  profile.Numbering
	Conditions []ConditionShape
	// Paths is the number of possible test vectors.
	Paths uint64
	// Scattered is set if a condition is recorded outside the decision's text, as a system macro can be.
	Scattered bool
	// Fault says why the conditions form no expression. Only their number then means anything, and Paths is 0.
	Fault error
	// exits lists the edges that settle the decision, in the order of their numbers.
	exits []edge
}

// Graph returns the Next of each condition, as IndependencePairs takes it.
func (d *DecisionShape) Graph() [][2]int32 {
	graph := make([][2]int32, len(d.Conditions))
	for id := range graph {
		graph[id] = d.Conditions[id].Next
	}
	return graph
}

// evaluationOrder lists the conditions of a graph from left to right: each comes after all that lead to it.
// It is nil if something leads to the first, and lacks those that are on a loop or cannot be reached.
func evaluationOrder(graph [][2]int32) []int32 {
	// waiting counts the edges into each condition from those that are not yet listed.
	waiting := make([]int, len(graph))
	for _, successors := range graph {
		for _, next := range successors {
			if next != None {
				waiting[next]++
			}
		}
	}
	if waiting[0] != 0 {
		return nil
	}
	order := make([]int32, 1, len(graph))
	for i := 0; i < len(order); i++ {
		for _, next := range graph[order[i]] {
			if next == None {
				continue
			}
			waiting[next]--
			if waiting[next] == 0 {
				order = append(order, next)
			}
		}
	}
	return order
}

// NumberPaths gives each path through the graph the number that the compiler gave it, and sets Paths.
// There must be a condition, and each Next must be None or in range. It fails if they form no expression.
func (d *DecisionShape) NumberPaths() error {
	order := evaluationOrder(d.Graph())
	if order == nil {
		return errors.New("its conditions form a loop")
	}
	if len(order) != len(d.Conditions) {
		return errors.New("some of its conditions cannot be reached")
	}
	d.Conditions[0].paths = 1
	for _, id := range order {
		from := &d.Conditions[id]
		for value, next := range from.Next {
			if next == None {
				d.exits = append(d.exits, edge{from: id, value: Truth(value)})
				continue
			}
			to := &d.Conditions[next]
			to.arrivals = append(to.arrivals, edge{from: id, value: Truth(value), first: to.paths})
			to.paths = min(to.paths+from.paths, MaxPaths+1)
		}
	}

	// The exits that the most paths take have the lowest numbers.
	slices.SortStableFunc(d.exits, func(a, b edge) int {
		return cmp.Compare(d.Conditions[b.from].paths, d.Conditions[a.from].paths)
	})
	for i := range d.exits {
		d.exits[i].first = d.Paths
		d.Paths += d.Conditions[d.exits[i].from].paths
	}
	if d.Paths > MaxPaths {
		return errors.New("it has more test vectors than the limit of 2147483647")
	}
	return nil
}

// Vector is one way in which a decision was evaluated: a test vector, in the words of MC/DC.
type Vector struct {
	// Values has one for each condition.
	Values []Truth
	Result bool
}

// Executed returns the vectors that a function's bitmap records, with values indexed by condition ID.
// The caller owns them. Each set bit is decoded by itself, since the possible vectors can be billions.
func (d *DecisionShape) Executed(bitmap []byte) []Vector {
	first, end := d.bitsIn(bitmap)
	var vectors []Vector
	for at := nextSetBit(bitmap, first, end); at < end; at = nextSetBit(bitmap, at+1, end) {
		if d.Numbering != profile.ByConditionMask {
			vectors = append(vectors, d.vectorOfPath(at-first))
		} else if vector, possible := d.vectorOfMask(at - first); possible {
			vectors = append(vectors, vector)
		}
	}
	return vectors
}

// nextSetBit returns the first set bit from at on. The result is end or more if there is none before end.
func nextSetBit(bitmap []byte, at, end uint64) uint64 {
	for at < end {
		if rest := bitmap[at/8] >> (at % 8); rest != 0 {
			return at + uint64(bits.TrailingZeros8(rest))
		}
		at += 8 - at%8
	}
	return end
}

// bitsIn returns the range of the decision's bits, as far as a bitmap has them.
func (d *DecisionShape) bitsIn(bitmap []byte) (first, end uint64) {
	first = d.BitmapIndex - d.Paths
	count := d.Paths
	if d.Numbering == profile.ByConditionMask && d.Fault == nil {
		first = d.BitmapIndex * 8
		count = 1 << min(len(d.Conditions), 32)
	}
	size := 8 * uint64(len(bitmap))
	first = min(first, size)
	return first, min(first+count, size)
}

// blankVector returns a vector in which no condition is evaluated.
func blankVector(conditions int) Vector {
	return Vector{Values: slices.Repeat([]Truth{Unevaluated}, conditions)}
}

// vectorOfPath walks back to the first condition from the exit whose range of numbers holds the path.
func (d *DecisionShape) vectorOfPath(path uint64) Vector {
	vector := blankVector(len(d.Conditions))
	taken := edgeOfPath(d.exits, path)
	vector.Result = taken.value == True
	for {
		vector.Values[taken.from] = taken.value
		arrivals := d.Conditions[taken.from].arrivals
		if len(arrivals) == 0 {
			return vector
		}
		path -= taken.first
		taken = edgeOfPath(arrivals, path)
	}
}

// edgeOfPath returns the edge whose range of numbers holds a path.
func edgeOfPath(edges []edge, path uint64) edge {
	after := sort.Search(len(edges), func(i int) bool { return edges[i].first > path })
	return edges[after-1]
}

// PathOf returns the number of the path that a vector took. Its values must be indexed by condition ID.
func (d *DecisionShape) PathOf(vector Vector) (path uint64) {
	for id := int32(0); id != None; {
		value := vector.Values[id]
		next := d.Conditions[id].Next[value]
		edges := d.exits
		if next != None {
			edges = d.Conditions[next].arrivals
		}
		taken := slices.IndexFunc(edges, func(e edge) bool { return e.from == id && e.value == value })
		path += edges[taken].first
		id = next
	}
	return path
}

// vectorOfMask decodes a number that has a bit for each condition that was true.
// It is not possible if it has a bit for one that its path does not evaluate.
func (d *DecisionShape) vectorOfMask(mask uint64) (vector Vector, possible bool) {
	vector = blankVector(len(d.Conditions))
	for id := int32(0); id != None; {
		value := Truth(mask >> id & 1)
		mask &^= 1 << id
		vector.Values[id] = value
		vector.Result = value == True
		id = d.Conditions[id].Next[value]
	}
	return vector, mask == 0
}

package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// SoleDifference returns the only condition that both vectors evaluate and disagree on, or None.
func (v Vector) SoleDifference(other Vector) int {
	sole := None
	for i, value := range v.Values {
		if value^other.Values[i] == 1 {
			if sole != None {
				return None
			}
			sole = i
		}
	}
	return sole
}

// Pair is two vectors, by index, which show that a condition alone changes the result: first the false one, then the true.
type Pair [2]int

// Found reports whether there is such a pair.
func (p Pair) Found() bool { return p[0] != None }

// IndependencePairs returns the first pair for each condition. False results must come before true ones, and next is as in ConditionShape.
//
// The vectors of a pair take one path up to the condition, and in neither is it masked by what follows. Only those that agree
// in this are compared, and in a Boolean expression the first of them fits, so the time is linear in the vectors.
func IndependencePairs(vectors []Vector, next [][2]int32) []Pair {
	pairs := slices.Repeat([]Pair{{None, None}}, len(next))
	search, falseByPath := detour{next: next, visited: make([]int, len(next))}, map[uint64][]int{}
	for i, v := range vectors {
		var path uint64
		for c := int32(0); c != None; c = next[c][v.Values[c]] {
			other := hashtab.Mix(path, uint64(True-v.Values[c]))
			switch path = hashtab.Mix(path, uint64(v.Values[c])); {
			case pairs[c].Found() || !search.changesResult(v, c):
			case !v.Result:
				falseByPath[path] = append(falseByPath[path], i)
			default:
				if at := slices.IndexFunc(falseByPath[other], func(f int) bool { return v.SoleDifference(vectors[f]) == int(c) }); at >= 0 {
					pairs[c] = Pair{falseByPath[other][at], i}
				}
			}
		}
	}
	return pairs
}

// detour looks for paths through the conditions that a vector did not evaluate.
type detour struct {
	next [][2]int32
	// visited has the latest search that came to each condition.
	visited []int
	search  int
}

// changesResult reports whether the other value of a condition can lead to the other result.
func (d *detour) changesResult(v Vector, condition int32) bool {
	d.search++
	return d.leadsAway(v, condition, True-v.Values[condition])
}

func (d *detour) leadsAway(v Vector, from int32, value Truth) bool {
	to := d.next[from][value]
	if to == None {
		return (value == True) != v.Result
	}
	if v.Values[to] != Unevaluated || d.visited[to] == d.search {
		return false
	}
	d.visited[to] = d.search
	return d.leadsAway(v, to, False) || d.leadsAway(v, to, True)
}

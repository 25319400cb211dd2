package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
)

// SoleDifference returns the only condition that both vectors evaluate and disagree on, or None.
func (v Vector) SoleDifference(other Vector) int {
	sole := None
	for i, value := range v.Values {
		// The opposite of Unevaluated is no truth at all, so it equals nothing.
		if value.opposite() != other.Values[i] {
			continue
		}
		if sole != None {
			return None
		}
		sole = i
	}
	return sole
}

// Pair is two vectors, by index, which show that a condition alone changes the result:
// first the one whose result is false, then the true one. Both are None if there is no such pair.
type Pair [2]int

// Found reports whether there is such a pair.
func (p Pair) Found() bool { return p[0] != None }

// IndependencePairs returns the first pair for each condition of a graph, which has the Next of each.
// Vectors with a false result must come before those with a true one.
//
// The vectors of a pair take one path up to the condition, and in neither is it masked by what follows.
// Only those that agree in this are compared. In a Boolean expression the first of them fits, so the time
// is linear in the vectors.
func IndependencePairs(vectors []Vector, graph [][2]int32) []Pair {
	pairs := slices.Repeat([]Pair{{None, None}}, len(graph))
	masking := maskingSearch{graph: graph, visited: make([]int, len(graph))}
	// falseByPath lists the false vectors by a hash of their values up to a condition that is not masked.
	falseByPath := map[uint64][]int{}
	for i, v := range vectors {
		var path uint64
		for c := int32(0); c != None; c = graph[c][v.Values[c]] {
			partnerPath := hashtab.Mix(path, uint64(v.Values[c].opposite()))
			path = hashtab.Mix(path, uint64(v.Values[c]))
			if pairs[c].Found() || !masking.changesResult(v, c) {
				continue
			}
			if !v.Result {
				falseByPath[path] = append(falseByPath[path], i)
				continue
			}
			for _, partner := range falseByPath[partnerPath] {
				if v.SoleDifference(vectors[partner]) == int(c) {
					pairs[c] = Pair{partner, i}
					break
				}
			}
		}
	}
	return pairs
}

// maskingSearch finds out whether a condition is masked in a vector.
// It looks for a path to the other result through the conditions that the vector did not evaluate.
type maskingSearch struct {
	graph [][2]int32
	// searches counts the searches so far, and visited has the latest that came to each condition.
	searches int
	visited  []int
}

// changesResult reports whether the other value of a condition can lead to the other result.
func (m *maskingSearch) changesResult(v Vector, condition int32) bool {
	m.searches++
	return m.reachesOtherResult(v, condition, v.Values[condition].opposite())
}

func (m *maskingSearch) reachesOtherResult(v Vector, from int32, value Truth) bool {
	to := m.graph[from][value]
	if to == None {
		return (value == True) != v.Result
	}
	if v.Values[to] != Unevaluated || m.visited[to] == m.searches {
		return false
	}
	m.visited[to] = m.searches
	return m.reachesOtherResult(v, to, False) || m.reachesOtherResult(v, to, True)
}

package cover

import "slices"

// MissingVectors returns tests that would give a condition its independence pair: one if a vector
// that ran can be its partner, else two. It returns none if constants make a pair impossible.
func (d *Decision) MissingVectors(condition int) []Vector {
	if d.Masking || d.Conditions[condition].Pair.Found() {
		return nil
	}
	search := pairSearch{d: d, wanted: int32(condition), failed: map[pairState]bool{}}
	for _, ran := range d.Vectors {
		if search.given = ran.Values; ran.Values[condition] != Unevaluated && search.run() {
			return search.pair[1:]
		}
	}
	if search.given = nil; search.run() {
		return search.pair[:]
	}
	return nil
}

// pairSearch walks two evaluations through the graph together. They agree on every condition but the wanted one.
type pairSearch struct {
	d      *Decision
	wanted int32
	// given, if set, is the first evaluation.
	given  []Truth
	pair   [2]Vector
	failed map[pairState]bool
}

// pairState has the condition that each evaluation has reached, or None and its result.
type pairState struct {
	at     [2]int32
	result [2]bool
}

func (s *pairSearch) run() bool {
	clear(s.failed)
	for i := range s.pair {
		s.pair[i].Values = slices.Repeat([]Truth{Unevaluated}, len(s.d.Conditions))
	}
	return s.complete(pairState{})
}

func (s *pairSearch) complete(state pairState) bool {
	// Conditions are in the order of evaluation, so the earlier one moves. None sorts last.
	at := int32(min(uint32(state.at[0]), uint32(state.at[1])))
	if at == None {
		s.pair[0].Result, s.pair[1].Result = state.result[0], state.result[1]
		return state.result[0] != state.result[1]
	}
	if s.failed[state] {
		return false
	}
	for _, value := range []Truth{True, False} {
		values := [2]Truth{value, value}
		if at == s.wanted {
			values[1] ^= 1
		}
		if next, possible := s.step(state, at, values); possible && s.complete(next) {
			for i := range s.pair {
				if state.at[i] == at {
					s.pair[i].Values[at] = values[i]
				}
			}
			return true
		}
	}
	s.failed[state] = true
	return false
}

func (s *pairSearch) step(state pairState, at int32, values [2]Truth) (next pairState, possible bool) {
	c := &s.d.Conditions[at]
	for i, value := range values {
		if state.at[i] != at {
			continue
		}
		if c.Impossible[value] || i == 0 && s.given != nil && s.given[at] != value {
			return state, false
		}
		state.at[i], state.result[i] = c.Next[value], c.Next[value] == None && value == True
	}
	return state, true
}

package cover

// MissingVectors returns tests that would give a condition its independence pair: one if a vector
// that ran can be its partner, else two. It returns none if the condition has a pair already,
// if the decision has no vectors because it is GCC's, or if constants make a pair impossible.
func (d *Decision) MissingVectors(condition int) []Vector {
	if d.Masking || d.Conditions[condition].Pair.Found() {
		return nil
	}
	search := pairSearch{decision: d, wanted: int32(condition), failed: map[pairState]bool{}}
	for _, ran := range d.Vectors {
		if ran.Values[condition] != Unevaluated && search.find(ran.Values) {
			return search.pair[1:]
		}
	}
	if search.find(nil) {
		return search.pair[:]
	}
	return nil
}

// pairSearch walks two evaluations through the graph together. They agree on every condition but the wanted one.
type pairSearch struct {
	decision *Decision
	wanted   int32
	// given, if set, is the first evaluation.
	given []Truth
	// pair is the result.
	pair [2]Vector
	// failed has the states that lead to no pair, so that none is tried twice.
	failed map[pairState]bool
}

// pairState has the condition that each evaluation has reached, or None and its result.
type pairState struct {
	at     [2]int32
	result [2]bool
}

// find looks for a pair whose first vector has the given values, or for any pair if they are nil.
func (s *pairSearch) find(given []Truth) bool {
	s.given = given
	clear(s.failed)
	for i := range s.pair {
		s.pair[i] = blankVector(len(s.decision.Conditions))
	}
	return s.complete(pairState{})
}

// complete reports whether the evaluations can go on from a state to different results.
// If so, it has written the rest of their values into s.pair.
func (s *pairSearch) complete(state pairState) bool {
	// Conditions are in the order of evaluation, so the earlier one moves. None sorts last when unsigned.
	at := int32(min(uint32(state.at[0]), uint32(state.at[1])))
	if at == None {
		s.pair[0].Result = state.result[0]
		s.pair[1].Result = state.result[1]
		return state.result[0] != state.result[1]
	}
	if s.failed[state] {
		return false
	}
	for _, value := range []Truth{True, False} {
		values := [2]Truth{value, value}
		if at == s.wanted {
			values[1] = value.opposite()
		}
		next, possible := s.step(state, at, values)
		if !possible || !s.complete(next) {
			continue
		}
		for i := range s.pair {
			if state.at[i] == at {
				s.pair[i].Values[at] = values[i]
			}
		}
		return true
	}
	s.failed[state] = true
	return false
}

// step moves each evaluation that has reached a condition past it, with its value.
func (s *pairSearch) step(state pairState, at int32, values [2]Truth) (next pairState, possible bool) {
	condition := &s.decision.Conditions[at]
	for i, value := range values {
		if state.at[i] != at {
			continue
		}
		contradictsGiven := i == 0 && s.given != nil && s.given[at] != value
		if condition.Impossible[value] || contradictsGiven {
			return state, false
		}
		state.at[i] = condition.Next[value]
		state.result[i] = state.at[i] == None && value == True
	}
	return state, true
}

package cover

// MissingVectors returns tests that would give a condition its independence pair: one if a vector
// that ran can be its partner, else two. It returns none if the condition has a pair already, if the
// decision has no vectors because it is GCC's or unusable, or if no pair is possible. That is so if it would
// need a constant to change, or certain claims to contradict each other, as a and !a would if both were true.
func (d *Decision) MissingVectors(condition int) []Vector {
	if d.Masking || d.Unusable || d.Conditions[condition].Pair.Found() {
		return nil
	}
	search := pairSearch{decision: d, wanted: int32(condition), failed: map[pairState]bool{}}
	for _, search.heeds = range []heed{heedAll, heedCertain, heedNone} {
		search.conflicts = 0
		if missing := search.missing(); missing != nil {
			return missing
		}
		searchedAll := search.conflicts <= maxConflicts
		if search.conflicts == 0 || search.heeds == heedCertain && searchedAll {
			break
		}
	}
	return nil
}

// heed says which claims a search keeps from contradicting each other.
type heed uint8

const (
	heedAll heed = iota
	heedCertain
	heedNone
)

// maxConflicts is how many contradictions a search meets before it gives up. Their number can be exponential.
const maxConflicts = 4096

// pairSearch walks two evaluations through the graph together. They agree on every condition but the wanted one.
type pairSearch struct {
	decision *Decision
	wanted   int32
	heeds    heed
	// given, if set, is the first evaluation.
	given []Truth
	// pair has the values so far, and in the end the result.
	pair [2]Vector
	// failed has the states that lead to no pair, however they were reached, so that none is tried twice.
	failed map[pairState]bool
	// conflicts counts the steps that contradicted a claim.
	conflicts int
}

// pairState has the condition that each evaluation has reached, or None and its result.
type pairState struct {
	at     [2]int32
	result [2]bool
}

// missing returns the vectors of a pair that did not run, or nil if it finds no pair.
func (s *pairSearch) missing() []Vector {
	for _, ran := range s.decision.Vectors {
		if ran.Values[s.wanted] != Unevaluated && s.find(ran.Values) {
			return s.pair[1:]
		}
	}
	if s.find(nil) {
		return s.pair[:]
	}
	return nil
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
	if s.failed[state] || s.conflicts > maxConflicts {
		return false
	}
	conflictsBefore := s.conflicts
	for _, value := range []Truth{True, False} {
		values := [2]Truth{value, value}
		if at == s.wanted {
			values[1] = value.opposite()
		}
		if next, possible := s.step(state, at, values); possible && s.complete(next) {
			return true
		}
	}
	for i := range s.pair {
		s.pair[i].Values[at] = Unevaluated
	}
	// After other values of earlier conditions, a contradiction might not arise.
	s.failed[state] = s.conflicts == conflictsBefore
	return false
}

// step moves each evaluation that has reached a condition past it, with its value.
func (s *pairSearch) step(state pairState, at int32, values [2]Truth) (next pairState, possible bool) {
	condition := &s.decision.Conditions[at]
	for i, value := range values {
		if state.at[i] != at {
			continue
		}
		hasRun := i == 0 && s.given != nil
		if condition.Impossible[value] || hasRun && s.given[at] != value {
			return state, false
		}
		s.pair[i].Values[at] = value
		if !hasRun && !s.isConsistent(s.pair[i].Values[:at+1]) {
			s.conflicts++
			return state, false
		}
		state.at[i] = condition.Next[value]
		state.result[i] = state.at[i] == None && condition.result(value)
	}
	return state, true
}

// isConsistent reports whether the last of some values can go with those before it.
func (s *pairSearch) isConsistent(values []Truth) bool {
	subject := s.decision.Conditions[len(values)-1].Claim.Subject
	if subject == 0 || s.heeds == heedNone {
		return true
	}
	var claims []Claim
	for i, value := range values {
		claim := s.decision.Conditions[i].Claim
		if claim.Subject != subject || value == Unevaluated || s.heeds == heedCertain && !claim.Certain {
			continue
		}
		claim.Outside = claim.Outside != (value == False)
		claims = append(claims, claim)
	}
	return canAllHold(claims)
}

package sample

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
)

// Input is a profile that counts Weight times.
type Input struct {
	*Profile
	Weight uint64
}

// Problem is trouble with one function of the input at an index.
type Problem struct {
	Input    int
	Function *Function
	Trouble  Trouble
}

// The reasons why two profiles do not add up.
var (
	ErrMixedProbes   = errors.New("one has pseudo-probes, and the other has lines")
	ErrMixedContexts = errors.New("one has calling contexts, and the other has none")
)

// Conflict returns why profiles with these traits cannot be merged, or nil.
func (t Traits) Conflict(other Traits) error {
	switch {
	case t.Probes != other.Probes:
		return ErrMixedProbes
	case t.Contexts != other.Contexts:
		return ErrMixedContexts
	}
	return nil
}

// Merge returns the sum of inputs that are not in Conflict. It changes none of them, and shares only names and
// contexts with them. Where checksums differ, the earlier input wins. The problems are in the order of the inputs.
func Merge(ctx context.Context, inputs []Input) (*Profile, []Problem) {
	sum := new(Profile)
	for _, input := range inputs {
		sum.Traits = sum.Traits.union(input.Traits)
		sum.Symbols = append(sum.Symbols, input.Symbols...)
	}
	slices.Sort(sum.Symbols)
	sum.Symbols = slices.Compact(sum.Symbols)

	terms, firsts := groupTerms(ctx, inputs, sum.Hashed)
	functions := make([]Function, len(firsts))
	sum.Functions = make([]*Function, len(firsts))
	workers := make([]merger, par.Workers(ctx))
	for i := range workers {
		workers[i] = merger{inputs: inputs, terms: terms, scratch: newStore(true), lasting: newStore(false)}
	}
	par.Chunks(ctx, len(firsts), func(worker, start, end int) {
		m := workers[worker]
		for i := start; i < end; i++ {
			sum.Functions[i] = &functions[i]
			m.addChain(&functions[i], firsts[i])
		}
		workers[worker] = m
	})
	if ctx.Err() != nil {
		return new(Profile), nil
	}
	var problems []Problem
	for _, m := range workers {
		problems = append(problems, m.problems...)
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), CompareIdentity(a.Function, b.Function))
	})
	return sum, problems
}

// A term is a function of one input. next is the position of the next term with the same identity.
type term struct {
	function    *Function
	input, next int
}

const noTerm = -1

// A merger is the state of one worker.
type merger struct {
	inputs           []Input
	terms            []term
	scratch, lasting store
	problems         []Problem

	// These are fields so that they are not allocated anew for each function.
	adder   adder
	growing Function
}

// addChain adds up the terms from first on. A sum's lists move each time that
// they grow, so they grow in scratch space, and only the result takes fresh memory.
func (m *merger) addChain(sum *Function, first int) {
	m.scratch.reset()
	m.growing = Function{}
	for at := first; at != noTerm; at = m.terms[at].next {
		term := m.terms[at]
		m.adder = adder{weight: m.inputs[term.input].Weight, store: m.scratch}
		m.adder.function(&m.growing, term.function)
		if m.adder.trouble != NoTrouble {
			m.problems = append(m.problems, Problem{term.input, term.function, m.adder.trouble})
		}
	}
	m.adder = adder{weight: 1, store: m.lasting}
	m.adder.function(sum, &m.growing)
}

// groupTerms links the functions that have the same identity, and returns the position of the first of each chain.
func groupTerms(ctx context.Context, inputs []Input, byMD5 bool) (terms []term, firsts []int) {
	count, most := 0, 0
	for _, input := range inputs {
		count += len(input.Functions)
		most = max(most, len(input.Functions))
	}
	terms = make([]term, 0, count)
	for i, input := range inputs {
		for _, f := range input.Functions {
			terms = append(terms, term{f, i, noTerm})
		}
	}
	keys := make([]uint64, count)
	identities := Index{ByMD5: byMD5}
	par.Chunks(ctx, count, func(_, start, end int) {
		for at := start; at < end; at++ {
			keys[at] = identities.key(terms[at].function)
		}
	})
	var chains hashtab.Index
	chains.Reserve(most)
	var lasts []int
	for at, key := range keys {
		chain, isNew := chains.Intern(key, len(firsts))
		if isNew {
			firsts, lasts = append(firsts, at), append(lasts, at)
			continue
		}
		terms[lasts[chain]].next = at
		lasts[chain] = at
	}
	return terms, firsts
}

func (t Traits) union(other Traits) Traits {
	return Traits{
		Contexts:      t.Contexts || other.Contexts,
		Probes:        t.Probes || other.Probes,
		PreInlined:    t.PreInlined || other.PreInlined,
		FlowSensitive: t.FlowSensitive || other.FlowSensitive,
		Partial:       t.Partial || other.Partial,
		Hashed:        t.Hashed || other.Hashed,
		SummedApart:   t.SummedApart || other.SummedApart,
	}
}

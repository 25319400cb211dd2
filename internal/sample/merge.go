package sample

import (
	"cmp"
	"context"
	"errors"
	"slices"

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

	terms, firsts := groupTerms(inputs, sum.Hashed)
	functions := make([]Function, len(firsts))
	sum.Functions = make([]*Function, len(firsts))
	stores := make([]store, par.Workers(ctx))
	found := make([][]Problem, len(stores))
	par.Chunks(ctx, len(firsts), func(worker, start, end int) {
		a := adder{store: &stores[worker]}
		for i := start; i < end; i++ {
			sum.Functions[i] = &functions[i]
			for at := firsts[i]; at != noTerm; at = terms[at].next {
				term := terms[at]
				a.weight, a.trouble = inputs[term.input].Weight, NoTrouble
				a.function(&functions[i], term.function)
				if a.trouble != NoTrouble {
					found[worker] = append(found[worker], Problem{term.input, term.function, a.trouble})
				}
			}
		}
	})
	if ctx.Err() != nil {
		return new(Profile), nil
	}
	problems := slices.Concat(found...)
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

// groupTerms links the functions that have the same identity, and returns the position of the first of each chain.
func groupTerms(inputs []Input, byMD5 bool) (terms []term, firsts []int) {
	count, most := 0, 0
	for _, input := range inputs {
		count += len(input.Functions)
		most = max(most, len(input.Functions))
	}
	terms = make([]term, 0, count)
	index := NewIndex(most)
	index.ByMD5 = byMD5
	var lasts []int
	for i, input := range inputs {
		for _, f := range input.Functions {
			at := len(terms)
			terms = append(terms, term{f, i, noTerm})
			group, isNew := index.Intern(f)
			if isNew {
				firsts, lasts = append(firsts, at), append(lasts, at)
				continue
			}
			terms[lasts[group]].next = at
			lasts[group] = at
		}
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

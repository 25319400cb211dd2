package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// Flat is coverage without regions, as gcov and LCOV have it. Its lines are in order. Entries for one place add up.
type Flat struct {
	Lines     []Line
	Functions []FlatFunction
	Outcomes  []FlatOutcome
	Decisions []FlatDecision
	// FromTracefile is set if the arcs may be the true and false sides of mapped branches.
	FromTracefile bool
}

// FlatFunction has a column of 0 if only its line is known.
type FlatFunction struct {
	Span
	Instantiation
	// Rank counts the functions of a line from 1, where names cannot tell them apart. Otherwise it is 0.
	Rank int
}

// FlatOutcome is a side of the branch that has that number on its line.
type FlatOutcome struct {
	Line, Branch uint32
	Side         Side
	Count        uint64
}

// FlatDecision has, for false and for true, a bit for each term that decided it by having that value.
type FlatDecision struct {
	Line, Number uint32
	Terms        int
	Seen         [2]uint64
}

// AddFlat gives files coverage from other sources than mappings. It must come before any view.
func (p *Program) AddFlat(byPath map[string][]Flat) {
	for i := range p.sources {
		p.sources[i].flat = byPath[p.sources[i].path]
	}
	known := p.sources
	for path, flat := range byPath {
		if _, found := slices.BinarySearchFunc(known, path, func(s source, path string) int { return cmp.Compare(s.path, path) }); !found {
			p.sources = append(p.sources, source{path: path, flat: flat})
		}
	}
	p.sortSources()
}

func wholeLine(line uint32) Place { return Place{Span: Span{At(line, 0), At(line, 0)}} }

func (f *File) addFlat(all []Flat) {
	var sum Flat
	for i := range all {
		f.Lines = append(f.Lines, all[i].Lines...)
		sum.Functions = append(sum.Functions, all[i].Functions...)
		sum.Outcomes = f.appendAdapted(sum.Outcomes, &all[i])
		sum.Decisions = append(sum.Decisions, all[i].Decisions...)
	}
	f.Lines = sumLines(f.Lines)
	// Columns that never ran say nothing once another source has run their line.
	f.Uncovered = slices.DeleteFunc(f.Uncovered, func(s Span) bool {
		return slices.ContainsFunc(all, func(flat Flat) bool {
			at, _ := slices.BinarySearchFunc(flat.Lines, s.Start.Line(), func(l Line, number uint32) int { return cmp.Compare(l.Number, number) })
			for ; at < len(flat.Lines) && flat.Lines[at].Number <= s.End.Line(); at++ {
				if flat.Lines[at].Count > 0 {
					return true
				}
			}
			return false
		})
	})
	f.addFlatFunctions(sum.Functions)
	f.addFlatOutcomes(sum.Outcomes)
	f.addFlatDecisions(sum.Decisions)
}

// appendAdapted gives the arcs of a tracefile their meaning, on lines that have mapped branches.
func (f *File) appendAdapted(outcomes []FlatOutcome, flat *Flat) []FlatOutcome {
	for _, o := range flat.Outcomes {
		_, isMapped := slices.BinarySearchFunc(f.Outcomes, o.Line, func(o Outcome, line uint32) int { return cmp.Compare(o.Start.Line(), line) })
		if flat.FromTracefile && isMapped && o.Side.Number() < 2 {
			o.Side = Side(o.Side.Number())
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// addFlatFunctions joins those of one start, and joins one to a mapped function that has its name.
func (f *File) addFlatFunctions(functions []FlatFunction) {
	byName, byStart, byLine := map[uint64]int{}, map[Position]int{}, map[uint32][]int{}
	for i, function := range f.Functions {
		byLine[function.Start.Line()] = append(byLine[function.Start.Line()], i)
		for _, instantiation := range function.Instantiations {
			byName[instantiation.NameHash] = i
		}
	}
	slices.SortFunc(functions, func(a, b FlatFunction) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.Span.Compare(b.Span), cmp.Compare(a.NameHash, b.NameHash))
	})
	for _, function := range functions {
		at, known := byName[function.NameHash]
		line := function.Start.Line()
		if function.Rank > 0 {
			if known = function.Rank <= len(byLine[line]); known {
				at = byLine[line][function.Rank-1]
			}
		} else if !known && function.Start.Column() != 0 {
			at, known = byStart[function.Start]
		}
		if !known {
			at, f.Functions = len(f.Functions), append(f.Functions, Function{Span: function.Span})
			byName[function.NameHash], byLine[line] = at, append(byLine[line], at)
		}
		own := &f.Functions[at]
		byStart[function.Start], own.Count = at, profile.Add(own.Count, function.Count)
		own.Instantiations = append(own.Instantiations, function.Instantiation)
	}
	slices.SortStableFunc(f.Functions, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })
}

// addFlatOutcomes numbers the mapped branches of each line as LCOV does, so that a tracefile of the same build adds to them.
func (f *File) addFlatOutcomes(outcomes []FlatOutcome) {
	type numbered struct {
		FlatOutcome
		place Place
	}
	var all []numbered
	var number uint32
	for branch := range Branches(f.Outcomes) {
		line := branch[0].Start.Line()
		if number++; len(all) == 0 || all[len(all)-1].Line != line {
			number = 0
		}
		for _, o := range branch {
			all = append(all, numbered{FlatOutcome{line, number, o.Side, o.Count}, o.Place})
		}
	}
	for _, o := range outcomes {
		all = append(all, numbered{o, wholeLine(o.Line)})
	}
	compareBranches := func(a, b *numbered) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(min(a.Side/FirstArc, 1), min(b.Side/FirstArc, 1)), cmp.Compare(a.Branch, b.Branch))
	}
	slices.SortFunc(all, func(a, b numbered) int {
		return cmp.Or(compareBranches(&a, &b), cmp.Compare(a.Side, b.Side), cmp.Compare(b.place.Start, a.place.Start))
	})
	f.Outcomes, number = f.Outcomes[:0], 0
	for i, o := range all {
		if i == 0 || compareBranches(&all[i-1], &o) != 0 {
			number++
		} else if last := &f.Outcomes[len(f.Outcomes)-1]; last.Side == o.Side {
			last.Count = profile.Add(last.Count, o.Count)
			continue
		}
		f.Outcomes = append(f.Outcomes, Outcome{o.place, number, o.Side, o.Count})
	}
}

func (f *File) addFlatDecisions(decisions []FlatDecision) {
	compare := func(a, b FlatDecision) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Number, b.Number), a.Terms-b.Terms)
	}
	for slices.SortFunc(decisions, compare); len(decisions) > 0; {
		first := decisions[0]
		d := Decision{Place: wholeLine(first.Line), Conditions: slices.Repeat([]Condition{{Place: wholeLine(first.Line), Pair: Pair{None, None}}}, first.Terms), Masking: true}
		for ; len(decisions) > 0 && compare(decisions[0], first) == 0; decisions = decisions[1:] {
			for term := range d.Conditions {
				for value, mask := range decisions[0].Seen {
					d.Conditions[term].Decided[value] = d.Conditions[term].Decided[value] || mask>>term&1 != 0
				}
			}
		}
		f.Decisions = append(f.Decisions, d)
	}
	slices.SortStableFunc(f.Decisions, func(a, b Decision) int { return cmp.Compare(a.Start.Line(), b.Start.Line()) })
}

package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// Flat is coverage without regions, as gcov and LCOV have it. Its lines are in order.
// Entries for one place add up. A program that is given one keeps it, and only reads it.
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
	mapped := p.sources
	comparePath := func(s sourceFile, path string) int { return cmp.Compare(s.path, path) }
	for path, flat := range byPath {
		if _, found := slices.BinarySearchFunc(mapped, path, comparePath); !found {
			p.sources = append(p.sources, sourceFile{path: path, flat: flat})
		}
	}
	p.sortSources()
}

// wholeLine is the place of something of which only the line is known.
func wholeLine(line uint32) Place { return Place{Span: Span{Start: At(line, 0), End: At(line, 0)}} }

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
		return slices.ContainsFunc(all, func(flat Flat) bool { return flat.ranLineOf(s) })
	})
	f.addFlatFunctions(sum.Functions)
	f.addFlatOutcomes(sum.Outcomes)
	f.addFlatDecisions(sum.Decisions)
}

// ranLineOf reports whether a line that the span touches has run.
func (flat *Flat) ranLineOf(s Span) bool {
	at, _ := searchLines(flat.Lines, s.Start.Line())
	for ; at < len(flat.Lines) && flat.Lines[at].Number <= s.End.Line(); at++ {
		if flat.Lines[at].Count > 0 {
			return true
		}
	}
	return false
}

// appendAdapted gives the arcs of a tracefile their meaning, on lines that have mapped branches.
func (f *File) appendAdapted(outcomes []FlatOutcome, flat *Flat) []FlatOutcome {
	compareLine := func(o Outcome, line uint32) int { return cmp.Compare(o.Start.Line(), line) }
	for _, o := range flat.Outcomes {
		_, isMapped := slices.BinarySearchFunc(f.Outcomes, o.Line, compareLine)
		if flat.FromTracefile && isMapped && o.Side.Number() < 2 {
			o.Side = Side(o.Side.Number())
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

// addFlatFunctions joins those of one start, and joins one to a mapped function that has its name.
func (f *File) addFlatFunctions(functions []FlatFunction) {
	byName := map[uint64]int{}
	byStart := map[Position]int{}
	byLine := map[uint32][]int{}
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
			known = function.Rank <= len(byLine[line])
			if known {
				at = byLine[line][function.Rank-1]
			}
		} else if !known && function.Start.Column() != 0 {
			at, known = byStart[function.Start]
		}
		if !known {
			at = len(f.Functions)
			f.Functions = append(f.Functions, Function{Span: function.Span})
			byName[function.NameHash] = at
			byLine[line] = append(byLine[line], at)
		}
		byStart[function.Start] = at
		own := &f.Functions[at]
		own.Count = profile.Add(own.Count, function.Count)
		own.Instantiations = append(own.Instantiations, function.Instantiation)
	}
	slices.SortStableFunc(f.Functions, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })
}

// numberedOutcome is a mapped or a flat outcome, in the form in which the two are compared.
type numberedOutcome struct {
	FlatOutcome
	place Place
}

// compareBranches orders by line, with true and false sides before arcs, and then by number.
func compareBranches(a, b *numberedOutcome) int {
	return cmp.Or(
		cmp.Compare(a.Line, b.Line),
		falseFirst(a.Side >= FirstArc, b.Side >= FirstArc),
		cmp.Compare(a.Branch, b.Branch),
	)
}

// numberByLine numbers the mapped branches of each line as LCOV does,
// so that a tracefile of the same build adds to them.
func numberByLine(outcomes []Outcome) []numberedOutcome {
	var all []numberedOutcome
	var number uint32
	for branch := range Branches(outcomes) {
		line := branch[0].Start.Line()
		number++
		if len(all) == 0 || all[len(all)-1].Line != line {
			number = 0
		}
		for _, o := range branch {
			flat := FlatOutcome{Line: line, Branch: number, Side: o.Side, Count: o.Count}
			all = append(all, numberedOutcome{FlatOutcome: flat, place: o.Place})
		}
	}
	return all
}

// addFlatOutcomes adds up the outcomes that have the same line, number and side.
func (f *File) addFlatOutcomes(outcomes []FlatOutcome) {
	all := numberByLine(f.Outcomes)
	for _, o := range outcomes {
		all = append(all, numberedOutcome{FlatOutcome: o, place: wholeLine(o.Line)})
	}
	slices.SortFunc(all, func(a, b numberedOutcome) int {
		return cmp.Or(compareBranches(&a, &b), cmp.Compare(a.Side, b.Side), cmp.Compare(b.place.Start, a.place.Start))
	})
	f.Outcomes = f.Outcomes[:0]
	var number uint32
	for i, o := range all {
		if i == 0 || compareBranches(&all[i-1], &o) != 0 {
			number++
		} else if last := &f.Outcomes[len(f.Outcomes)-1]; last.Side == o.Side {
			last.Count = profile.Add(last.Count, o.Count)
			continue
		}
		f.Outcomes = append(f.Outcomes, Outcome{Place: o.place, Branch: number, Side: o.Side, Count: o.Count})
	}
}

// addFlatDecisions joins the decisions that have the same line, number and size.
func (f *File) addFlatDecisions(decisions []FlatDecision) {
	compare := func(a, b FlatDecision) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Number, b.Number), a.Terms-b.Terms)
	}
	slices.SortFunc(decisions, compare)
	for len(decisions) > 0 {
		sum := decisions[0]
		for ; len(decisions) > 0 && compare(decisions[0], sum) == 0; decisions = decisions[1:] {
			sum.Seen[False] |= decisions[0].Seen[False]
			sum.Seen[True] |= decisions[0].Seen[True]
		}
		f.Decisions = append(f.Decisions, sum.asDecision())
	}
	slices.SortStableFunc(f.Decisions, func(a, b Decision) int { return cmp.Compare(a.Start.Line(), b.Start.Line()) })
}

func (d FlatDecision) asDecision() Decision {
	place := wholeLine(d.Line)
	conditions := make([]Condition, d.Terms)
	for term := range conditions {
		conditions[term] = Condition{Place: place, Pair: Pair{None, None}}
		for value, mask := range d.Seen {
			conditions[term].Decided[value] = mask>>term&1 != 0
		}
	}
	return Decision{Place: place, Conditions: conditions, Masking: true}
}

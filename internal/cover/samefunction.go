package cover

import (
	"cmp"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// FlatFunction is an instantiation that gcov or LCOV lists. Its columns are 0 if only lines are known,
// and its End is 0 if not even that is.
type FlatFunction struct {
	Span
	Instantiation
	// Family tells apart functions with the same Start; see FamilyOf. It is 0 if the column alone does that.
	Family uint64
}

// listedFunction is a function as some inputs list it. Other inputs may list it at another start:
// clang has the opening brace, GCC has the name, and LCOV has no column.
type listedFunction struct {
	Function
	family uint64
	// lastLine is the last line on which another input may have its start.
	lastLine uint32
	// inputs has the flats that list it, by their indexes in order. The mappings are None.
	inputs []int
	// crowded is set if an input lists another function on its line.
	crowded bool
	// spellings is filled on first use, since demangling is slow and most files need none.
	spellings *spellings
	// joined is the one that it has become a part of, or nil.
	joined *listedFunction
}

// likeness is the evidence that two listed functions, whose lines overlap, are one. The best is lowest.
type likeness uint8

const (
	sameName likeness = iota
	// sameStem is for other instantiations of a template, and for lambdas, which each compiler names its own way.
	sameStem
	// aloneOnLine is for the functions that one macro defines under several names.
	aloneOnLine
	unlike
)

// sumFunctions returns the mapped functions with those of the flats, each once and in source order.
//
// Two are the same if the later starts on a line of the earlier and they have some likeness, unless one input lists both.
// The best likeness goes first, and then the nearest start. It may change mapped.
func sumFunctions(mapped []Function, all []Flat, names *symtab.Table) []Function {
	listed := listFunctions(mapped, all)
	if len(all) > 1 || len(mapped) > 0 {
		for _, pair := range likelyPairs(listed, names) {
			pair.earlier.whole().join(pair.later.whole())
		}
	}
	sums := mapped[:0]
	for _, l := range listed {
		if l.joined == nil {
			sums = append(sums, l.Function)
		}
	}
	slices.SortStableFunc(sums, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })
	return sums
}

// listFunctions adds up the flat functions of one start and family. The order of its result does not
// depend on that of the flats.
func listFunctions(mapped []Function, all []Flat) []*listedFunction {
	type key struct {
		start  Position
		family uint64
	}
	var listed []*listedFunction
	for _, function := range mapped {
		listed = append(listed, &listedFunction{Function: function, lastLine: function.Start.Line(), inputs: []int{None}})
	}
	markCrowded(listed)
	byKey := map[key]*listedFunction{}
	for input := range all {
		flat := &all[input]
		starts := flat.startLines()
		var own []*listedFunction
		for _, function := range flat.Functions {
			k := key{start: function.Start, family: function.Family}
			l := byKey[k]
			if l == nil {
				l = &listedFunction{Function: Function{Span: function.Span}, family: function.Family}
				byKey[k] = l
				listed = append(listed, l)
			}
			if len(l.inputs) == 0 || l.inputs[len(l.inputs)-1] != input {
				l.inputs = append(l.inputs, input)
				own = append(own, l)
			}
			l.End = max(l.End, function.Start, function.End)
			l.lastLine = max(l.lastLine, flat.lastLineOf(function, starts))
			l.Count = profile.Add(l.Count, function.Count)
			l.Instantiations = append(l.Instantiations, function.Instantiation)
		}
		markCrowded(own)
	}
	for _, l := range listed[len(mapped):] {
		slices.SortFunc(l.Instantiations, func(a, b Instantiation) int {
			return cmp.Or(cmp.Compare(a.NameHash, b.NameHash), cmp.Compare(a.Count, b.Count))
		})
	}
	slices.SortStableFunc(listed, compareListed)
	return listed
}

func compareListed(a, b *listedFunction) int {
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.family, b.family))
}

// markCrowded sorts the functions of one input, and marks those that share their first line.
func markCrowded(own []*listedFunction) {
	slices.SortFunc(own, compareListed)
	for i := 1; i < len(own); i++ {
		if own[i-1].Start.Line() == own[i].Start.Line() {
			own[i-1].crowded = true
			own[i].crowded = true
		}
	}
}

// startLines returns the lines on which functions start, in order.
func (flat *Flat) startLines() []uint32 {
	starts := make([]uint32, len(flat.Functions))
	for i, function := range flat.Functions {
		starts[i] = function.Start.Line()
	}
	slices.Sort(starts)
	return starts
}

// lastLineOf returns the last line on which a function's body may open. Without an end, the function
// is taken to reach the last line with code before the next function.
func (flat *Flat) lastLineOf(function FlatFunction, starts []uint32) uint32 {
	first := function.Start.Line()
	if flat.StartsAtBodies {
		return first
	}
	if function.End != 0 {
		return max(first, function.End.Line())
	}
	next := uint32(math.MaxUint32)
	if at, _ := slices.BinarySearch(starts, first+1); at < len(starts) {
		next = starts[at]
	}
	if at, _ := searchLines(flat.Lines, next); at > 0 {
		return max(first, flat.Lines[at-1].Number)
	}
	return first
}

// functionPair is two listed functions that may be one.
type functionPair struct {
	earlier, later *listedFunction
	likeness       likeness
}

func (p functionPair) distance() uint32 { return p.later.Start.Line() - p.earlier.Start.Line() }

// likelyPairs returns the pairs that have some likeness, the most likely first.
func likelyPairs(listed []*listedFunction, names *symtab.Table) []functionPair {
	var pairs []functionPair
	for i, earlier := range listed {
		for _, later := range listed[i+1:] {
			if later.Start.Line() > earlier.lastLine {
				break
			}
			if earlier.sharesInput(later) {
				continue
			}
			if likeness := earlier.likenessTo(later, names); likeness != unlike {
				pairs = append(pairs, functionPair{earlier: earlier, later: later, likeness: likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b functionPair) int {
		return cmp.Or(cmp.Compare(a.likeness, b.likeness), cmp.Compare(a.distance(), b.distance()))
	})
	return pairs
}

func (l *listedFunction) likenessTo(other *listedFunction, names *symtab.Table) likeness {
	own := l.spelled(names)
	others := other.spelled(names)
	switch {
	case intersect(own.names, others.names):
		return sameName
	case l.hasGcovColumn() && other.hasGcovColumn():
		// The instantiations of one function would have had the same start.
		return unlike
	case intersect(own.stems, others.stems):
		return sameStem
	case l.Start.Line() == other.Start.Line() && !l.crowded && !other.crowded:
		return aloneOnLine
	}
	return unlike
}

func (l *listedFunction) spelled(names *symtab.Table) *spellings {
	if l.spellings == nil {
		l.spellings = l.spell(names)
	}
	return l.spellings
}

func (l *listedFunction) isMapped() bool { return l.inputs[0] == None }

func (l *listedFunction) hasGcovColumn() bool { return l.family == 0 && !l.isMapped() }

func (l *listedFunction) sharesInput(other *listedFunction) bool {
	return intersect(l.inputs, other.inputs)
}

// intersect reports whether two sorted lists have a value in common.
func intersect[T cmp.Ordered](a, b []T) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return slices.ContainsFunc(a, func(value T) bool {
		_, found := slices.BinarySearch(b, value)
		return found
	})
}

// whole returns the function that l has become a part of, or l itself.
func (l *listedFunction) whole() *listedFunction {
	for l.joined != nil {
		l = l.joined
	}
	return l
}

// join makes one function of two, unless an input lists both. It keeps the span of a mapped one,
// or else the later start, which is the one that a mapping would have.
func (l *listedFunction) join(other *listedFunction) {
	if l.sharesInput(other) {
		return
	}
	if other.isMapped() || (!l.isMapped() && other.Start > l.Start) {
		l, other = other, l
	}
	other.joined = l
	l.Count = profile.Add(l.Count, other.Count)
	l.Instantiations = slices.Concat(l.Instantiations, other.Instantiations)
	l.inputs = append(l.inputs, other.inputs...)
	slices.Sort(l.inputs)
}

package gcov

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// Flat converts a source for the reports, and adds its functions to names.
// Negative counts become 0, and the name hashes of the functions that have them are returned.
func (s *Source) Flat(names *symtab.Table) (flat cover.Flat, negative []uint64) {
	symbols := make([]string, len(s.Functions))
	for i, f := range s.Functions {
		symbols[i] = f.Name
	}
	flat.Functions = slices.Grow(flat.Functions, len(s.Functions))
	for i, nameHash := range names.AddNames(symbols) {
		f := s.Functions[i]
		flat.Functions = append(flat.Functions, f.flat(nameHash))
		if slices.ContainsFunc(f.Blocks, func(b Block) bool { return b.Count < 0 }) {
			negative = append(negative, nameHash)
		}
	}
	flat.Lines = make([]cover.Line, 0, len(s.Lines))
	branches := branchSummer{index: map[setKey]int{}}
	for _, line := range s.Lines {
		flat.Lines = append(flat.Lines, cover.Line{
			Number:         line.Number,
			NeedsException: line.needsException,
			Count:          clamp(line.Count),
		})
		flat.Branches = branches.appendSets(flat.Branches, &line)
		addDecisions(&flat, line)
	}
	return flat, negative
}

func (f *Function) start() cover.Position { return cover.At(f.Line, f.Column) }

func (f *Function) flat(nameHash uint64) cover.FlatFunction {
	flat := cover.FlatFunction{
		Span:          cover.Span{Start: f.start()},
		Instantiation: cover.Instantiation{NameHash: nameHash, Count: clamp(f.Blocks[entryBlock].Count)},
	}
	// clang and old releases of GCC record only the first line.
	if f.EndLine != 0 {
		flat.End = cover.At(max(f.Line, f.EndLine), f.EndColumn+1)
	}
	if f.Column == 0 {
		flat.Family = cover.FamilyOf(f.Name)
	}
	return flat
}

// addDecisions numbers the decisions of a line so that the first of one instantiation is the first of another,
// and those of another function come after them.
func addDecisions(flat *cover.Flat, line Line) {
	type identity struct {
		owner        cover.Position
		terms, index int
	}
	var earlier []identity
	var own []int // the sizes of the decisions that this instantiation has had
	for i, end := range line.Ends {
		if i > 0 && line.Ends[i-1].Function != end.Function {
			own = own[:0]
		}
		for _, d := range end.Function.Decisions {
			if d.Block != end.Block {
				continue
			}
			id := identity{owner: end.Function.start(), terms: d.Terms, index: countEqual(own, d.Terms)}
			own = append(own, d.Terms)
			if !slices.Contains(earlier, id) {
				earlier = append(earlier, id)
			}
			name := cover.FlatDecision{Line: line.Number, Origin: cover.FromGcov, Terms: uint32(d.Terms)}
			for _, other := range earlier[:slices.Index(earlier, id)] {
				if other.terms == d.Terms {
					name.Twin++
				}
			}
			for term := range name.Terms {
				decided := [2]bool{cover.False: d.False>>term&1 != 0, cover.True: d.True>>term&1 != 0}
				flat.Conditions = append(flat.Conditions, cover.FlatCondition{FlatDecision: name, Term: term, Decided: decided})
			}
		}
	}
}

func countEqual(values []int, wanted int) (count int) {
	for _, value := range values {
		if value == wanted {
			count++
		}
	}
	return count
}

func clamp(count int64) uint64 { return uint64(max(count, 0)) }

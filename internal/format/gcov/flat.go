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
	for i, nameHash := range names.AddNames(symbols) {
		f := s.Functions[i]
		flat.Functions = append(flat.Functions, cover.FlatFunction{
			Span:          f.span(),
			Instantiation: cover.Instantiation{NameHash: nameHash, Count: clamp(f.Blocks[entryBlock].Count)},
		})
		if slices.ContainsFunc(f.Blocks, func(b Block) bool { return b.Count < 0 }) {
			negative = append(negative, nameHash)
		}
	}
	for _, line := range s.Lines {
		flat.Lines = append(flat.Lines, cover.Line{Number: line.Number, Count: clamp(line.Count)})
		addBranches(&flat, line)
		addDecisions(&flat, line)
	}
	return flat, negative
}

func (f *Function) span() cover.Span {
	return cover.Span{Start: cover.At(f.Line, f.Column), End: cover.At(max(f.Line, f.EndLine), f.EndColumn+1)}
}

// addBranches numbers the branches of a line anew for each function, so that
// the first branch of one instantiation is the same place as the first of another.
func addBranches(flat *cover.Flat, line Line) {
	var number uint32
	for i, end := range line.Ends {
		if i > 0 && line.Ends[i-1].Function != end.Function {
			number = 0
		}
		arcs := end.Function.Branches(end.Block)
		if arcs == nil {
			continue
		}
		for side, arc := range arcs {
			flat.Outcomes = append(flat.Outcomes, cover.FlatOutcome{
				Line:   line.Number,
				Branch: number,
				Side:   cover.FirstArc + cover.Side(side),
				Count:  clamp(arc.Count),
			})
		}
		number++
	}
}

// addDecisions numbers the decisions of a line as addBranches does its branches.
func addDecisions(flat *cover.Flat, line Line) {
	var number uint32
	for i, end := range line.Ends {
		if i > 0 && line.Ends[i-1].Function != end.Function {
			number = 0
		}
		for _, d := range end.Function.Decisions {
			if d.Block != end.Block {
				continue
			}
			flat.Decisions = append(flat.Decisions, cover.FlatDecision{
				Line:   line.Number,
				Number: number,
				Terms:  d.Terms,
				Seen:   [2]uint64{cover.False: d.False, cover.True: d.True},
			})
			number++
		}
	}
}

func clamp(count int64) uint64 { return uint64(max(count, 0)) }

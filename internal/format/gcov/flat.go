package gcov

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// Flat converts a source for the reports. Negative counts become 0, and the functions that have them are returned.
func (s *Source) Flat(names *symtab.Table) (flat cover.Flat, negative []uint64) {
	symbols := make([]string, len(s.Functions))
	for i, f := range s.Functions {
		symbols[i] = f.Name
	}
	for i, nameHash := range names.AddNames(symbols) {
		f := s.Functions[i]
		span := cover.Span{Start: cover.At(f.Line, f.Column), End: cover.At(max(f.Line, f.EndLine), f.EndColumn+1)}
		flat.Functions = append(flat.Functions, cover.FlatFunction{Span: span, Instantiation: cover.Instantiation{NameHash: nameHash, Count: clamp(f.Blocks[0].Count)}})
		if slices.ContainsFunc(f.Blocks, func(b Block) bool { return b.Count < 0 }) {
			negative = append(negative, nameHash)
		}
	}
	for _, line := range s.Lines {
		flat.Lines = append(flat.Lines, cover.Line{Number: line.Number, Count: clamp(line.Count)})
		// The first branch that a function has on a line is the same place as that of another instantiation, and so on.
		var branch, decision uint32
		for i, end := range line.Ends {
			if i > 0 && line.Ends[i-1].Function != end.Function {
				branch, decision = 0, 0
			}
			if arcs := end.Function.Branches(end.Block); arcs != nil {
				for side, arc := range arcs {
					flat.Outcomes = append(flat.Outcomes, cover.FlatOutcome{Line: line.Number, Branch: branch, Side: cover.FirstArc + cover.Side(side), Count: clamp(arc.Count)})
				}
				branch++
			}
			for _, d := range end.Function.Decisions {
				if d.Block == end.Block {
					flat.Decisions = append(flat.Decisions, cover.FlatDecision{Line: line.Number, Number: decision, Terms: d.Terms, Seen: [2]uint64{cover.False: d.False, cover.True: d.True}})
					decision++
				}
			}
		}
	}
	return flat, negative
}

func clamp(count int64) uint64 { return uint64(max(count, 0)) }

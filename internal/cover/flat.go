package cover

import (
	"cmp"
	"slices"
)

// Flat is coverage without regions, as one gcov unit or one LCOV record has it. Its lines are in order.
// A program that is given one keeps it, and only reads it.
//
// The flats of a file and its mappings add up by what each says of itself, never by the order in which
// they come. samefunction.go and samebranch.go have the rules.
type Flat struct {
	Lines      []Line
	Functions  []FlatFunction
	Branches   []BranchSet
	Conditions []FlatCondition
	// StartsAtBodies is set if functions are known to start where a mapping has them, and not at their names.
	StartsAtBodies bool
}

// Origin says who numbered the sides of a branch or the conditions of a decision. Compilers do not mean
// the same by a number: GCC's arc 0 may be clang's false side. So only those of one origin add up.
type Origin uint8

// The origins.
const (
	// FromMapping is LLVM's source-based coverage, read directly or from one of profcov's tracefiles.
	FromMapping Origin = iota
	// FromGcov is gcov's flow graphs as profcov numbers them.
	FromGcov
	// FromLLVMCov is llvm-cov's tracefiles, which have the branches in macros in an order of their own.
	FromLLVMCov
	// FromElsewhere is a tracefile that does not say what it was made from.
	FromElsewhere
)

// IsLLVM reports the origins whose branches have a true and a false side.
func (o Origin) IsLLVM() bool { return o == FromMapping || o == FromLLVMCov }

// AddFlat gives files coverage from other sources than mappings. It must come before any view.
// Functions are matched by their names, so p.Names must be resolved by then.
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

// addFlat adds flats to what the mappings have put into f.
func (f *File) addFlat(p *Program, all []Flat) {
	for i := range all {
		f.Lines = append(f.Lines, all[i].Lines...)
	}
	f.Lines = sumLines(f.Lines)
	// Columns that never ran say nothing once another source has run their line.
	f.Uncovered = slices.DeleteFunc(f.Uncovered, func(s Span) bool {
		return slices.ContainsFunc(all, func(flat Flat) bool { return flat.ranLineOf(s) })
	})
	f.Functions = sumFunctions(f.Functions, all, p.Names)
	f.Outcomes = sumOutcomes(f.Outcomes, all)
	f.Decisions = sumDecisions(f.Decisions, all)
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

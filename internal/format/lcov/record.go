package lcov

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// builder gathers the lines of one record.
type builder struct {
	Record
	functions []function
	declared  map[string]bool
	// calls has the count of each name. It waits for the end of the record, since FNDA may come before FN.
	calls map[string]uint64
	// spans has the lines of each FNL, by its index.
	spans map[uint32]cover.Span
	// namedArcs numbers the ways of a branch that are named by an expression, in the order of their appearance.
	namedArcs map[branchID]map[string]uint32
}

type branchID struct{ line, block uint32 }

// function is what an FN or FNA line declares.
type function struct {
	cover.Span
	name string
	// family is equal for the instantiations of one function.
	family string
}

func newBuilder(path string) *builder {
	return &builder{
		Record:    Record{Path: path, Flat: cover.Flat{FromTracefile: true}},
		declared:  map[string]bool{},
		calls:     map[string]uint64{},
		spans:     map[uint32]cover.Span{},
		namedArcs: map[branchID]map[string]uint32{},
	}
}

// add takes a line of the record, cut at its colon, and reports whether it is valid.
func (b *builder) add(key, value string) bool {
	f := &fields{rest: value}
	switch key {
	case "DA":
		number := f.number()
		count := f.count(f.text())
		if number > 0 {
			b.Lines = append(b.Lines, cover.Line{Number: number, Count: count})
		}
	case "FN":
		span := f.span()
		b.declare(span, f.rest, "")
	case "FNDA":
		count := f.count(f.text())
		b.calls[f.rest] = profile.Add(b.calls[f.rest], count)
	case "FNL":
		index := f.number()
		b.spans[index] = f.span()
	case "FNA":
		index := f.number()
		count := f.count(f.text())
		span, known := b.spans[index]
		f.require(known)
		b.declare(span, f.rest, fmt.Sprint(index))
		b.calls[f.rest] = profile.Add(b.calls[f.rest], count)
	case "BRDA":
		b.addBranch(f)
	case "MCDC":
		b.addCondition(f)
	case "FNF", "FNH", "BRF", "BRH", "LF", "LH", "MCF", "MCH", "MRF", "MRH", "VER":
		// Totals are counted anew, and the version of the source is not used.
	default:
		return false
	}
	return !f.bad
}

// declare adds a function, unless the record has one of that name.
func (b *builder) declare(span cover.Span, name, family string) {
	if !b.declared[name] {
		b.declared[name] = true
		b.functions = append(b.functions, function{Span: span, name: name, family: family})
	}
}

// addBranch takes a BRDA. Its third field may be an expression with commas, so the count is found from the end.
func (b *builder) addBranch(f *fields) {
	line := f.number()
	blockText := f.text()
	if strings.Contains(blockText, "U") {
		return // Marked as unreachable, which lcov leaves out too.
	}
	// GCC 4 calls some blocks 4294967295.
	block, err := strconv.ParseUint(strings.TrimLeft(blockText, "ef"), 10, 32)
	comma := strings.LastIndexByte(f.rest, ',')
	f.require(err == nil && comma >= 0)
	if f.bad {
		return
	}
	arc := b.arcNumber(branchID{line: line, block: uint32(block)}, f.rest[:comma])
	b.Outcomes = append(b.Outcomes, cover.FlatOutcome{
		Line:   line,
		Branch: uint32(block),
		Side:   cover.FirstArc + cover.Side(arc),
		Count:  f.count(f.rest[comma+1:]),
	})
}

// arcNumber returns the number of a way out of a branch, given as a number or as an expression.
func (b *builder) arcNumber(branch branchID, text string) uint32 {
	if number, err := strconv.ParseUint(text, 10, 31); err == nil {
		return uint32(number)
	}
	numbers := b.namedArcs[branch]
	if numbers == nil {
		numbers = map[string]uint32{}
		b.namedArcs[branch] = numbers
	}
	if _, known := numbers[text]; !known {
		numbers[text] = uint32(len(numbers))
	}
	return numbers[text]
}

// addCondition takes an MCDC, which speaks of one sense of one term. It becomes a decision with at most one bit.
func (b *builder) addCondition(f *fields) {
	const maxTerms = 64 // the bits of a mask
	line := f.number()
	termsText := f.text()
	if strings.HasPrefix(termsText, "U") {
		return
	}
	terms := f.parse(termsText)
	sense := slices.Index([]string{cover.False: "f", cover.True: "t"}, f.text())
	count := f.count(f.text())
	term := f.number()
	f.require(sense >= 0 && term < terms && terms <= maxTerms)
	if f.bad {
		return
	}
	decision := cover.FlatDecision{Line: line, Terms: int(terms)}
	if count > 0 {
		decision.Seen[sense] = 1 << term
	}
	b.Decisions = append(b.Decisions, decision)
}

// finish puts the record in order and adds its functions. The builder is spent afterwards.
func (b *builder) finish(names *symtab.Table) Record {
	slices.SortStableFunc(b.Lines, func(a, b cover.Line) int { return cmp.Compare(a.Number, b.Number) })
	b.restartArcs()
	slices.SortStableFunc(b.functions, func(a, b function) int { return cmp.Compare(a.Start, b.Start) })
	for rest := b.functions; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start == rest[0].Start {
			n++
		}
		b.addFunctions(rest[:n], names)
		rest = rest[n:]
	}
	return b.Record
}

// restartArcs undoes llvm-cov's numbering, in which the second branch of a line has the sides 2 and 3.
// It leaves a record alone unless all its branches are numbered that way.
func (b *builder) restartArcs() {
	for _, outcome := range b.Outcomes {
		if outcome.Side.Number()/2 != outcome.Branch {
			return
		}
	}
	for i := range b.Outcomes {
		b.Outcomes[i].Side -= 2 * cover.Side(b.Outcomes[i].Branch)
	}
}

// addFunctions takes the functions that start on one line, and gives those of one family the same rank.
// Other tools list each instantiation, under its symbol and in any order.
func (b *builder) addFunctions(functions []function, names *symtab.Table) {
	for i := range functions {
		if f := &functions[i]; len(functions) > 1 && f.family == "" {
			f.family = symtab.Family(f.name)
		}
	}
	slices.SortStableFunc(functions, func(a, b function) int { return cmp.Compare(a.family, b.family) })
	rank := 0
	for i, f := range functions {
		if i == 0 || f.family == "" || f.family != functions[i-1].family {
			rank++
		}
		// A demangled name is written with semicolons, since a comma would end its field.
		name := f.name
		if strings.ContainsAny(name, "(<") {
			name = strings.ReplaceAll(name, ";", ",")
		}
		b.Functions = append(b.Functions, cover.FlatFunction{
			Span:          f.Span,
			Rank:          rank,
			Instantiation: cover.Instantiation{NameHash: names.AddNames([]string{name})[0], Count: b.calls[f.name]},
		})
	}
}

package lcov

import (
	"cmp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// builder gathers the lines of one record.
type builder struct {
	Record
	functions functionList
	branches  branchList
	// conditionsSeen counts how often each sense of each term has come, for decisions without their Twin.
	conditionsSeen map[cover.FlatCondition]uint32

	// origin is what the name of the record's test says.
	origin cover.Origin
	// layout has the kinds of line in their order, a run of one kind as one. It stops growing at maxLayout.
	layout []string
}

const maxLayout = 12

func newBuilder(path, test string) *builder {
	return &builder{
		Record:         Record{Path: path},
		functions:      newFunctionList(),
		branches:       newBranchList(),
		conditionsSeen: map[cover.FlatCondition]uint32{},
		origin:         originOfTest(test),
	}
}

// add takes a line of the record, cut at its colon, and reports whether it is valid.
func (b *builder) add(key, value string) bool {
	if n := len(b.layout); n == 0 || (n < maxLayout && b.layout[n-1] != key) {
		b.layout = append(b.layout, key)
	}
	f := &fields{rest: value}
	switch key {
	case "DA":
		number := f.number()
		count := f.count(f.text())
		if number > 0 {
			b.Lines = append(b.Lines, cover.Line{Number: number, Count: count})
		}
	case "FN", "FNDA", "FNL", "FNA", "FNF":
		b.functions.add(key, f)
	case "BRDA":
		b.branches.addCounted(f)
	case "BA":
		b.branches.addTaken(f)
	case "MCDC":
		b.addCondition(f)
	case "FNH", "BRF", "BRH", "LF", "LH", "MCF", "MCH", "MRF", "MRH", "VER":
		// Totals are counted anew, and the version of the source is not used.
	default:
		return false
	}
	return !f.bad
}

// addCondition takes an MCDC, which speaks of one sense of one term.
// The format cannot number decisions, so a term that comes again belongs to the next of its size.
func (b *builder) addCondition(f *fields) {
	line := f.number()
	termsText := f.text()
	if strings.HasPrefix(termsText, "U") {
		return
	}
	terms := f.parse(termsText)
	sense := slices.Index([]string{cover.False: "f", cover.True: "t"}, f.text())
	count := f.count(f.text())
	term := f.number()
	f.require(sense >= 0 && term < terms)
	if f.bad {
		return
	}
	condition := cover.FlatCondition{FlatDecision: cover.FlatDecision{Line: line, Terms: terms}, Term: term}
	condition.Decided[sense] = true
	twin := b.conditionsSeen[condition]
	b.conditionsSeen[condition]++
	condition.Origin, condition.Twin = splitTwin(twin, f.rest, b.origin)
	condition.Decided[sense] = count > 0
	b.Conditions = append(b.Conditions, condition)
}

// finish puts the record in order and adds its functions. The builder is spent afterwards.
func (b *builder) finish(names *symtab.Table) Record {
	slices.SortStableFunc(b.Lines, func(a, b cover.Line) int { return cmp.Compare(a.Number, b.Number) })
	fromLLVMCov := b.isFromLLVMCov()
	if fromLLVMCov {
		b.origin = cover.FromLLVMCov
		b.zeroWrapped()
	}
	b.StartsAtBodies = b.origin.IsLLVM()
	b.Branches = b.branches.finish(b.origin)
	b.Functions = b.functions.finish(names, fromLLVMCov)
	return b.Record
}

// isFromLLVMCov recognises llvm-cov, which does not name itself. It alone has the lines after the totals
// of functions, and all the branches between the lines and their totals.
func (b *builder) isFromLLVMCov() bool {
	layout := strings.TrimPrefix(strings.Join(b.layout, " "), "FN FNDA ")
	return slices.Contains([]string{"FNF FNH DA BRDA BRF BRH LF LH", "FNF FNH DA BRF BRH LF LH"}, layout) &&
		b.branches.hasPairs()
}

// zeroWrapped takes for 0 the counts that llvm-cov found to be negative, and printed without their sign.
func (b *builder) zeroWrapped() {
	const leastWrapped = 1<<64 - 1<<48
	for i := range b.Lines {
		if b.Lines[i].Count >= leastWrapped {
			b.Lines[i].Count = 0
		}
	}
	for i := range b.branches.sides {
		if b.branches.sides[i].count >= leastWrapped {
			b.branches.sides[i].count = 0
		}
	}
}

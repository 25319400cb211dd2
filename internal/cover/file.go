package cover

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// File is the coverage of one source file, which every output is made from. Each list is in source order,
// but for Regions, which most formats only count. A File belongs to the Viewer that made it. Until the
// next view, its user may change it, as Exclude and SortRegions do.
type File struct {
	Path      string
	Lines     []Line
	Functions []Function
	Regions   []CodeRegion
	Outcomes  []Outcome
	Decisions []Decision
	// Uncovered is the text that never ran, to the column.
	Uncovered []Span
}

// Function is a function in the source, however often it was compiled.
type Function struct {
	Span
	// Count is how often it was called, in all its instantiations.
	Count          uint64
	Instantiations []Instantiation
	// Compiled is empty if the function is known only from gcov or LCOV.
	Compiled []*Compiled
}

// Place is where a region, branch or decision is shown.
type Place struct {
	// Span is the thing itself or, if InMacro is set, the use of the macro that holds it.
	Span
	InMacro bool
	// Expansion tells apart the macros within one use, where one macro uses others. It is a hash.
	Expansion uint32
}

// CodeRegion is a stretch of code with one count.
type CodeRegion struct {
	Place
	Count uint64
}

// SortRegions puts f.Regions in source order and returns it.
// The use of a macro comes before the regions within it, and of those the highest count comes first.
func (f *File) SortRegions() []CodeRegion {
	slices.SortFunc(f.Regions, func(a, b CodeRegion) int {
		if a.Span != b.Span {
			return a.Span.Compare(b.Span)
		}
		return cmp.Or(falseFirst(a.InMacro, b.InMacro), cmp.Compare(b.Count, a.Count))
	})
	return f.Regions
}

// falseFirst orders two Boolean values.
func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Side says which way a branch went.
type Side uint32

// The sides of a condition. gcov knows only the arcs that leave a block, which are numbered from FirstArc.
const (
	SideTrue Side = iota
	SideFalse
	FirstArc
)

// Number counts the sides of one branch from 0.
func (s Side) Number() uint32 {
	if s >= FirstArc {
		s -= FirstArc
	}
	return uint32(s)
}

func (s Side) String() string {
	if s >= FirstArc {
		return fmt.Sprint("arc ", s.Number())
	}
	return [...]string{"true", "false"}[s]
}

// Outcome is one side of a branch. A side that the compiler folded away has none.
type Outcome struct {
	Place
	// Branch is the same for the outcomes of one branch, which are adjacent.
	Branch uint32
	Side   Side
	Count  uint64
	// SwitchLine is the line on which a switch opens, if this is a side of one of its cases. Otherwise it is 0.
	SwitchLine uint32
	// Set is equal for the branches of a line and Origin that came as one BranchSet. It is 0 for mapped ones.
	// For FromElsewhere, it is the number that the tracefile gave the block.
	Set       uint32
	Origin    Origin
	Exception ExceptionRole
	// MacroFile and MacroText say where the branch is written, if it is InMacro.
	// The file indexes the paths that definitions refer to.
	MacroFile uint32
	MacroText Span
}

// ListedLine returns the line that has the outcome in formats without columns. For a case, that is the line of
// its switch, as in gcov: the false side of a case that never ran would make its own line look as if it had.
func (o *Outcome) ListedLine() uint32 { return cmp.Or(o.SwitchLine, o.Start.Line()) }

// Branches returns the outcomes, one branch at a time.
func Branches(outcomes []Outcome) iter.Seq[[]Outcome] {
	return func(yield func([]Outcome) bool) {
		for rest := outcomes; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Branch == rest[0].Branch {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// TallyOf counts the sides that were taken.
func TallyOf(outcomes []Outcome) Tally {
	return tally(outcomes, func(o *Outcome) uint64 { return o.Count })
}

// Decision is the MC/DC result of a Boolean expression.
type Decision struct {
	Place
	Conditions []Condition
	// Vectors are those that ran, with values in the order of Conditions.
	Vectors []Vector
	// Masking is set for the decisions of GCC and of tracefiles, which have no vectors.
	Masking bool
	Origin  Origin
	// Unusable is set if its mapping is malformed. Only the number of its conditions is known, and none is covered.
	Unusable bool
	// Unsure is set if the source may negate a group of its conditions, so that some results may be inverted.
	Unsure bool
	// compiled is the first form of the decision. It is empty if that is not known.
	compiled compiledDecision
}

// Tally counts the conditions that can be covered.
func (d *Decision) Tally() (t Tally) {
	for i := range d.Conditions {
		if c := &d.Conditions[i]; !c.Constant {
			t.Count(c.Covered())
		}
	}
	return t
}

// Condition is a leaf of a decision.
type Condition struct {
	Place
	// Constant is set if the compiler folded it, so that it cannot be covered and does not count.
	Constant bool
	// Impossible marks the values that it can never have. False and True index it.
	Impossible [2]bool
	// Pair indexes the decision's Vectors.
	Pair Pair
	// Next is as in ConditionShape, but indexes the decision's Conditions.
	Next [2]int32
	// Decided says, under masking, whether it has decided the result by being false and by being true.
	Decided [2]bool
	// Negated is set if it is in a group under "!", so that where it settles the decision, true gives false.
	Negated bool
	// Claim is what its text says, if another condition speaks of the same thing.
	Claim Claim
	// region indexes the Regions of the decision's compiled form.
	region int32
}

// Covered reports a condition that was shown to change the result by itself.
func (c *Condition) Covered() bool {
	if c.Constant {
		return false
	}
	return c.Pair.Found() || (c.Decided[False] && c.Decided[True])
}

// CountOf returns the count of a line, and whether the line has code.
func (f *File) CountOf(line uint32) (count uint64, hasCode bool) {
	at, hasCode := searchLines(f.Lines, line)
	if !hasCode {
		return 0, false
	}
	return f.Lines[at].Count, true
}

package covmap

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
)

// encodedCondition is a node of some decision's graph. Only its place in the source says which.
type encodedCondition struct {
	id   int32
	next [2]int32
}

// linkDecisions gives each condition to its decision, and numbers the paths of each decision.
// One that cannot be completed gets a Fault, and takes nothing else with it.
func (d *decoder) linkDecisions() error {
	shape := &d.shape
	if len(shape.Decisions) == 0 {
		return nil
	}
	// A compiler may leave conditions out, but the counts must not make a small mapping take much memory.
	allowed := len(d.conditions) + maxAbsentConditions
	for i, count := range d.conditionCounts {
		if count == 0 || count > allowed {
			return errors.New("its MC/DC decisions need more conditions than it has")
		}
		allowed -= count
		shape.Decisions[i].Conditions = slices.Repeat([]cover.ConditionShape{{Region: cover.None}}, count)
	}
	attachConditions(shape, d.conditions)
	attachStrays(shape, d.conditions)
	for i := range shape.Decisions {
		decision := &shape.Decisions[i]
		if decision.Fault == nil {
			decision.Fault = finishGraph(decision)
		}
		if decision.Fault != nil {
			decision.Paths = 0
		}
	}
	settleNumbering(shape.Decisions)
	return nil
}

// maxAbsentConditions is how many more conditions the decisions of a function may declare than it has.
const maxAbsentConditions = 64

// settleNumbering recognises the mappings of LLVM 18, which have the same version as later ones.
// From LLVM 19 on, a decision's index is where its bits end. In 18 it is where they start, so the first is 0.
func settleNumbering(decisions []cover.DecisionShape) {
	startsAtIndex := func(d cover.DecisionShape) bool { return d.BitmapIndex < max(d.Paths, 1) }
	if !slices.ContainsFunc(decisions, startsAtIndex) {
		return
	}
	for i := range decisions {
		decisions[i].Numbering = profile.ByConditionMask
	}
}

// finishGraph checks that a decision has all its conditions, and numbers its paths.
func finishGraph(decision *cover.DecisionShape) error {
	for id, c := range decision.Conditions {
		if c.Region == cover.None {
			return fmt.Errorf("condition %d is missing", id+1)
		}
		for _, next := range c.Next {
			if next < cover.None || int(next) >= len(decision.Conditions) {
				return fmt.Errorf("condition %d leads to one that does not exist", id+1)
			}
		}
	}
	return decision.NumberPaths()
}

// maxDecisionDepth limits decisions within decisions. A condition that is further from its own is missing there.
const maxDecisionDepth = 256

// decisionNesting tracks which decision is around each decision and each part.
type decisionNesting struct {
	shape *cover.Shape
	// Both have an index into shape.Decisions, or cover.None.
	aroundDecision, aroundPart []int32
}

// attachConditions gives each condition that has a width to the innermost decision around it that still lacks
// its ID. It goes through the parts, each after the one that expands it.
func attachConditions(shape *cover.Shape, conditions []encodedCondition) {
	nesting := decisionNesting{
		shape:          shape,
		aroundDecision: make([]int32, len(shape.Decisions)),
		aroundPart:     slices.Repeat([]int32{cover.None}, len(shape.Parts)),
	}
	for root := range shape.Parts {
		if shape.Parts[root].Parent != cover.None {
			continue
		}
		for part := int32(root); part != cover.None; part = shape.Parts[part].Next {
			nesting.walk(part, conditions)
		}
	}
}

// walk attaches the conditions of one part, and notes the decision around each of its macros.
func (n *decisionNesting) walk(part int32, conditions []encodedCondition) {
	regions := n.shape.In(part)
	firstRegion := int32(n.shape.Parts[part].First)
	// latest is the decision that was opened last, among the regions before ahead.
	latest := n.aroundPart[part]
	ahead := 0
	for i := range regions {
		r := &regions[i]
		// A decision may be listed after regions that start where it does.
		for ; ahead < len(regions) && regions[ahead].Start <= r.Start; ahead++ {
			if opening := &regions[ahead]; opening.Kind == cover.MCDCDecision {
				n.aroundDecision[opening.Target] = n.around(latest, opening)
				latest = int32(opening.Target)
			}
		}
		switch r.Kind {
		case cover.Expansion:
			n.aroundPart[r.Target] = n.around(latest, r)
		case cover.MCDCCondition:
			if !isStray(r) {
				n.attach(n.around(latest, r), firstRegion+int32(i), conditions[r.Target])
			}
		}
	}
}

// around returns the innermost decision, from the given one outwards, that holds r.
// A decision in another part does, since it holds the macro that r is in.
func (n *decisionNesting) around(decision int32, r *cover.Region) int32 {
	for depth := 0; decision != cover.None && depth < maxDecisionDepth; depth++ {
		own := &n.shape.Unpacked[n.shape.Decisions[decision].Region]
		if own.Part != r.Part || own.Span.Contains(r.Span) {
			break
		}
		decision = n.aroundDecision[decision]
	}
	return decision
}

// attach gives a condition to the first decision, from the given one outwards, that lacks its ID.
func (n *decisionNesting) attach(decision, region int32, c encodedCondition) {
	for depth := 0; decision != cover.None && depth < maxDecisionDepth; depth++ {
		if d := &n.shape.Decisions[decision]; lacks(d, c.id) {
			d.Conditions[c.id] = cover.ConditionShape{Region: region, Next: c.next}
			return
		}
		decision = n.aroundDecision[decision]
	}
}

// lacks reports whether a decision has a condition with an ID, and has not yet been given it.
func lacks(decision *cover.DecisionShape, id int32) bool {
	return id >= 0 && int(id) < len(decision.Conditions) && decision.Conditions[id].Region == cover.None
}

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

// linkDecisions gives each condition to the innermost decision around it that still lacks its ID.
func (d *decoder) linkDecisions() error {
	shape := d.shape
	if len(shape.Decisions) == 0 {
		return nil
	}
	left := len(d.conditions)
	for i, count := range d.conditionCounts {
		if left -= count; count == 0 || left < 0 {
			return errors.New("its MC/DC decisions need more conditions than it has")
		}
		shape.Decisions[i].Conditions = slices.Repeat([]cover.ConditionShape{{Region: cover.None}}, count)
	}
	n := nesting{shape, make([]int32, len(shape.Decisions)), slices.Repeat([]int32{cover.None}, len(shape.Parts))}
	for root := range shape.Parts {
		if shape.Parts[root].Parent != cover.None {
			continue
		}
		for part := int32(root); part != cover.None; part = shape.Parts[part].Next {
			n.walk(part, d.conditions)
		}
	}
	for i := range shape.Decisions {
		decision := &shape.Decisions[i]
		if err := checkGraph(decision); err != nil {
			at := shape.Regions[decision.Region].Start
			return fmt.Errorf("the MC/DC decision at %d:%d is unusable: %w", at.Line(), at.Column(), err)
		}
	}
	settleNumbering(shape.Decisions)
	return nil
}

// settleNumbering recognises the mappings of LLVM 18, which have the same version as later ones.
// From LLVM 19 on, a decision's index is where its bits end. In 18 it is where they start, so the first is 0.
func settleNumbering(decisions []cover.DecisionShape) {
	startsAtIndex := func(d cover.DecisionShape) bool { return d.BitmapIndex < d.Paths }
	if !slices.ContainsFunc(decisions, startsAtIndex) {
		return
	}
	for i := range decisions {
		decisions[i].Numbering = profile.ByConditionMask
	}
}

func checkGraph(decision *cover.DecisionShape) error {
	for id, c := range decision.Conditions {
		if c.Region == cover.None {
			return fmt.Errorf("condition %d is missing", id+1)
		}
		if min(c.Next[0], c.Next[1]) < cover.None || int(max(c.Next[0], c.Next[1])) >= len(decision.Conditions) {
			return fmt.Errorf("condition %d leads to one that does not exist", id+1)
		}
	}
	return decision.NumberPaths()
}

// maxDecisionDepth limits decisions within decisions. A condition that is further from its own is missing there.
const maxDecisionDepth = 256

// nesting tracks which decision is around each decision and each part.
type nesting struct {
	shape                      *cover.Shape
	aroundDecision, aroundPart []int32
}

func (n *nesting) walk(part int32, conditions []encodedCondition) {
	regions, first := n.shape.In(part), int32(n.shape.Parts[part].First)
	latest, ahead := n.aroundPart[part], 0
	for i := range regions {
		r := &regions[i]
		// A decision may be listed after regions that start where it does.
		for ; ahead < len(regions) && regions[ahead].Start <= r.Start; ahead++ {
			if opening := &regions[ahead]; opening.Kind == cover.MCDCDecision {
				n.aroundDecision[opening.Target], latest = n.around(latest, opening), int32(opening.Target)
			}
		}
		switch r.Kind {
		case cover.Expansion:
			n.aroundPart[r.Target] = n.around(latest, r)
		case cover.MCDCCondition:
			n.attach(n.around(latest, r), first+int32(i), conditions[r.Target])
		}
	}
}

// around returns the innermost decision, from the given one outwards, that holds r.
func (n *nesting) around(decision int32, r *cover.Region) int32 {
	for depth := 0; decision != cover.None && depth < maxDecisionDepth; decision, depth = n.aroundDecision[decision], depth+1 {
		if own := &n.shape.Regions[n.shape.Decisions[decision].Region]; own.Part != r.Part || own.Span.Contains(r.Span) {
			break
		}
	}
	return decision
}

func (n *nesting) attach(decision, region int32, c encodedCondition) {
	for depth := 0; decision != cover.None && depth < maxDecisionDepth; decision, depth = n.aroundDecision[decision], depth+1 {
		if slots := n.shape.Decisions[decision].Conditions; c.id >= 0 && int(c.id) < len(slots) && slots[c.id].Region == cover.None {
			slots[c.id] = cover.ConditionShape{Region: region, Next: c.next}
			return
		}
	}
}

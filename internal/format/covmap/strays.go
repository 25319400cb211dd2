package covmap

import (
	"cmp"
	"errors"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// A stray is a condition that is a system macro, such as isnan(x). clang records it with no width, in the
// function's own text, where the outermost macro is used. Its decision may be deep in that
// macro, so nesting does not say which that is. Order does: a stray never comes before the place where its
// decision is shown, and the strays at one position are listed in the order of their decisions' bits.

// errAmbiguous is the fault of decisions that may have each other's conditions.
var errAmbiguous = errors.New("its conditions cannot be told from those of another decision")

func isStray(r *cover.Region) bool { return r.Kind == cover.MCDCCondition && r.Start == r.End }

// stray is such a condition, with its index in Shape.Regions and the position at which it is shown.
type stray struct {
	encodedCondition
	region int32
	at     cover.Position
}

// attachStrays gives each stray to the first decision before it that still lacks its ID.
// Where that choice is in doubt, the decisions concerned get a Fault.
func attachStrays(shape *cover.Shape, conditions []encodedCondition) {
	strays := straysOf(shape, conditions)
	if len(strays) == 0 {
		return
	}
	ahead := incompleteDecisions(shape)
	// open has the incomplete decisions that start before the stray, in the order of their bits.
	// contested has those that were not alone in lacking an ID.
	var open, contested []*cover.DecisionShape
	allFit := true
	for i, s := range strays {
		for len(ahead) > 0 && shownAt(shape, ahead[0].Region) <= s.at && len(open) < maxDecisionDepth {
			open = append(open, ahead[0])
			ahead = ahead[1:]
		}
		slices.SortStableFunc(open, func(a, b *cover.DecisionShape) int {
			return cmp.Compare(a.BitmapIndex, b.BitmapIndex)
		})
		takers := slices.DeleteFunc(slices.Clone(open), func(d *cover.DecisionShape) bool { return !lacks(d, s.id) })
		if len(takers) == 0 {
			allFit = false
			continue
		}
		if len(takers) > 1 {
			contested = append(contested, takers[:2]...)
			if orderMatters(s, strays[i+1:], len(takers)-1) {
				markAmbiguous(takers)
			}
		}
		s.giveTo(takers[0], shape)
		if !isIncomplete(takers[0]) {
			open = slices.DeleteFunc(open, func(d *cover.DecisionShape) bool { return d == takers[0] })
		}
	}
	// If a condition is absent, an earlier decision may have taken that of a later one.
	if !allFit || len(open) > 0 {
		markAmbiguous(contested)
	}
}

func (s stray) giveTo(decision *cover.DecisionShape, shape *cover.Shape) {
	decision.Conditions[s.id] = cover.ConditionShape{Region: s.region, Next: s.next}
	own := &shape.Unpacked[decision.Region]
	condition := &shape.Unpacked[s.region]
	if own.Part != condition.Part || !own.Contains(condition.Span) {
		decision.Scattered = true
	}
}

// orderMatters reports whether one of the next few strays with the ID of s is written elsewhere and leads
// elsewhere. Only at one position is the order of strays known to be that of their decisions.
func orderMatters(s stray, later []stray, rivals int) bool {
	for _, other := range later[:min(len(later), maxDecisionDepth)] {
		if other.id != s.id || rivals == 0 {
			continue
		}
		if other.at != s.at && other.next != s.next {
			return true
		}
		rivals--
	}
	return false
}

func markAmbiguous(decisions []*cover.DecisionShape) {
	for _, d := range decisions {
		d.Fault = errAmbiguous
	}
}

func shownAt(shape *cover.Shape, region int32) cover.Position {
	return shape.PlaceOf(&shape.Unpacked[region]).Start
}

// straysOf lists the strays in the order of the text.
func straysOf(shape *cover.Shape, conditions []encodedCondition) []stray {
	var strays []stray
	for i := range shape.Unpacked {
		if r := &shape.Unpacked[i]; isStray(r) {
			at := shape.PlaceOf(r).Start
			strays = append(strays, stray{encodedCondition: conditions[r.Target], region: int32(i), at: at})
		}
	}
	slices.SortStableFunc(strays, func(a, b stray) int { return cmp.Compare(a.at, b.at) })
	return strays
}

// incompleteDecisions lists the decisions that lack a condition, in the order of the text.
func incompleteDecisions(shape *cover.Shape) []*cover.DecisionShape {
	var decisions []*cover.DecisionShape
	for i := range shape.Decisions {
		if d := &shape.Decisions[i]; isIncomplete(d) {
			decisions = append(decisions, d)
		}
	}
	slices.SortStableFunc(decisions, func(a, b *cover.DecisionShape) int {
		return cmp.Compare(shownAt(shape, a.Region), shownAt(shape, b.Region))
	})
	return decisions
}

func isIncomplete(decision *cover.DecisionShape) bool {
	return slices.ContainsFunc(decision.Conditions, func(c cover.ConditionShape) bool { return c.Region == cover.None })
}

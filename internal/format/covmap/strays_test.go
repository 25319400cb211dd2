package covmap

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

// conditionAt is a condition on the line of the region before it.
func conditionAt(column, width, id, ifTrue, ifFalse uint64) []byte {
	return leb(kindHeader(cover.MCDCCondition), counter(1), counter(2), id, ifTrue, ifFalse, 0, column, 0, column+width)
}

// twoInOneMacro is a function that uses a macro at 2:3. That has S && x and then S || x, where S is a system
// macro. The strays are given.
func twoInOneMacro(strays ...[]byte) []byte {
	return slices.Concat(
		leb(0, uint64(2+len(strays))), body, leb(expansionTo(1), 1, 3, 0, 8), slices.Concat(strays...),
		leb(4),
		leb(kindHeader(cover.MCDCDecision), 3, 2, 20, 1, 0, 9), conditionAt(8, 1, 2, 0, 0),
		leb(kindHeader(cover.MCDCDecision), 6, 2, 1, 1, 0, 9), conditionAt(8, 1, 2, 0, 0),
	)
}

func TestStraysGoToTheirDecisionsInOrder(t *testing.T) {
	shape, err := new(decoder).decode(twoInOneMacro(conditionAt(3, 0, 1, 2, 0), conditionAt(3, 0, 1, 0, 2)), 2)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][2]int32{{cover.None, 1}, {1, cover.None}} {
		d := shape.Decisions[i]
		if d.Fault != nil || !d.Scattered || d.Conditions[0].Next != want {
			t.Errorf("decision %d: got %+v", i, d)
		}
	}
}

func TestAStrayOfEitherDecisionCompletesNeither(t *testing.T) {
	shape, err := new(decoder).decode(twoInOneMacro(conditionAt(3, 0, 1, 0, 2)), 2)
	if err != nil {
		t.Fatal(err)
	}
	if shape.Decisions[0].Fault == nil || shape.Decisions[1].Fault == nil {
		t.Errorf("got %+v", shape.Decisions)
	}
}

// totalsOf returns the totals of a function whose counters are all 1, and whose bits are all set.
func totalsOf(t *testing.T, shape *cover.Shape) cover.Totals {
	definitions := []cover.Definition{{Shape: shape, Files: []uint32{0}}}
	run := cover.Run{Counts: slices.Repeat([]uint64{1}, shape.Counters)}
	run.AddBitmap([]byte{0xff})
	program, _ := cover.NewProgram(t.Context(), []string{"a.c"}, definitions, []cover.Instance{{Run: &run}})
	return new(cover.Viewer).View(program, 0).Totals()
}

func TestAnIncompleteDecisionAloneIsNotCovered(t *testing.T) {
	shape, err := new(decoder).decode(andDecision(3, 1), 1)
	if err != nil {
		t.Fatal(err)
	}
	got := totalsOf(t, shape)
	if got[cover.MCDC] != (cover.Tally{Total: 2}) || got[cover.Lines] != (cover.Tally{Covered: 9, Total: 9}) {
		t.Errorf("got %+v", got)
	}
}

func TestAMalformedFunctionStaysInTheTotals(t *testing.T) {
	var d decoder
	backwards := leb(counter(0), 1, 5, 0, 2)
	if _, err := d.decode(slices.Concat(leb(0, 2), body, backwards), 1); err == nil {
		t.Fatal("the mapping was accepted")
	}
	got := totalsOf(t, d.salvage())
	if got[cover.Functions] != (cover.Tally{Total: 1}) || got[cover.Lines] != (cover.Tally{Total: 9}) {
		t.Errorf("got %+v", got)
	}
}

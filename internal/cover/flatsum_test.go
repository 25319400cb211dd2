package cover

import "testing"

func TestFlatSumJoinsOnlyFlatsOfOneLayout(t *testing.T) {
	shard := Flat{
		Lines:    []Line{{Number: 1, Count: 2}},
		Branches: []BranchSet{{Line: 1, Outcomes: []FlatOutcome{{Count: 5}}}},
	}
	var sum FlatSum
	for range 3 {
		sum.Add(shard)
	}
	sum.Add(Flat{Lines: []Line{{Number: 2, Count: 1}}})
	if len(sum.Flats) != 2 || sum.Flats[0].Lines[0].Count != 6 || sum.Flats[0].Branches[0].Outcomes[0].Count != 15 {
		t.Errorf("the sum is %+v", sum.Flats)
	}
	if shard.Lines[0].Count != 2 || shard.Branches[0].Outcomes[0].Count != 5 {
		t.Errorf("the shard has become %+v", shard)
	}
}

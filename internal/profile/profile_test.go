package profile

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

const name, hash = 7, 1

func oneFunction(counts ...uint64) *Profile {
	p := new(Profile)
	p.Append(name, hash, counts, Extra{})
	return p
}

func allCounts(p *Profile) (all [][]uint64) {
	for i := range p.Records {
		all = append(all, p.Counts(&p.Records[i]))
	}
	return all
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestMergerWeighsItsInputsAndLeavesThemAlone(t *testing.T) {
	first := oneFunction(1, 2)
	var merger Merger
	merger.Add(first, 1)
	merger.Add(oneFunction(10, 0), 3)
	expect(t, [][]uint64{{31, 2}}, allCounts(merger.Result()))
	expect(t, [][]uint64{{1, 2}}, allCounts(first))
	expect(t, 0, len(merger.Conflicts))
}

func TestMergerReportsRecordsThatDoNotAddUp(t *testing.T) {
	const hotMarker = MaxCount + 2
	for _, test := range []struct {
		name           string
		firstShapeWins bool
		second         []uint64
		want           [][]uint64
		conflict       ConflictKind
	}{
		{name: "both shapes are kept", second: []uint64{5}, want: [][]uint64{{1, 2}, {5}}, conflict: CountersDiffer},
		{
			name: "the first shape wins", firstShapeWins: true,
			second: []uint64{5}, want: [][]uint64{{1, 2}}, conflict: CountersDiffer,
		},
		{name: "a marker", second: []uint64{hotMarker, 9}, want: [][]uint64{{1, 2}}, conflict: CountersDiffer},
		{name: "overflow", second: []uint64{MaxCount, 1}, want: [][]uint64{{MaxCount, 3}}, conflict: Overflowed},
	} {
		t.Run(test.name, func(t *testing.T) {
			merger := Merger{FirstShapeWins: test.firstShapeWins}
			merger.AddAll([]*Profile{oneFunction(1, 2), oneFunction(test.second...)})
			expect(t, test.want, allCounts(merger.Result()))
			expect(t, []Conflict{{Kind: test.conflict, NameHash: name}}, merger.Conflicts)
		})
	}
}

func TestEqualCountsAreOnOneSideOfAThreshold(t *testing.T) {
	var summary Summary
	summary.Add([]uint64{60, 20, 0, 20})
	want := []Threshold{{Cutoff: 500_000, MinCount: 60, Blocks: 1}, {Cutoff: 700_000, MinCount: 20, Blocks: 3}}
	expect(t, want, summary.Thresholds([]uint64{700_000, 500_000}))
}

func TestOnlyFrequentTargetsArePromoted(t *testing.T) {
	var extra Extra
	neverReached := Site{}
	reached := Site{{Value: 11, Count: 70}, {Value: 12, Count: 27}, {Value: 13, Count: 3}}
	extra.Sites[CallTargets] = []Site{neverReached, reached}
	var p Profile
	p.Append(name, hash, []uint64{100}, extra)
	site := SiteID{Function: name, Hash: hash, Site: 1}
	expect(t, []Call{{SiteID: site, Total: 100, Targets: reached, Candidates: 2}}, p.Calls())
}

func TestValueDataIsReadBackOnlyIfWhole(t *testing.T) {
	var sites [ValueKinds][]Site
	sites[MemOpSizes] = []Site{{{Value: 8, Count: 3}}, {}}
	data := AppendSites(nil, &sites, ValueKinds)
	expect(t, sites, ReadSites(wire.New(data, wire.Little, diag.ProfileMalformed)))
	for size := range len(data) {
		c := wire.New(data[:size], wire.Little, diag.ProfileMalformed)
		ReadSites(c)
		if c.OK() {
			t.Errorf("%d of %d bytes were accepted", size, len(data))
		}
	}
}

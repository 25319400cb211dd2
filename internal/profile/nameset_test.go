package profile

import (
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// programsOfUnits returns profiles that share some runs of functions, as programs share object files.
func programsOfUnits(seed int) (profiles []*Profile) {
	random := testkit.Random(seed)
	units := make([][]uint64, 8)
	for i := range units {
		for range random.IntN(300) {
			units[i] = append(units[i], random.Uint64())
		}
	}
	for range 4 {
		p := new(Profile)
		for _, unit := range random.Perm(len(units))[:5] {
			for _, nameHash := range units[unit] {
				p.Append(nameHash, random.Uint64N(2), []uint64{random.Uint64N(4) / 3}, Extra{})
			}
		}
		profiles = append(profiles, p)
	}
	return profiles
}

func TestASparseSumHasEveryRecordOfTheNamesThatRan(t *testing.T) {
	type function struct{ NameHash, Hash uint64 }
	for seed := range 30 {
		profiles := programsOfUnits(seed)
		want := map[function]uint64{}
		ran := map[uint64]bool{}
		for _, p := range profiles {
			for _, record := range p.Records {
				want[function{record.NameHash, record.Hash}] += p.Counts(&record)[0]
				ran[record.NameHash] = ran[record.NameHash] || p.Ran(&record)
			}
		}
		for f := range want {
			if !ran[f.NameHash] {
				delete(want, f)
			}
		}

		var merger Merger
		merger.AddOnly(profiles, NamesThatRan(profiles))
		sum := merger.Result()
		got := map[function]uint64{}
		for _, record := range sum.Records {
			got[function{record.NameHash, record.Hash}] = sum.Counts(&record)[0]
		}
		expect(t, len(want), len(sum.Records))
		expect(t, want, got)
	}
}

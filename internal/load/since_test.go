package load

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
)

// oneFunction returns a profile of a single function, with one byte of MC/DC bits.
func oneFunction(hash uint64, bits byte, counts ...uint64) *profile.Profile {
	p := &profile.Profile{}
	p.Append(1, hash, counts, profile.Extra{Bitmap: []byte{bits}})
	return p
}

func TestSinceLeavesWhatIsNew(t *testing.T) {
	now := oneFunction(7, 0b111, 5, 2)
	d := newDifference([]Run{{Profile: now}})
	d.subtract(oneFunction(7, 0b001, 3, 2))
	got := d.runs[0]
	if !slices.Equal(got.Counters, []uint64{2, 0}) || got.Extras[0].Bitmap[0] != 0b110 {
		t.Errorf("counts %v, bits %b", got.Counters, got.Extras[0].Bitmap)
	}
	if said := d.explain(); len(said) != 1 || said[0].Severity != diag.Note {
		t.Errorf("want a note on MC/DC, got %v", said)
	}
	if now.Counters[0] != 5 || now.Extras[0].Bitmap[0] != 0b111 {
		t.Error("the run was changed")
	}
}

func TestSincePoolsAFunctionOfSeveralBinaries(t *testing.T) {
	d := newDifference([]Run{{Profile: oneFunction(7, 0, 2)}, {Profile: oneFunction(7, 0, 4)}})
	d.subtract(oneFunction(7, 0, 5))
	var got []uint64
	for _, run := range d.runs {
		got = append(got, run.Counters...)
	}
	if !slices.Equal(got, []uint64{0, 0, 1}) || len(d.explain()) > 0 {
		t.Errorf("counts %v, problems %v", got, d.explain())
	}
}

func TestSinceRefusesAnotherProcess(t *testing.T) {
	for name, earlier := range map[string]*profile.Profile{
		"a count went down": oneFunction(7, 0b01, 3, 3),
		"a bit was cleared": oneFunction(7, 0b11, 3, 2),
		"another build":     oneFunction(8, 0b01, 3, 2),
	} {
		d := newDifference([]Run{{Profile: oneFunction(7, 0b01, 5, 2)}})
		d.subtract(earlier)
		if !d.explain().Failed() {
			t.Errorf("%s: no error", name)
		}
	}
}

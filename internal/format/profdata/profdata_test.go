package profdata

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// randomProfile draws from few names and hashes, so that profiles overlap.
func randomProfile(seed int, names *symtab.Table) *profile.Profile {
	random := testkit.Random(seed)
	name := func() uint64 { return names.AddNames([]string{fmt.Sprintf("dir/a.c;f%d", random.IntN(20))})[0] }
	p := &profile.Profile{Kind: profile.IR}
	for range random.IntN(40) {
		counts := make([]uint64, 1+random.IntN(2))
		for i := range counts {
			counts[i] = min(random.Uint64()>>random.IntN(64), profile.MaxCount)
		}
		var extra profile.Extra
		if random.IntN(3) == 0 {
			extra.Bitmap = []byte{byte(random.Uint32())}
		}
		if random.IntN(3) == 0 {
			targets := profile.Site{{Value: name(), Count: 3}, {Value: name(), Count: 5}}
			extra.Sites[profile.CallTargets] = []profile.Site{targets, nil}
		}
		p.Append(name(), random.Uint64N(2), counts, extra)
	}
	return p
}

func merge(profiles ...*profile.Profile) *profile.Profile {
	var merger profile.Merger
	for _, p := range profiles {
		merger.Add(p, 1)
	}
	return merger.Result()
}

func asText(t *testing.T, p *profile.Profile, names *symtab.Table) string {
	var text bytes.Buffer
	names.Resolve(t.Context())
	if err := proftext.Write(&text, p, names); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestBothFormsRoundTrip(t *testing.T) {
	for seed := range 50 {
		names := symtab.NewTable()
		p := merge(randomProfile(seed, names))
		want := asText(t, p, names)
		fromText, problems := proftext.Read([]byte(want), names)
		if problems != nil || asText(t, fromText, names) != want {
			t.Fatalf("seed %d: text changed: %v", seed, problems)
		}
		for version := SincePathBitmaps; version <= NewestVersion; version++ {
			var data bytes.Buffer
			if err := Write(&data, p, names, version, memprof.Encoding{}); err != nil {
				t.Fatal(err)
			}
			back, problems := Read(data.Bytes(), names)
			if problems != nil {
				t.Fatal(problems)
			}
			if diff := cmp.Diff(want, asText(t, back, names)); diff != "" {
				t.Fatalf("seed %d, version %d:\n%s", seed, version, diff)
			}
		}
	}
}

func TestMergeIgnoresOrderAndGrouping(t *testing.T) {
	for seed := range 50 {
		names := symtab.NewTable()
		a, b, c := randomProfile(3*seed, names), randomProfile(3*seed+1, names), randomProfile(3*seed+2, names)
		inTurn := asText(t, merge(a, b, c), names)
		regrouped := asText(t, merge(b, merge(c, a)), names)
		if diff := cmp.Diff(inTurn, regrouped); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data := testkit.Read(t, "releases/llvm14/ir.profdata")
	for size := range len(data) {
		if p, problems := Read(data[:size], symtab.NewTable()); p != nil || len(problems) == 0 {
			t.Fatalf("%d of %d bytes were accepted", size, len(data))
		}
	}
}

package snapshot

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/profile"
)

// sample has a value other than zero in every field.
func sample() *Snapshot {
	warning := diag.Warnf(diag.FunctionStale, "stale").In("a.profraw").Lost().WithFunction(1<<63, "detail")
	decision := cover.FlatDecision{Line: 4, Origin: cover.FromGcov, Terms: 2, Twin: 1}
	flat := cover.Flat{
		StartsAtBodies: true,
		Lines:          []cover.Line{{Number: 3, Count: 9}, {Number: 300, NeedsException: true}},
		Functions: []cover.FlatFunction{{
			Span:          cover.Span{Start: cover.At(3, 1), End: cover.At(300, cover.EndOfLine)},
			Instantiation: cover.Instantiation{NameHash: 8, Count: 9},
			Family:        1 << 63,
		}},
		Branches: []cover.BranchSet{{Line: 4, Origin: cover.FromGcov, Twin: 1, Outcomes: []cover.FlatOutcome{
			{Branch: 1, Side: cover.FirstArc, Count: 2, Exception: cover.Throws},
		}}},
		Conditions: []cover.FlatCondition{{FlatDecision: decision, Term: 1, Decided: [2]bool{false, true}}},
	}
	text := Text{
		Digest: Digest{Sum: [16]byte{1}, Lines: []uint32{0, 7}},
		Cuts: []Cut{{Rule: "markers", Lines: []uint32{2, 5}, BranchLines: []uint32{9}, Items: []Item{
			{Kind: RegionItem, Span: cover.Span{Start: cover.At(3, 4), End: cover.At(4, cover.EndOfLine)}},
			{Kind: SideItem, Span: cover.Span{Start: cover.At(7, 2), End: cover.At(7, 9)}, InMacro: true, Side: 1},
		}}},
	}
	run := cover.Run{Counts: []uint64{profile.MaxCount, 0}}
	run.AddBitmap([]byte{5})
	run.AddDamaged([]uint64{profile.Unknown, 1})
	return &Snapshot{
		Header: Header{Shards: []string{"ab"}, Commits: []string{"c"}, Warnings: WarningsOf(diag.List{warning})},
		Code: Code{Roles: []Role{SpareOfBinary, Primary}, Portable: covmap.Portable{
			Paths:       []string{"./a.c", "/usr/include/b.h"},
			Shapes:      [][]byte{{1, 2, 3}},
			Definitions: []covmap.PortableDefinition{{Files: []uint32{1, 0}}},
			Functions:   []covmap.Function{{NameHash: 1, Hash: 2}, {NameHash: 3, Hash: 4}},
		}},
		Names:   []string{"", "main"},
		Runs:    []Run{{Function: 1, Run: run}},
		Flats:   []FileFlats{{Path: "./g.c", Flats: []cover.Flat{flat}, Names: map[uint64]string{8: "g"}, Negative: []uint64{8}}},
		Sources: []Source{{Path: "./a.c", Texts: []Text{text}}},
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	want := sample()
	data, err := want.Encode(false)
	check(err)
	r, err := Open(data)
	check(err)
	header, err := r.Header()
	check(err)
	code, err := r.Code()
	check(err)
	got := &Snapshot{Header: *header, Code: *code}
	got.Names, err = r.Names(len(code.Functions))()
	check(err)
	got.Runs, err = r.Runs(len(code.Functions))
	check(err)
	got.Flats, err = r.Flats()
	check(err)
	got.Sources, err = r.Sources()
	check(err)
	if diff := cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })); diff != "" {
		t.Error(diff)
	}
}

func TestALineThatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	s := sample()
	s.Flats[0].Flats[0].Lines = []cover.Line{{Number: cover.MaxLine + 1}}
	if _, err := s.Encode(true); err == nil || !strings.Contains(err.Error(), "./g.c has a line 4194305") {
		t.Errorf("got the error %v", err)
	}
}

func TestNewerVersionSaysToUpdate(t *testing.T) {
	_, err := Open([]byte(magic + "\x02\x00\x00\x00 and a layout that nobody knows yet"))
	if problem := diag.From(err, ""); problem.Code != diag.SnapshotNewer || !strings.Contains(problem.Fix, "update") {
		t.Errorf("got %+v", problem)
	}
}

package load_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/testkit"
)

const (
	whole = "truncated-profraw/whole.profraw"
	cut   = "truncated-profraw/cut-in-names.profraw"
)

// read loads files of testdata, each as often as it is given.
func read(t *testing.T, options load.Options, names ...string) (*load.Inputs, diag.List) {
	t.Helper()
	var entries []input.Entry
	for _, name := range names {
		entries = append(entries, input.Entry{Path: testkit.Path(name), Weight: 1, IsBinary: filepath.Ext(name) == ""})
	}
	set, problems := input.List(t.Context(), entries, nil)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return load.Read(t.Context(), set, options)
}

func TestRawProfilesOfOneBinaryAreAddedUnlessKeptSeparate(t *testing.T) {
	apart, _ := read(t, load.Options{Separate: true}, whole, whole)
	added, _ := read(t, load.Options{}, whole, whole)
	if len(apart.Runs.All) != 2 || len(added.Runs.All) != 1 {
		t.Fatalf("got %d runs apart and %d added, want 2 and 1", len(apart.Runs.All), len(added.Runs.All))
	}
	var want []uint64
	for _, count := range apart.Runs.All[0].Counters {
		want = append(want, 2*count)
	}
	if got := added.Runs.All[0].Counters; !slices.Equal(got, want) || slices.Max(got) == 0 {
		t.Errorf("the sum is %v, want %v", got, want)
	}
}

func TestMappingsAreReadOnlyOnRequest(t *testing.T) {
	const binary = "releases/llvm22/mcdc"
	without, _ := read(t, load.Options{}, binary)
	with, _ := read(t, load.Options{ResolveSource: srcpath.Resolve}, binary)
	if got := len(without.Builds.Catalog.Functions); got != 0 {
		t.Errorf("%d functions were read unasked", got)
	}
	if len(with.Builds.Catalog.Functions) == 0 {
		t.Error("no function was read")
	}
}

func TestACutProfileIsSalvagedUnlessTakenLiterally(t *testing.T) {
	intact, _ := read(t, load.Options{}, whole)
	salvaged, problems := read(t, load.Options{}, cut)
	if len(salvaged.Runs.All) != 1 || !problems.Has(diag.ProfileTruncated) {
		t.Fatalf("got %d runs and %v", len(salvaged.Runs.All), problems)
	}
	if got, want := salvaged.Runs.All[0].Counters, intact.Runs.All[0].Counters; !slices.Equal(got, want) {
		t.Errorf("salvaged %v, want %v", got, want)
	}

	literal, problems := read(t, load.Options{Literal: true}, cut)
	if len(literal.Runs.All) != 0 || !problems.Has(diag.ProfileTruncated) {
		t.Errorf("taken literally, it gives %d runs and %v", len(literal.Runs.All), problems)
	}
}

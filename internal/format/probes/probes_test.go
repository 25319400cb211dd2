package probes

import (
	"errors"
	"maps"
	"testing"

	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

func readFixture(t *testing.T, name string) (all []Probe, err error) {
	t.Helper()
	problems := object.Parse(testkit.Read(t, name), nil, func(file *object.File) { all, err = Read(file) })
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return all, err
}

func TestProbesDescribeTheFunctionsThatLLVMFinds(t *testing.T) {
	all, err := readFixture(t, "releases/llvm22/dbgcorr")
	if err != nil {
		t.Fatal(err)
	}
	want, problems := proftext.Read(testkit.Read(t, "releases/llvm22/dbgcorr.proftext"), symtab.NewTable())
	if problems != nil || len(all) != len(want.Records) {
		t.Fatalf("got %d probes; reading LLVM's profile gave %v", len(all), problems)
	}
	byName := map[uint64]Probe{}
	for _, probe := range all {
		byName[symtab.Hash(probe.Name)] = probe
	}
	for _, record := range want.Records {
		probe := byName[record.NameHash]
		if probe.Hash != record.Hash || probe.Counters != uint64(record.Len) || probe.File == "" {
			t.Errorf("got %+v for %+v", probe, record)
		}
	}
}

func TestABinaryWithoutDWARFIsAnError(t *testing.T) {
	if _, err := readFixture(t, "releases/llvm22/cov"); !errors.Is(err, object.ErrNoDebug) {
		t.Errorf("got %v", err)
	}
}

func TestClang23DescribesBitmaps(t *testing.T) {
	all, err := readFixture(t, "debug-bitmaps/a")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][2]uint64{}
	for _, probe := range all {
		got[probe.Name] = [2]uint64{probe.BitmapAt, probe.BitmapBytes}
	}
	if want := map[string][2]uint64{"f": {0, 1}, "a.c:g": {1, 1}, "main": {}}; !maps.Equal(got, want) {
		t.Errorf("offsets and sizes are %v, want %v", got, want)
	}
}

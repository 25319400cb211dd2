package gcov

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

func readNotes(t *testing.T, name string) *Unit {
	t.Helper()
	unit, err := ReadNotes(testkit.Read(t, "releases/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

func addData(t *testing.T, unit *Unit, name string) {
	t.Helper()
	if stale, err := unit.AddData(testkit.Read(t, "releases/"+name)); err != nil || stale != nil {
		t.Fatalf("stale functions %v, error %v", stale, err)
	}
}

func wantCode(t *testing.T, err error, want diag.Code) {
	t.Helper()
	if err == nil || diag.From(err, "").Code != want {
		t.Errorf("error %v, want %s", err, want)
	}
}

// a.lines is what each release's own gcov counted.
func TestLinesEqualThoseOfGcov(t *testing.T) {
	for _, release := range []string{"gcc9", "gcc11", "gcc12", "gcc14", "gcc16"} {
		unit := readNotes(t, release+"/a.gcno")
		addData(t, unit, release+"/a.gcda")
		var got []string
		for _, source := range unit.Sources() {
			for _, line := range source.Lines {
				got = append(got, fmt.Sprintf("DA:%d,%d", line.Number, line.Count))
			}
		}
		want := strings.Fields(string(testkit.Read(t, "releases/"+release+"/a.lines")))
		want = slices.DeleteFunc(want, func(line string) bool { return !strings.HasPrefix(line, "DA:") })
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-gcov +got):\n%s", release, diff)
		}
	}
}

func TestRunsAddUp(t *testing.T) {
	for runs := range 3 {
		unit := readNotes(t, "gcc12/a.gcno")
		for range runs {
			addData(t, unit, "gcc12/a.gcda")
		}
		unit.Sources()
		main := unit.Functions[slices.IndexFunc(unit.Functions, func(f *Function) bool { return f.Name == "main" })]
		if got := main.Blocks[entryBlock].Count; got != int64(runs) {
			t.Errorf("main was called %d times in %d runs", got, runs)
		}
	}
}

func TestDataOfAnotherCompilationIsRefused(t *testing.T) {
	_, err := readNotes(t, "gcc12/a.gcno").AddData(testkit.Read(t, "releases/gcc12/b.gcda"))
	wantCode(t, err, diag.GcovStale)
}

func TestFunctionWithAnotherChecksumIsNamed(t *testing.T) {
	unit := readNotes(t, "gcc12/a.gcno")
	changed := unit.Functions[0]
	changed.checksums[0]++
	stale, err := unit.AddData(testkit.Read(t, "releases/gcc12/a.gcda"))
	if err != nil || !slices.Equal(stale, []string{changed.Name}) {
		t.Errorf("stale functions %v and error %v, want only %s", stale, err, changed.Name)
	}
}

func TestFilesThatAreCutShortAreErrors(t *testing.T) {
	notes := testkit.Read(t, "releases/gcc12/a.gcno")
	_, err := ReadNotes(notes[:len(notes)-1])
	wantCode(t, err, diag.GcovMalformed)

	data := testkit.Read(t, "releases/gcc12/a.gcda")
	_, err = readNotes(t, "gcc12/a.gcno").AddData(data[:len(data)-5])
	wantCode(t, err, diag.GcovMalformed)
}

// oneLineLoop is "while (test) body;" on line 1. Its only counters are on the arcs from entry to test and test to body.
func oneLineLoop(calls, turns int64) *Unit {
	const exit, test, body, after = 1, 2, 3, 4
	return &Unit{
		Files: []string{"loop.c"},
		Functions: []*Function{{
			Name:   "loop",
			Blocks: make([]Block, 5),
			Exit:   exit,
			Arcs: []Arc{
				{From: entryBlock, To: test, Count: calls},
				{From: test, To: body, Count: turns},
				{From: test, To: after, flags: onTree},
				{From: body, To: test, flags: onTree},
				{From: after, To: exit, flags: onTree},
			},
			places: []place{{block: test, line: 1, belongs: true, ends: true}, {block: body, line: 1, belongs: true}},
		}},
	}
}

func TestLineCountsEntriesAndTurnsOfALoop(t *testing.T) {
	flat, negative := oneLineLoop(2, 10).Sources()[0].Flat(symtab.NewTable())
	if len(flat.Lines) != 1 || flat.Lines[0].Count != 12 || negative != nil {
		t.Errorf("lines %v and negative functions %v, want one line that ran 12 times", flat.Lines, negative)
	}
	if len(flat.Branches[0].Outcomes) != 2 || flat.Branches[0].Outcomes[0].Count != 10 || flat.Branches[0].Outcomes[1].Count != 2 {
		t.Errorf("branches %v, want 10 into the body and 2 past it", flat.Branches[0].Outcomes)
	}
}

func TestNegativeCountBecomesZeroAndIsReported(t *testing.T) {
	flat, negative := oneLineLoop(2, -1).Sources()[0].Flat(symtab.NewTable())
	if flat.Branches[0].Outcomes[0].Count != 0 || !slices.Equal(negative, []uint64{symtab.Hash("loop")}) {
		t.Errorf("branches %v, negative functions %v", flat.Branches[0].Outcomes, negative)
	}
}

func TestVersionOf(t *testing.T) {
	for stamp, want := range map[uint32]string{0x3430382a: "4.8", 0x4139332a: "9.3", 0x4232322a: "12.2"} {
		if got := versionOf(stamp).String(); got != want {
			t.Errorf("stamp %#x is version %s, want %s", stamp, got, want)
		}
	}
}

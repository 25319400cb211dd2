package lcov

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// readRecord reads one record of the given lines.
func readRecord(t *testing.T, lines ...string) Record {
	t.Helper()
	text := "SF:a.c\n" + strings.Join(lines, "\n") + "\nend_of_record\n"
	records, problem := Read([]byte(text), symtab.NewTable())
	if problem != nil || len(records) != 1 {
		t.Fatalf("%d records, and the problem %v", len(records), problem)
	}
	return records[0]
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestLinesAreSortedAndOddCountsAreRead(t *testing.T) {
	record := readRecord(t, "DA:4,1.5e+3", "DA:1,7,checksum", "DA:0,9", "DA:2,-3", "DA:3,18446744073709551615")
	wantEqual(t, record.Lines, []cover.Line{{Number: 1, Count: 7}, {Number: 2},
		{Number: 3, Count: profile.MaxCount}, {Number: 4, Count: 1500}})
}

func TestBothFormsOfFunctionAgree(t *testing.T) {
	want := []cover.FlatFunction{{
		Span:          cover.Span{Start: cover.At(3, 0), End: cover.At(9, 0)},
		Instantiation: cover.Instantiation{NameHash: symtab.Hash("walk"), Count: 5},
		Family:        symtab.Hash("walk"),
	}}
	wantEqual(t, readRecord(t, "FNDA:5,walk", "FN:3,9,walk").Functions, want)
	wantEqual(t, readRecord(t, "FNL:0,3,9", "FNA:0,5,walk").Functions, want)
}

// llvmCov puts functions and lines into llvm-cov's layout.
func llvmCov(total int, functions []string, lines ...string) []string {
	totals := []string{"FNDA:0,none", fmt.Sprint("FNF:", total), "FNH:0"}
	return slices.Concat(functions, totals, lines, []string{"BRF:0", "BRH:0", "LF:0", "LH:0"})
}

func TestFamiliesOnALine(t *testing.T) {
	macro := []string{"FN:1,add_int", "FN:1,add_long", "FN:1,add_char", "FN:2,get", "FN:2,set"}
	for name, test := range map[string]struct {
		lines []string
		want  int
	}{
		"template":    {lines: []string{"FN:1,_Z3maxIiET_S0_", "FN:1,_Z5otherv", "FN:1,_Z3maxIlET_S0_"}, want: 2},
		"static":      {lines: []string{"FN:1,a.c:one", "FN:1,b.c:one"}, want: 1},
		"overloads":   {lines: []string{"FN:1,_Z1fi", "FN:1,_Z1fl"}, want: 2},
		"constructor": {lines: []string{"FN:1,_ZN1AC1Ev", "FN:1,_ZN1AC2Ev"}, want: 1},
		"aliases":     {lines: []string{"FNL:0,1", "FNA:0,0,a", "FNA:0,0,b"}, want: 1},
		"no total":    {lines: macro, want: 5},
		"macro":       {lines: llvmCov(3, macro, "DA:1,1"), want: 3},
	} {
		families := map[uint64]bool{}
		for _, f := range readRecord(t, test.lines...).Functions {
			families[f.Family] = true
		}
		if len(families) != test.want {
			t.Errorf("%s: %d functions, want %d", name, len(families), test.want)
		}
	}
}

func TestLLVMCovIsKnownByItsLayout(t *testing.T) {
	lines := llvmCov(1, []string{"FN:1,f"}, "DA:1,18446744073709551614", "BRDA:1,0,0,4", "BRDA:1,0,1,18446744073709551615")
	record := readRecord(t, lines...)
	wantEqual(t, record.Lines, []cover.Line{{Number: 1}})
	sides := []cover.FlatOutcome{{Side: cover.SideTrue, Count: 4}, {Side: cover.SideFalse}}
	wantEqual(t, record.Branches, []cover.BranchSet{{Line: 1, Origin: cover.FromLLVMCov, Outcomes: sides}})
}

func TestOldBranchRecordsAreTakenOrNot(t *testing.T) {
	sides := []cover.FlatOutcome{{Side: cover.FirstArc, Count: 1}, {Side: cover.FirstArc + 1}, {Side: cover.FirstArc + 2}}
	want := []cover.BranchSet{{Line: 2, Origin: cover.FromElsewhere, Outcomes: sides}}
	wantEqual(t, readRecord(t, "BA:2,2", "BA:2,1", "BA:2,0").Branches, want)
}

func TestBranchesOfEachToolAreNumberedAlike(t *testing.T) {
	for tool, lines := range map[string][]string{
		"gcov":        {"BRDA:1,0,0,5", "BRDA:1,0,1,-", "BRDA:1,1,0,7", "BRDA:1,1,1,8"},
		"llvm-cov":    {"BRDA:1,0,0,5", "BRDA:1,0,1,0", "BRDA:1,1,2,7", "BRDA:1,1,3,8"},
		"expressions": {"BRDA:1,0,f(a,b),5", "BRDA:1,0,!f(a,b),0", "BRDA:1,e1,c,7", "BRDA:1,e1,!c,8", "BRDA:1,U2,0,0"},
	} {
		t.Run(tool, func(t *testing.T) {
			var got []string
			for _, set := range readRecord(t, lines...).Branches {
				for _, o := range set.Outcomes {
					got = append(got, fmt.Sprintf("%d.%d=%d", set.Twin, o.Side.Number(), o.Count))
				}
			}
			wantEqual(t, got, []string{"0.0=5", "0.1=0", "1.0=7", "1.1=8"})
		})
	}
}

func TestConditionThatComesAgainIsOfTheNextDecision(t *testing.T) {
	first := cover.FlatDecision{Line: 4, Origin: cover.FromElsewhere, Terms: 2}
	second := first
	second.Twin = 1
	record := readRecord(t, "MCDC:4,2,t,3,1,b", "MCDC:4,2,f,0,1,b", "MCDC:4,2,t,0,1,b")
	wantEqual(t, record.Conditions, []cover.FlatCondition{
		{FlatDecision: first, Term: 1, Decided: [2]bool{cover.True: true}},
		{FlatDecision: first, Term: 1},
		{FlatDecision: second, Term: 1},
	})
}

func TestFilesSavedOnWindowsAndJoinedAreRead(t *testing.T) {
	const file = "\ufeffTN:\r\n\r\nSF:C:\\my app\\é.c\r\nDA:1,1\r\nend_of_record\r\n"
	records, problem := Read([]byte(file+file), symtab.NewTable())
	if !Sniff([]byte(file)) || problem != nil || len(records) != 2 {
		t.Fatalf("%d records, and the problem %v", len(records), problem)
	}
	wantEqual(t, records[1].Path, `C:\my app\é.c`)
}

func TestFaultKeepsTheRecordsBeforeIt(t *testing.T) {
	const start = "SF:a.c\nDA:1,1\nend_of_record\nSF:b.c\n"
	for rest, want := range map[string]string{
		"DA:1,1":           "ends within the record of b.c",
		"DA:1,many":        "line 5 is not valid",
		"DA:1,NaN":         "line 5 is not valid",
		"SF:c.c":           "line 5 is not valid",
		"FNA:0,1,unknown":  "line 5 is not valid",
		"BA:1,3":           "line 5 is not valid",
		"BRDA:1,0,1":       "line 5 is not valid",
		"MCDC:1,2,t,1,2,c": "line 5 is not valid",
	} {
		records, problem := Read([]byte(start+rest), symtab.NewTable())
		if len(records) != 1 || problem == nil {
			t.Fatalf("%s: %d records, and the problem %v", rest, len(records), problem)
		}
		if problem.Code != diag.TracefileMalformed || !problem.Lossy || !strings.Contains(problem.Message, want) {
			t.Errorf("%s: %+v, want a lossy problem with %q", rest, *problem, want)
		}
	}
}

package lcov

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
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
	wantEqual(t, record.Lines, []cover.Line{{Number: 1, Count: 7}, {Number: 2}, {Number: 3}, {Number: 4, Count: 1500}})
}

func TestBothFormsOfFunctionAgree(t *testing.T) {
	want := []cover.FlatFunction{{
		Span:          cover.Span{Start: cover.At(3, 0), End: cover.At(9, 0)},
		Instantiation: cover.Instantiation{NameHash: symtab.Hash("walk"), Count: 5},
		Rank:          1,
	}}
	wantEqual(t, readRecord(t, "FNDA:5,walk", "FN:3,9,walk").Functions, want)
	wantEqual(t, readRecord(t, "FNL:0,3,9", "FNA:0,5,walk").Functions, want)
}

func TestInstantiationsShareARank(t *testing.T) {
	const ofInt, ofLong, other = "_Z3maxIiET_S0_", "_Z3maxIlET_S0_", "_Z5otherv"
	ranks := map[uint64]int{}
	for _, f := range readRecord(t, "FN:1,"+ofInt, "FN:1,"+other, "FN:1,"+ofLong).Functions {
		ranks[f.NameHash] = f.Rank
	}
	wantEqual(t, ranks, map[uint64]int{symtab.Hash(ofInt): 1, symtab.Hash(ofLong): 1, symtab.Hash(other): 2})
}

func TestBranchesOfEachToolAreNumberedAlike(t *testing.T) {
	for tool, lines := range map[string][]string{
		"gcov":        {"BRDA:1,0,0,5", "BRDA:1,0,1,-", "BRDA:1,1,0,7", "BRDA:1,1,1,8"},
		"llvm-cov":    {"BRDA:1,0,0,5", "BRDA:1,0,1,0", "BRDA:1,1,2,7", "BRDA:1,1,3,8"},
		"expressions": {"BRDA:1,0,f(a,b),5", "BRDA:1,0,!f(a,b),0", "BRDA:1,e1,c,7", "BRDA:1,e1,!c,8", "BRDA:1,U2,0,0"},
	} {
		t.Run(tool, func(t *testing.T) {
			var got []string
			for _, o := range readRecord(t, lines...).Outcomes {
				got = append(got, fmt.Sprintf("%d.%d=%d", o.Branch, o.Side-cover.FirstArc, o.Count))
			}
			wantEqual(t, got, []string{"0.0=5", "0.1=0", "1.0=7", "1.1=8"})
		})
	}
}

func TestConditionSetsTheBitOfItsTerm(t *testing.T) {
	wantEqual(t, readRecord(t, "MCDC:4,2,t,3,1,b", "MCDC:4,2,f,0,1,b").Decisions, []cover.FlatDecision{
		{Line: 4, Terms: 2, Seen: [2]uint64{cover.True: 0b10}},
		{Line: 4, Terms: 2},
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

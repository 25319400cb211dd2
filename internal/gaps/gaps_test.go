package gaps

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// fileOf gives a text the coverage that gcov would: a count for each line, where -1 stands for no code.
func fileOf(t *testing.T, name, text string, counts ...int) *render.File {
	path := filepath.Join(t.TempDir(), name)
	file := &render.File{File: &cover.File{Path: name}, Source: new(source.File)}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := file.Source.Read(path); err != nil {
		t.Fatal(err)
	}
	for i, count := range counts {
		if count >= 0 {
			file.Lines = append(file.Lines, cover.Line{Number: uint32(i + 1), Count: uint64(count)})
		}
	}
	return file
}

func TestTheGuardIsReadFromTheText(t *testing.T) {
	for _, c := range []struct {
		name, text string
		counts     []int
		want       string
	}{
		{"a.c", "if (a && f(b)) { // why\n x;\n y;\n}", []int{5, 0, 0}, "2 lines never ran: `a && f(b)` was false all 5 times"},
		{"a.c", "if (a)\n x;\nelse\n y;", []int{5, 5, -1, 0}, "1 line never ran: `a` was true all 5 times"},
		{"a.c", "if (a)\n return;\ny;", []int{5, 5, 0}, "1 line never ran: `a` was true all 5 times"},
		{"a.c", "for (i = 0; i < n; i++)\n x;", []int{1, 0}, "1 line never ran: `i < n` was false the only time"},
		{"a.cpp", "switch (k) {\ncase A::b:\n x;\n}", []int{5, 0, 0}, "2 lines never ran: `case A::b` was chosen none of 5 times"},
		{"a.rs", "if let P { x } = p {\n y();\n}", []int{5, 0}, "1 line never ran: `let P { x } = p` was false all 5 times"},
		// The if is not why the last line never ran, and a call that does not return is no condition.
		{"a.c", "if (a)\n exit(0);\ny;", []int{5, 2, 0}, "1 line never ran"},
		{"a.c", "abort();\ny;", []int{1, 0}, "1 line never ran"},
	} {
		gaps := In(fileOf(t, c.name, c.text, c.counts...), symtab.NewTable())
		if len(gaps) != 1 || gaps[0].Message != c.want {
			t.Errorf("%q gives %+v, want %s", c.text, gaps, c.want)
		}
	}
}

func TestAnyTokensGiveOneGapForOneStretch(t *testing.T) {
	words := strings.Fields("if else for while switch match case default => ( ) { } ; : , ? && || x = #if")
	for seed := range 1000 {
		random := testkit.Random(seed)
		var lines []string
		for range 3 {
			line := ""
			for range random.IntN(6) {
				line += words[random.IntN(len(words))] + " "
			}
			lines = append(lines, line)
		}
		name := []string{"a.c", "a.rs"}[seed%2]
		if gaps := In(fileOf(t, name, strings.Join(lines, "\n")+"\n", 1, 1, 0), symtab.NewTable()); len(gaps) != 1 {
			t.Fatalf("%q gives %+v", lines, gaps)
		}
	}
}

package policy

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/symtab"
)

// linesAndBranches returns a text as gcov would have it, with code and one side of a branch on each line.
func linesAndBranches(t *testing.T, text string) *Subject {
	s := &Subject{File: new(cover.File), Text: new(source.File), Names: symtab.NewTable()}
	path := filepath.Join(t.TempDir(), "a.cpp")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := s.Text.Read(path); err != nil {
		t.Fatal(err)
	}
	for line := uint32(1); int(line) <= s.Text.Len(); line++ {
		whole := cover.Span{Start: cover.At(line, 0), End: cover.At(line, 0)}
		s.Lines = append(s.Lines, cover.Line{Number: line})
		s.Outcomes = append(s.Outcomes, cover.Outcome{Place: cover.Place{Span: whole}, Branch: line})
	}
	return s
}

func TestPatternsTakeLinesOrOnlyTheirBranches(t *testing.T) {
	const text = "void A::dump() {\n}\nLOG(a\n  && b);\nif (c) LOG(d);\nx; // defensive\nCHECK(y);\n"
	s := linesAndBranches(t, text)
	dump := cover.Instantiation{NameHash: s.Names.AddNames([]string{"_ZN1A4dumpEv"})[0]}
	s.Names.Resolve(t.Context())
	body := cover.Span{Start: cover.At(1, 6), End: cover.At(2, 2)}
	s.Functions = []cover.Function{{Span: body, Instantiations: []cover.Instantiation{dump}}}

	rules, err := New(&config.Options{Exclusions: config.Exclusions{
		Functions: []string{"A::du*"},
		Macros:    []string{"LOG"},
		Lines:     []string{"defensive"},
		Branches:  []string{"^CHECK"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	result := rules.Apply(s, rules.Blank())

	var lines, branches []uint32
	for _, line := range s.Lines {
		lines = append(lines, line.Number)
	}
	for _, outcome := range s.Outcomes {
		branches = append(branches, outcome.Start.Line())
	}
	// Line 5 has a branch of its own beside the macro's, and gcov does not tell them apart.
	if !slices.Equal(lines, []uint32{3, 4, 5, 7}) || !slices.Equal(branches, []uint32{5}) || len(s.Functions) > 0 {
		t.Errorf("left lines %v, branches on %v and %d functions", lines, branches, len(s.Functions))
	}
	if got := result.Reasons[4]; got != "--exclude-macro 'LOG'" {
		t.Errorf("line 4 is credited to %q", got)
	}
}

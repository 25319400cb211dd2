package policy

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
)

func applyKind(t *testing.T, kind string, s *Subject) Result {
	rules, err := New(&config.Options{Exclusions: config.Exclusions{Ignore: []string{kind}}})
	if err != nil {
		t.Fatal(err)
	}
	return rules.Apply(s, rules.Blank())
}

func TestUnreachableTakesOnlyDeadLines(t *testing.T) {
	for text, want := range map[string][]uint32{
		"{\nreturn 1;\n}\n":                                      {3},
		"{\nif (a)\nreturn 1;\n}\n":                              nil,
		"{\nwhile (a)\nbreak;\n}\n":                              nil,
		"{\nreturn;\nout:\n;\n}\n":                               nil,
		"{\n#if A\nreturn;\n#endif\n}\n":                         nil,
		"{\nif (a)\n__builtin_unreachable();\nf();\n}\n":         {3},
		"{\ncase A::b:\nstd::unreachable();\ncase 2:\nf();\n}\n": {2, 3},
		"{\nf(\"__builtin_unreachable();\"); // return;\n}\n":    nil,
		"consteval int f() {\n}\nconstexpr int g() {\nh();\n}\n": {1, 2},
	} {
		s := linesAndBranches(t, text)
		s.Regions = []cover.CodeRegion{{}}
		result := applyKind(t, "unreachable", s)
		var got []uint32
		for line := range uint32(10) {
			if result.Lines.Has(line) {
				got = append(got, line)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q loses lines %v, want %v", text, got, want)
		}
	}
}

func TestAssertsKeepTheirLinesAndOtherBranches(t *testing.T) {
	s := linesAndBranches(t, "assert(a);\nif (b) assert(c);\n")
	applyKind(t, "asserts", s)
	if len(s.Lines) != 2 || len(s.Outcomes) != 1 || s.Outcomes[0].Start.Line() != 2 {
		t.Errorf("left lines %v and outcomes %v", s.Lines, s.Outcomes)
	}
}

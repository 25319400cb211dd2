package source

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

func TestEndsNegated(t *testing.T) {
	for text, want := range map[string]bool{
		"a && !(":           true,
		"a && not (b || ":   true,
		"a && !":            true,
		"a && !!(":          false,
		"!(a || b) && ":     false,
		"!(a || !(b && ":    false,
		"!a && (":           false,
		"a != (b) && (":     false,
		"a /* !( */ && (":   false,
		"!(f(')') && !b ||": true,
	} {
		if got := endsNegated([]byte(text)); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

// TestNoTestIsAskedForThatCannotBe takes first && second, and asks for tests of which one has both true.
func TestNoTestIsAskedForThatCannotBe(t *testing.T) {
	for _, c := range []struct {
		first, second string
		possible      bool
	}{
		{"a", "!a", false},
		{"x == 0", "(x != 0)", false},
		{"p->q", "NULL == p->q", false},
		{"a < b", "!(b > a)", false},
		{"c == 'a'", "c == 'b'", false},
		{"x > 9", "x <= -1", false},
		{"x > 0", "x < 1", true},
		{"!a == b", "a != b", true},
		{"x & 1", "!x & 1", true},
		{"next()", "!next()", true},
		{"*p++", "!*p++", true},
		{"k == ONE", "k == UNO", true},
	} {
		var numbering claimNumbering
		noPair := cover.Pair{cover.None, cover.None}
		d := cover.Decision{Conditions: []cover.Condition{
			{Next: [2]int32{cover.None, 1}, Pair: noPair},
			{Next: [2]int32{cover.None, cover.None}, Pair: noPair},
		}}
		for i, text := range []string{c.first, c.second} {
			d.Conditions[i].Claim = numbering.claimOf(words([]byte(text)), 0)
		}
		asked := slices.ContainsFunc(d.MissingVectors(0), func(v cover.Vector) bool { return v.Result })
		if asked != c.possible {
			t.Errorf("%s && %s: a test with both true is asked for: %t", c.first, c.second, asked)
		}
	}
}

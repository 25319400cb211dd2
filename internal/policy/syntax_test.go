package policy

import "testing"

func TestAWordInDocumentationIsNotInCode(t *testing.T) {
	for text, want := range map[string]bool{
		"  /// assert!(a); assert!(b);\r\n//! assert": false,
		"/// assert!(a);\nassert!(b);":                true,
		`f("///"); assert!(b);`:                       true,
	} {
		if got := mayHaveInCode([]byte(text), "assert"); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

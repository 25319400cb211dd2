package policy

import "testing"

func TestRequiredText(t *testing.T) {
	for pattern, want := range map[string]string{
		`// defensive`: "// defensive",
		`^\s*CHECK\(`:  "CHECK(",
		`abort|exit`:   "",
		`logs?`:        "log",
		`(?i)todo`:     "",
		`a(bcd)*[e-z]`: "a",
	} {
		if got := requiredText(pattern); got != want {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}

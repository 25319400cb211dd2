package render

import (
	"strings"
	"testing"
)

func TestPlainPrefixStopsAtEveryOtherByte(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			text, want := []byte(strings.Repeat(" ~;=", 5)), 20
			if text[at] = byte(b); b < ' ' || b > '~' || strings.ContainsRune(`<&"`, rune(b)) {
				want = at
			}
			if got := PlainPrefix(string(text), '<', '&', '"'); got != want {
				t.Fatalf("%q: %d, want %d", text, got, want)
			}
		}
	}
}

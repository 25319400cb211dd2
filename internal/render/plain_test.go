package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestPlainPrefixStopsAtEveryOtherByte(t *testing.T) {
	for b := range 256 {
		for at := range 20 {
			text := []byte(strings.Repeat(" ~;=", 5))
			want := len(text)
			text[at] = byte(b)
			if b < ' ' || b > '~' || strings.ContainsRune(`<&"`, rune(b)) {
				want = at
			}
			if got := PlainPrefix(string(text), '<', '&', '"'); got != want {
				t.Fatalf("%q: %d, want %d", text, got, want)
			}
		}
	}
}

func TestAppendNumber(t *testing.T) {
	for n := range uint64(20000) {
		if got := string(AppendNumber([]byte("x"), n)); got != fmt.Sprint("x", n) {
			t.Fatal(n, got)
		}
	}
}

package source

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

func TestTokens(t *testing.T) {
	// Each letter is the kind of the byte above it, and a capital is within a preprocessor line.
	for _, c := range []struct{ name, text, want string }{
		{"a.c", `n=1.5e-3+0xe+1; // "`, `ipnnnnnnpnnnpnp cccc`},
		{"a.c", `'"' L"\"" /*/*/`, `hhh issss ccccc`},
		{"a.c", "# if a \\\r\n#b\nc", "DDDD I    PI i"},
		{"a.c", "#error don't\nx", "DDDDDD IIIHH i"},
		{"a.c", "// a\\\nb\r\nc", "ccccccc  i"},
		{"a.cpp", `u8R"x()")x" 1'0'a R`, `sssssssssss nnnnn i`},
		{"a.m", `[a b:@"c"]`, `pi ippsssp`},
		{"a.rs", `/*/**/*/ br#"""# 'a' 'a 0..1 #[a]`, `cccccccc sssssss hhh ll nppn dpip`},
		{"a.rs", "\"a\nb\" '\\''", "sssss hhhh"},
		{"a.swift", `"\(f(")"))" #"""# #line a`, `sssssssssss sssss ddddd i`},
		{"a.py", `a // b # c`, `i pp i ccc`},
		{"a.f90", `a`, ` `},
	} {
		got := []byte(strings.Repeat(" ", len(c.text)))
		for _, token := range readText(t, c.name, c.text).Tokens() {
			letters := "pinshlcd"
			if token.InDirective {
				letters = strings.ToUpper(letters)
			}
			for i := token.Start; i < token.End; i++ {
				got[i] = letters[token.Kind]
			}
		}
		if string(got) != c.want {
			t.Errorf("%q:\n%q, want\n%q", c.text, got, c.want)
		}
	}
}

func TestTokensOfAnyTextAreInOrderAndWithinIt(t *testing.T) {
	const alphabet = "\"'\\/*#()rR1e.- \r\n"
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := make([]byte, random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		lexer := NewLexer(Language(random.IntN(int(Unlexed))), text)
		var end int32
		for token, ok := lexer.Next(); ok; token, ok = lexer.Next() {
			if token.Start < end || token.End <= token.Start || int(token.End) > len(text) {
				t.Fatalf("%q has the token %+v after %d", text, token, end)
			}
			end = token.End
		}
	}
}

func TestCloserTakesOneArmOfAConditional(t *testing.T) {
	file := readText(t, "a.c", "{ '}'\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n#define M }\n}\n }\n(")
	closer := file.Tokens()[file.Closer(0)]
	if got := file.Position(int(closer.Start)); got != cover.At(9, 2) {
		t.Errorf("the closer is at %d:%d", got.Line(), got.Column())
	}
	if got := file.Closer(len(file.Tokens()) - 1); got != cover.None {
		t.Errorf("an open bracket is closed by token %d", got)
	}
}

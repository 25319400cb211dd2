package source

import "bytes"

// This file finds the ends of literals. Each function takes a text that starts with one, and returns its size.

const (
	longestRawPrefix = len("u8R")
	// longestRawDelimiter is C++'s limit. It serves for the run of # in Rust and Swift too.
	longestRawDelimiter = 16
)

// sizeThrough returns the size of text up to and with the first closer after an offset, or all of it.
func sizeThrough(text []byte, from int, closer string) int {
	if at := bytes.Index(text[from:], []byte(closer)); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

// numberSize goes past the points, separators and signs within a number, as in 1'000.5e-3f.
func (l *Lexer) numberSize(text []byte) int {
	exponent := byte('e')
	if hasPrefix(text, "0x") || hasPrefix(text, "0X") {
		exponent = 'p'
	}
	n := wordSize(text)
	for n+1 < len(text) {
		const lowerCase = 0x20
		beforeDigit := byteRoles[text[n+1]] == digit
		isPoint := text[n] == '.' && beforeDigit
		isSign := (text[n] == '-' || text[n] == '+') && beforeDigit && text[n-1]|lowerCase == exponent
		isSeparator := text[n] == '\'' && l.language == CFamily && isWord(text[n+1])
		if !isPoint && !isSign && !isSeparator {
			break
		}
		n += 1 + wordSize(text[n+1:])
	}
	return n
}

// shortWord tells a name of some size from the prefix of C++'s R"x(...)x" or Rust's r#"..."#.
func (l *Lexer) shortWord(text []byte, size int) (TokenKind, int) {
	if size == len(text) || byteRoles[text[size]] != opener {
		return Identifier, size
	}
	ahead := text[size:min(len(text), size+longestRawDelimiter+len(`"(`))]
	switch string(text[:size]) {
	case "r", "br", "cr":
		hashes := leadingHashes(ahead)
		if l.language == Rust && hasPrefix(ahead[len(hashes):], `"`) {
			return String, sizeThrough(text, size+len(hashes)+1, `"`+hashes)
		}
	case "R", "LR", "uR", "UR", "u8R":
		delimiter, _, opens := bytes.Cut(ahead[1:], []byte("("))
		if l.language == CFamily && ahead[0] == '"' && opens {
			return String, sizeThrough(text, size+len(delimiter)+len(`"(`), ")"+string(delimiter)+`"`)
		}
	}
	return Identifier, size
}

func leadingHashes(text []byte) string {
	text = text[:min(len(text), longestRawDelimiter)]
	return string(text[:len(text)-len(bytes.TrimLeft(text, "#"))])
}

// swiftRawStringSize knows #"..."#, and returns 0 for anything else.
func swiftRawStringSize(text []byte) int {
	hashes := leadingHashes(text)
	if !hasPrefix(text[len(hashes):], `"`) {
		return 0
	}
	return sizeThrough(text, len(hashes)+1, `"`+hashes)
}

func (l *Lexer) stringSize(text []byte) int {
	const triple = `"""`
	switch {
	case (l.language == Swift || l.language == Script) && hasPrefix(text, triple):
		return sizeThrough(text, len(triple), triple)
	case l.language == Swift:
		return interpolatedSize(text)
	}
	return quotedSize(text, l.language == Rust)
}

// singleQuoted tells Rust's lifetime 'a from the character 'a'.
func (l *Lexer) singleQuoted(text []byte) (TokenKind, int) {
	name := wordSize(text[1:])
	if l.language == Rust && name > 0 && !hasPrefix(text[1+name:], "'") {
		return Lifetime, 1 + name
	}
	return Character, quotedSize(text, false)
}

// quotedSize ends an unclosed literal with its line, so that a stray quote spoils no more than that.
func quotedSize(text []byte, spansLines bool) int {
	for n := 1; n < len(text); n++ {
		switch {
		case hasPrefix(text[n:], "\\\r\n"):
			n += 2
		case text[n] == '\\':
			n++
		case text[n] == text[0]:
			return n + 1
		case text[n] == '\n' && !spansLines:
			return n
		}
	}
	return len(text)
}

// interpolatedSize is for a Swift string, in which \(...) may hold other strings.
func interpolatedSize(text []byte) int {
	depth := 0
	for n := 1; n < len(text); n++ {
		switch b := text[n]; {
		case b == '\n':
			return n
		case b == '"' && depth == 0:
			return n + 1
		case b == '"':
			n += quotedSize(text[n:], false) - 1
		case hasPrefix(text[n:], `\(`):
			depth++
			n++
		case b == '\\':
			n++
		case b == '(' && depth > 0:
			depth++
		case b == ')' && depth > 0:
			depth--
		}
	}
	return len(text)
}

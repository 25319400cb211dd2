// Package highlight tells keywords, strings and comments from the rest of a source file.
// It knows just enough of each language to find where tokens end, and accepts any bytes.
package highlight

import (
	"bytes"
	"encoding/binary"

	"github.com/profcov/profcov/internal/bulk"
)

// Kind is what a byte belongs to.
type Kind = byte

// The kinds.
const (
	Plain Kind = iota
	Keyword
	Type
	String
	Number
	Comment
	Directive
	Kinds
)

// Classify returns a kind for each byte of a file, reusing the storage of kinds.
// The ending of the path chooses the language.
func Classify(path string, text []byte, kinds []Kind) []Kind {
	kinds = bulk.Grow(kinds[:0], len(text))[:len(text)]
	clear(kinds)
	l := languageOf(path)
	if l == nil {
		return kinds
	}
	for at := 0; at < len(text); {
		if byteRoles[text[at]] == inert {
			at++
			continue
		}
		kind, size := l.token(text[at:])
		if kind != Plain {
			fill(kinds[at:at+size], kind)
		}
		at += size
	}
	return kinds
}

// fill sets eight bytes at a time, since a comment can be long.
func fill(kinds []Kind, kind Kind) {
	for ; len(kinds) >= 8; kinds = kinds[8:] {
		binary.LittleEndian.PutUint64(kinds, 0x0101010101010101*uint64(kind))
	}
	for i := range kinds {
		kinds[i] = kind
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// The roles of bytes. Most are inert: they start no token and are part of no word.
const (
	inert = iota
	inWord
	opener
)

var byteRoles = func() (roles [256]uint8) {
	for b := range roles {
		isLetter := 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
		if isLetter || b == '_' || isDigit(byte(b)) || b >= 0x80 {
			roles[b] = inWord
		}
	}
	for _, b := range `/#"'` {
		roles[b] = opener
	}
	return roles
}()

func isWord(b byte) bool { return byteRoles[b] == inWord }

func wordSize(text []byte) (n int) {
	for n < len(text) && isWord(text[n]) {
		n++
	}
	return n
}

// sizeThrough returns the size of text up to and with the first closer after an offset, or all of it.
func sizeThrough(text []byte, from int, closer string) int {
	if at := bytes.Index(text[from:], []byte(closer)); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

// token returns the kind and the size of the token that rest starts with. The size is at least 1.
func (l *language) token(rest []byte) (Kind, int) {
	opens := func(start string) bool { return len(rest) >= len(start) && string(rest[:len(start)]) == start }
	switch first := rest[0]; {
	case isDigit(first):
		return Number, numberSize(rest)
	case isWord(first):
		return l.word(rest)
	case first == l.lineComment[0] && opens(l.lineComment):
		return Comment, sizeThrough(rest, 0, "\n")
	case first == '/' && opens("/*") && l.lineComment == "//":
		return Comment, l.blockCommentSize(rest)
	case first == '"' && l.tripleQuotes && opens(`"""`):
		return String, sizeThrough(rest, 3, `"""`)
	case first == '\'' && l.rust && isLifetime(rest):
		return Type, 1 + wordSize(rest[1:])
	case first == '"' || first == '\'':
		return String, quotedSize(rest, l.rust && first == '"')
	case first == '#' && l.rust && (opens("#[") || opens("#![")):
		line := rest[:sizeThrough(rest, 0, "\n")]
		return Directive, sizeThrough(line, 0, "]")
	case first == '#' && !l.rust:
		name := bytes.TrimLeft(rest[1:], " \t")
		return Directive, len(rest) - len(name) + wordSize(name)
	}
	return Plain, 1
}

// isLifetime tells Rust's 'a from the character 'a'.
func isLifetime(text []byte) bool {
	name := wordSize(text[1:])
	return name > 0 && !bytes.HasPrefix(text[1+name:], []byte("'"))
}

// numberSize goes past the points and separators within a number, as in 1'000.5f.
func numberSize(text []byte) int {
	n := wordSize(text)
	for n+1 < len(text) && (text[n] == '.' || text[n] == '\'') && isDigit(text[n+1]) {
		n += 1 + wordSize(text[n+1:])
	}
	return n
}

// word classifies a token that starts like a name: a raw string, a Rust macro, a keyword or a type.
func (l *language) word(text []byte) (Kind, int) {
	const longestRawPrefix = len("u8R")
	n := wordSize(text)
	if n <= longestRawPrefix && n < len(text) {
		if size := l.rawStringSize(text, n); size > 0 {
			return String, size
		}
	}
	if l.rust && n+1 < len(text) && text[n] == '!' && text[n+1] != '=' {
		return Directive, n + 1
	}
	if n > longestWord || l.initials[n]&initialBit(text[0]) == 0 {
		return Plain, n
	}
	return l.words[string(text[:n])], n
}

// rawStringSize knows C++'s R"x(...)x" and Rust's r#"..."#. It returns 0 for anything else.
func (l *language) rawStringSize(text []byte, prefix int) int {
	const longestDelimiter = 17
	ahead := text[prefix:min(len(text), prefix+longestDelimiter+1)]
	switch last := text[prefix-1]; {
	case l.rust && last == 'r' && (prefix == 1 || prefix == 2 && text[0] <= 'c'):
		// The prefix is r, br or cr.
		hashes := len(ahead) - len(bytes.TrimLeft(ahead, "#"))
		if hashes < len(ahead) && ahead[hashes] == '"' {
			return sizeThrough(text, prefix+hashes+1, `"`+string(ahead[:hashes]))
		}
	case !l.rust && last == 'R' && ahead[0] == '"':
		if delimiter, _, opens := bytes.Cut(ahead[1:], []byte("(")); opens {
			return sizeThrough(text, prefix+len(delimiter)+2, ")"+string(delimiter)+`"`)
		}
	}
	return 0
}

func (l *language) blockCommentSize(text []byte) int {
	depth := 1
	n := len("/*")
	for ; depth > 0 && n+1 < len(text); n++ {
		if text[n] == '*' && text[n+1] == '/' {
			depth--
			n++
		} else if l.nestsComments && text[n] == '/' && text[n+1] == '*' {
			depth++
			n++
		}
	}
	return n
}

// quotedSize ends an unclosed literal with its line, so that a stray quote colours no more than that.
func quotedSize(text []byte, spansLines bool) int {
	for n := 1; n < len(text); n++ {
		switch {
		case text[n] == '\\':
			n++
		case text[n] == text[0], text[n] == '\n' && !spansLines:
			return n + 1
		}
	}
	return len(text)
}

package source

import "bytes"

// TokenKind is what a token is.
type TokenKind uint8

// The kinds of token.
const (
	// Punctuation is always one byte, so && is two tokens that touch.
	Punctuation TokenKind = iota
	// Identifier is a name or a keyword.
	Identifier
	Number
	// String has its quotes. A raw one has its prefix too; the L of L"" is an identifier.
	String
	Character
	// Lifetime is Rust's 'a, which may be a label too.
	Lifetime
	// Comment does not have the end of its last line.
	Comment
	// Directive is # with the name after it, as in "# if". In Rust it is the # that starts an attribute.
	Directive
)

// Token is a range of a text, in bytes. End is just past it.
type Token struct {
	Start, End int32
	Kind       TokenKind
	// InDirective is set for the tokens of a preprocessor line, from its # to its end.
	InDirective bool
}

// Lexer cuts a text into tokens. It knows just enough of each language to find where they end,
// and accepts any bytes. It only reads the text, and belongs to one goroutine.
type Lexer struct {
	text        []byte
	at          int
	language    Language
	inDirective bool
}

// NewLexer starts at the beginning of a text, which must be shorter than 2 GiB.
func NewLexer(language Language, text []byte) Lexer {
	if language == Unlexed {
		return Lexer{}
	}
	return Lexer{text: text, language: language}
}

// byteRole says what a byte can start. The order matters: next skips all roles up to one.
type byteRole uint8

const (
	space byteRole = iota
	plainPunctuation
	lineEnd
	// opener may start a comment, a literal or a directive.
	opener
	letter
	digit
)

var byteRoles = func() (roles [256]byteRole) {
	for b := range roles {
		switch {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', b == '_', b == '$', b >= 0x80:
			roles[b] = letter
		case '0' <= b && b <= '9':
			roles[b] = digit
		case b == '/', b == '#', b == '"', b == '\'':
			roles[b] = opener
		case b == '\n':
			roles[b] = lineEnd
		// Outside a literal, a backslash only joins two lines.
		case b > ' ' && b != '\\':
			roles[b] = plainPunctuation
		}
	}
	return roles
}()

func isWord(b byte) bool { return byteRoles[b] >= letter }

// Next returns the next token, or false at the end of the text.
func (l *Lexer) Next() (Token, bool) { return l.next(space) }

// NextNotable is like Next, but passes over most punctuation, which is half of all tokens.
func (l *Lexer) NextNotable() (Token, bool) { return l.next(plainPunctuation) }

func (l *Lexer) next(skipped byteRole) (Token, bool) {
	text := l.text
	for at := l.at; at < len(text); at++ {
		role := byteRoles[text[at]]
		if role <= skipped {
			continue
		}
		kind := Punctuation
		size := 1
		switch role {
		case lineEnd:
			l.inDirective = l.inDirective && isContinued(text[:at])
			continue
		case letter:
			kind = Identifier
			size = wordSize(text[at:])
			if size <= longestRawPrefix {
				kind, size = l.shortWord(text[at:], size)
			}
		case digit:
			kind = Number
			size = l.numberSize(text[at:])
		case opener:
			kind, size = l.opened(at)
		}
		l.at = at + size
		return Token{Start: int32(at), End: int32(l.at), Kind: kind, InDirective: l.inDirective}, true
	}
	l.at = len(text)
	return Token{}, false
}

// isContinued reports whether a line, given without its LF, ends in a backslash.
func isContinued(line []byte) bool { return hasSuffix(line, `\`) || hasSuffix(line, "\\\r") }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func wordSize(text []byte) (n int) {
	for n < len(text) && isWord(text[n]) {
		n++
	}
	return n
}

// opened returns the kind and the size of a token that starts with a slash, a quote or #.
func (l *Lexer) opened(at int) (TokenKind, int) {
	rest := l.text[at:]
	switch rest[0] {
	case '"':
		return String, l.stringSize(rest)
	case '\'':
		return l.singleQuoted(rest)
	case '#':
		return l.hashed(at)
	}
	switch {
	case l.language == Script:
		return Punctuation, 1
	case hasPrefix(rest, "//"):
		return Comment, l.lineCommentSize(rest)
	case hasPrefix(rest, "/*"):
		return Comment, l.blockCommentSize(rest)
	}
	return Punctuation, 1
}

// hashed reads a token that starts with #, and notes the start of a preprocessor line.
func (l *Lexer) hashed(at int) (TokenKind, int) {
	rest := l.text[at:]
	switch l.language {
	case Script:
		return Comment, l.lineCommentSize(rest)
	case Rust:
		if hasPrefix(rest, "#[") || hasPrefix(rest, "#![") {
			return Directive, 1
		}
		return Punctuation, 1
	case Swift:
		if size := swiftRawStringSize(rest); size > 0 {
			return String, size
		}
		name := string(rest[1 : 1+wordSize(rest[1:])])
		l.inDirective = l.inDirective || name == "if" || name == "elseif" || name == "else" || name == "endif"
		return Directive, 1 + len(name)
	}
	// Within a macro, # quotes or pastes.
	if l.inDirective {
		return Punctuation, 1
	}
	l.inDirective = l.language == CFamily
	name := bytes.TrimLeft(rest[1:], " \t")
	size := wordSize(name)
	if size == 0 {
		return Directive, 1
	}
	return Directive, len(rest) - len(name) + size
}

func (l *Lexer) lineCommentSize(text []byte) int {
	n := 0
	for {
		length := bytes.IndexByte(text[n:], '\n')
		if length < 0 {
			return len(text)
		}
		n += length
		if l.language != CFamily || !isContinued(text[:n]) {
			return len(bytes.TrimSuffix(text[:n], []byte("\r")))
		}
		n++
	}
}

func (l *Lexer) blockCommentSize(text []byte) int {
	n := len("/*")
	if l.language != Rust && l.language != Swift {
		return sizeThrough(text, n, "*/")
	}
	for depth := 1; n < len(text); {
		switch {
		case hasPrefix(text[n:], "*/") && depth == 1:
			return n + 2
		case hasPrefix(text[n:], "*/"):
			depth--
			n += 2
		case hasPrefix(text[n:], "/*"):
			depth++
			n += 2
		default:
			n++
		}
	}
	return len(text)
}

// Package highlight gives colours to the tokens of a source file: keywords, strings, comments and the like.
package highlight

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/profcov/profcov/internal/source"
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

var kindOfToken = [...]Kind{
	source.Number:    Number,
	source.String:    String,
	source.Character: String,
	source.Lifetime:  Type,
	source.Comment:   Comment,
	source.Directive: Directive,
}

// Classify returns a kind for each byte of a file, reusing the storage of kinds.
// The ending of the path chooses the language.
func Classify(path string, text []byte, kinds []Kind) []Kind {
	kinds = slices.Grow(kinds[:0], len(text))[:len(text)]
	clear(kinds)
	language := source.LanguageOf(path)
	words := vocabularies[language]()
	isRust := language == source.Rust
	lexer := source.NewLexer(language, text)
	for token, ok := lexer.NextNotable(); ok; token, ok = lexer.NextNotable() {
		// The tokens within an attribute have its colour already.
		if kinds[token.Start] != Plain {
			continue
		}
		kind := kindOfToken[token.Kind]
		end := int(token.End)
		switch {
		case isRust && token.Kind == source.Directive:
			end += attributeSize(text[end:])
		case isRust && token.Kind == source.Identifier && followsMacroName(text[end:]):
			kind = Directive
			end++
		case token.Kind == source.Identifier:
			kind = words.kindOf(text[token.Start:end])
		}
		if kind != Plain {
			fill(kinds[token.Start:end], kind)
		}
	}
	return kinds
}

// attributeSize goes to the first closing bracket, or to the end of the line.
func attributeSize(text []byte) int {
	if at := bytes.IndexAny(text, "]\n"); at >= 0 {
		return at + 1
	}
	return len(text)
}

func followsMacroName(rest []byte) bool { return len(rest) > 1 && rest[0] == '!' && rest[1] != '=' }

// fill sets eight bytes at a time, since a comment can be long.
func fill(kinds []Kind, kind Kind) {
	for ; len(kinds) >= 8; kinds = kinds[8:] {
		binary.LittleEndian.PutUint64(kinds, 0x0101010101010101*uint64(kind))
	}
	for i := range kinds {
		kinds[i] = kind
	}
}

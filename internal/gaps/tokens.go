package gaps

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// tokens walks a text by the indexes of its tokens. cover.None stands for no token, and leads to no other.
type tokens struct {
	*source.File
	all []source.Token
}

func (t tokens) word(at int) string {
	if at < 0 || at >= len(t.all) {
		return ""
	}
	return string(t.Spelling(t.all[at]))
}

func (t tokens) positionOf(at int) cover.Position {
	if at < 0 || at >= len(t.all) {
		return 0
	}
	return t.Position(int(t.all[at].Start))
}

// previous passes over comments. It stops at a preprocessor line, beyond which the text may not have been compiled.
func (t tokens) previous(at int) int {
	for at = min(at, len(t.all)) - 1; at >= 0 && !t.all[at].InDirective; at-- {
		if t.all[at].Kind != source.Comment {
			return at
		}
	}
	return cover.None
}

func (t tokens) next(at int) int {
	for at++; at > 0 && at < len(t.all); at++ {
		if t.all[at].Kind != source.Comment {
			return at
		}
	}
	return cover.None
}

// opener returns the bracket that the one at an index closes. Any other token is its own.
func (t tokens) opener(at int) int {
	depth := 0
	for ; at >= 0 && at < len(t.all); at = t.previous(at) {
		if t.all[at].Kind == source.Punctuation && strings.Contains(")]}", t.word(at)) {
			depth++
		} else if depth > 0 && t.all[at].Kind == source.Punctuation && strings.Contains("([{", t.word(at)) {
			depth--
		}
		if depth == 0 {
			return at
		}
	}
	return cover.None
}

// enclosingBrace returns the { of the block that a token lies in.
func (t tokens) enclosingBrace(at int) int {
	at = t.previous(at)
	for at != cover.None && t.word(at) != "{" {
		at = t.previous(t.opener(at))
	}
	return at
}

var controlWords = []string{"if", "while", "for", "switch", "match"}

// keywordBefore returns the if, while, for, switch or match whose head ends at an index.
func (t tokens) keywordBefore(end int) int {
	if t.Language != source.Rust {
		keyword := t.previous(t.opener(end))
		if t.word(end) == ")" && slices.Contains(controlWords, t.word(keyword)) {
			return keyword
		}
		return cover.None
	}
	for at := end; at != cover.None; at = t.previous(t.opener(at)) {
		switch word := t.word(at); {
		case slices.Contains(controlWords, word):
			return at
		// A brace within a head is that of a pattern, as in "if let A { b } = c".
		case word == ";", word == "{", word == "(", word == ",", word == "}" && t.word(t.next(at)) != "=":
			return cover.None
		}
	}
	return cover.None
}

// ifEndingAt returns the if whose body ends at an index, with } or as one simple statement.
func (t tokens) ifEndingAt(end int) int {
	keyword := cover.None
	switch t.word(end) {
	case "}":
		keyword = t.keywordBefore(t.previous(t.opener(end)))
	case ";":
		at := t.previous(end)
		for at != cover.None && keyword == cover.None && !slices.Contains([]string{";", "{", "}", "else"}, t.word(at)) {
			keyword = t.keywordBefore(at)
			at = t.previous(t.opener(at))
		}
	}
	if t.word(keyword) != "if" {
		return cover.None
	}
	return keyword
}

// bodyOf returns the first token after the head of an if, while or for.
func (t tokens) bodyOf(keyword int) int {
	at := t.next(keyword)
	if at == cover.None {
		return cover.None
	}
	if t.Language != source.Rust {
		return t.next(t.Closer(at))
	}
	for at != cover.None && (t.word(at) != "{" || t.word(t.next(t.Closer(at))) == "=") {
		at = t.next(max(at, t.Closer(at)))
	}
	return at
}

// conditionOf returns the first and last token of what an if, while or for tests, or cover.None twice.
func (t tokens) conditionOf(keyword int) (first, last int) {
	word := t.word(keyword)
	if word != "if" && word != "while" && (word != "for" || t.Language == source.Rust) {
		return cover.None, cover.None
	}
	first, last = t.next(keyword), t.previous(t.bodyOf(keyword))
	if t.Language != source.Rust {
		first, last = t.next(first), t.previous(last)
	}
	if word != "for" {
		return first, last
	}
	var semicolons []int
	for at := first; at != cover.None && at <= last; at = t.next(at) {
		if t.word(at) == ";" {
			semicolons = append(semicolons, at)
		}
	}
	if len(semicolons) != 2 {
		return cover.None, cover.None
	}
	return t.next(semicolons[0]), t.previous(semicolons[1])
}

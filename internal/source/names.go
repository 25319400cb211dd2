package source

// This file reads names from the heads of declarations, for the functions that no symbol names.

import (
	"slices"
	"strings"
)

// namelessScopeWords end the head of a block that adds nothing to the names within it.
var namelessScopeWords = append([]string{"", "namespace", "extern"}, classWords...)

// scopePrefix returns "Box::" for the head "template <class T> struct Box : Base", or "" if it has no name.
func (s *File) scopePrefix(first, open int) string {
	name := s.lastPath(first, open)
	if slices.Contains(namelessScopeWords, name) {
		return ""
	}
	return name + "::"
}

// qualifiedName returns a name such as "app::Parser::dump", or "" if the text does not tell.
func (s *File) qualifiedName(d *Definition) string {
	if s.Language == Rust {
		return d.scope + d.Name
	}
	for at := d.head; at < d.open; at++ {
		switch word := s.word(at); {
		case word == "operator":
			return d.scope + s.lastPath(d.head, at+1) + s.operatorSign(at+1, d.open)
		case word == d.Name && s.word(at+1) == "(":
			return d.scope + s.lastPath(d.head, at+1)
		}
	}
	return ""
}

// operatorSign returns what stands between the word "operator" and the parameters.
func (s *File) operatorSign(first, end int) string {
	var sign strings.Builder
	for at := first; at < end && (at == first || s.word(at) != "("); at++ {
		if s.tokens[at].Kind == Identifier {
			sign.WriteByte(' ')
		}
		sign.WriteString(s.word(at))
	}
	return sign.String()
}

// lastPath returns the last name among some tokens, with its scopes and without template arguments.
// It stops at base classes and bounds.
func (s *File) lastPath(first, end int) (path string) {
	angles := 0
	for at := first; at < end; at++ {
		word := s.word(at)
		previous := s.word(at - 1)
		switch {
		case s.tokens[at].InDirective:
		case word == "(", word == "[":
			at = max(at, s.Closer(at))
		case word == "<":
			angles++
		case word == ">" && previous != "-":
			angles--
		case angles > 0:
		case word == ":" && s.word(at+1) == ":":
			path += "::"
			at++
		case word == ":" && !slices.Contains([]string{"public", "protected", "private"}, previous),
			word == "where", word == "final":
			return path
		case s.tokens[at].Kind == Identifier || word == "~":
			if previous != "~" && !strings.HasSuffix(path, "::") {
				path = ""
			}
			path += word
		}
	}
	return path
}

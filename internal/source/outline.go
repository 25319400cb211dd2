package source

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Definition is a function as the text has it, whether or not it was compiled.
type Definition struct {
	// Name is without its scope. It is empty if the text does not tell, as for an operator.
	Name string
	// Lines is from the start of its head to its closing brace.
	FirstLine, LastLine uint32

	// head, open and close index the tokens: its first, and its braces.
	head, open, close int
	// optional is set if a compiler may record nothing of it: a template, or a function under #[cfg].
	optional bool
	// elidable is set if GCC may record nothing of it when it is not used, as for an inline one.
	elidable bool
	// arm is the arm of the innermost #if around it, or 0.
	arm int
	// scope names the blocks around it, as in "app::Parser::".
	scope string
}

// Definitions lists the functions of C, C++, Objective-C or Rust, in order, without those within others.
// It returns false for another language, and if the braces do not pair up, as when a macro hides one.
func (s *File) Definitions() ([]Definition, bool) {
	if s.Language != Rust && !s.isCFamily() {
		return nil, false
	}
	o := outliner{File: s, statics: map[string]bool{}}
	for at := 0; at < len(s.Tokens()); at++ {
		at = o.step(at)
		if at == cover.None {
			return nil, false
		}
	}
	return o.found, len(o.scopes) == 0
}

// outliner walks the tokens outside functions.
type outliner struct {
	*File
	found []Definition
	// head indexes the tokens of the declaration so far. A pair of brackets is there as its opening one.
	head []int
	// scopes are the open namespaces, classes, modules and the like.
	scopes []scope
	// arms are those of the open conditionals, numbered from 1 as they come.
	arms     []int
	armCount int
	// statics are the functions that were declared static.
	statics map[string]bool
}

// scope is what a block passes on to the functions within it.
type scope struct {
	optional, elidable bool
	prefix             string
}

// step takes the token at an index, and returns the last that it used, or cover.None if it has no partner.
func (o *outliner) step(at int) int {
	token := o.tokens[at]
	if token.Kind == Directive && o.Language == CFamily {
		o.follow(o.DirectiveName(token))
	}
	if token.InDirective || token.Kind == Comment {
		return at
	}
	switch o.word(at) {
	case "{":
		return o.block(at)
	case "}":
		if len(o.scopes) == 0 {
			return cover.None
		}
		o.scopes = o.scopes[:len(o.scopes)-1]
		o.head = o.head[:0]
	case ";":
		if name := o.parameters() - 1; name >= 0 && o.headHas("static") {
			o.statics[o.word(o.head[name])] = true
		}
		o.head = o.head[:0]
	case "(", "[":
		o.head = append(o.head, at)
		return o.skip(at)
	default:
		o.head = append(o.head, at)
	}
	return at
}

// word returns the text of the token at an index, or "" if there is none.
func (s *File) word(at int) string {
	if at < 0 || at >= len(s.tokens) {
		return ""
	}
	return string(s.Spelling(s.tokens[at]))
}

func (o *outliner) headHas(words ...string) bool {
	return slices.ContainsFunc(o.head, func(at int) bool { return slices.Contains(words, o.word(at)) })
}

func (o *outliner) follow(directive string) {
	switch directive {
	case "else", "elif", "elifdef", "elifndef":
		o.follow("endif")
		o.follow("if")
	case "if", "ifdef", "ifndef":
		o.armCount++
		o.arms = append(o.arms, o.armCount)
	case "endif":
		o.arms = o.arms[:max(0, len(o.arms)-1)]
	}
}

// skip returns the closer of a bracket, and follows the conditionals up to it.
func (o *outliner) skip(open int) int {
	closer := o.Closer(open)
	for at := open; at < closer && o.Language == CFamily; at++ {
		if o.tokens[at].Kind == Directive {
			o.follow(o.DirectiveName(o.tokens[at]))
		}
	}
	return closer
}

// blockKind is what a brace outside functions opens.
type blockKind uint8

const (
	// valueBlock is an initialiser, or the argument of a macro. The declaration goes on after it.
	valueBlock blockKind = iota
	scopeBlock
	functionBlock
)

func (o *outliner) block(open int) int {
	classify := o.classifyC
	if o.Language == Rust {
		classify = o.classifyRust
	}
	kind, d := classify()
	if len(o.scopes) > 0 {
		outer := o.scopes[len(o.scopes)-1]
		d.optional = d.optional || outer.optional
		d.elidable = d.elidable || outer.elidable
		d.scope = outer.prefix
	}
	d.head = append(o.head, open)[0]
	switch kind {
	case valueBlock:
		o.head = append(o.head, open)
		return o.skip(open)
	case scopeBlock:
		prefix := d.scope + o.scopePrefix(d.head, open)
		o.scopes = append(o.scopes, scope{optional: d.optional, elidable: d.elidable, prefix: prefix})
		o.head = o.head[:0]
		return open
	}
	if len(o.arms) > 0 {
		d.arm = o.arms[len(o.arms)-1]
	}
	d.open = open
	d.close = o.skip(open)
	o.head = o.head[:0]
	if d.close != cover.None {
		// rustc records nothing of a function that cannot be called, whose body is "match never {}".
		d.optional = d.optional || o.Language == Rust && o.word(open+1) == "match" && o.word(d.close-2) == "{"
		d.FirstLine = o.lineOf(d.head)
		d.LastLine = o.lineOf(d.close)
		o.found = append(o.found, d)
	}
	return d.close
}

// lineOf returns the line on which the token at an index starts.
func (s *File) lineOf(at int) uint32 { return s.Position(int(s.tokens[at].Start)).Line() }

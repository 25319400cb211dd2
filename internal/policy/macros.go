package policy

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

// macroRule leaves out what lies within the macros whose name matches a glob. The lines of their uses stay.
type macroRule struct {
	glob string
	// literal is a part of the glob, which a text must have for a call to match.
	literal []byte
	// texts has, by path, a function that reads a file in which macros are defined.
	texts sync.Map
}

func newMacroRule(glob string) (rule, error) {
	_, err := path.Match(glob, "")
	literal := cmp.Or(requiredWord(glob), leadingName.FindString(glob))
	r := &macroRule{glob: glob, literal: []byte(literal)}
	return rule{find: r.find}, err
}

func (r *macroRule) find(s *Subject, cut *Cut) {
	expansions := r.expansions(s)
	calls := r.calls(s)
	if len(expansions)+len(calls) == 0 {
		return
	}
	isWithin := func(p cover.Place) bool {
		if p.InMacro {
			return expansions[p]
		}
		return calls.hold(p)
	}
	for i := range s.Regions {
		if isWithin(s.Regions[i].Place) {
			cut.Region(i)
		}
	}
	for i := range s.Outcomes {
		if isWithin(s.Outcomes[i].Place) {
			cut.Outcome(i)
		}
	}
	for i := range s.Decisions {
		if isWithin(s.Decisions[i].Place) {
			cut.Decision(i)
		}
	}
}

// expansions returns the places of the matching macros that clang has recorded, and of all macros within them.
func (r *macroRule) expansions(s *Subject) map[cover.Place]bool {
	places := map[cover.Place]bool{}
	var isMatch []bool
	for _, function := range s.Functions {
		for _, compiled := range function.Compiled {
			shape := compiled.Shape
			isMatch = append(isMatch[:0], make([]bool, len(shape.Parts))...)
			// Each part comes after the one that uses it.
			for part := shape.Parts[shape.Main].Next; part != cover.None; part = shape.Parts[part].Next {
				use := &shape.Regions()[shape.Parts[part].Parent]
				isMatch[part] = isMatch[use.Part] || matches(r.glob, r.nameAt(s, compiled.Definition, use))
				if isMatch[part] {
					places[shape.PlaceOf(&cover.Region{Part: uint32(part)})] = true
				}
			}
		}
	}
	return places
}

var leadingName = regexp.MustCompile(`^\w*`)

// nameAt returns the name with which the use of a macro starts, or "" if its file cannot be read.
func (r *macroRule) nameAt(s *Subject, d *cover.Definition, use *cover.Region) string {
	text := s.Text
	if file := d.Files[use.Part]; file != d.Files[d.Shape.Main] {
		text = r.textOf(s.MacroPaths[file], s.Earlier)
	}
	line := use.Start.Line()
	if line == 0 || int(line) > text.Len() {
		return ""
	}
	return string(leadingName.Find(text.Line(line)[text.Offset(line, use.Start):]))
}

// textOf returns a text that several goroutines share, so it must not be lexed. It is empty if the file cannot be read.
func (r *macroRule) textOf(file string, earlier source.Earlier) *source.File {
	read, isKnown := r.texts.Load(file)
	if !isKnown {
		read, _ = r.texts.LoadOrStore(file, sync.OnceValue(func() *source.File {
			text := new(source.File)
			_ = earlier.Read(text, file)
			return text
		}))
	}
	return read.(func() *source.File)()
}

// macroCalls has, by line, the uses of macros that only the text shows:
// GCC and rustc record no macros, and clang none from system headers.
type macroCalls map[uint32][]macroCall

// macroCall spans a macro's name and arguments.
type macroCall struct {
	cover.Span
	// fillsLines is set if there is no other code on its lines.
	fillsLines bool
}

// calls finds name!(...) in Rust. In C it finds only NAME(...) as a whole statement, where
// no branch of the code around it can be taken for the macro's.
func (r *macroRule) calls(s *Subject) macroCalls {
	text := s.Text
	if !bytes.Contains(text.Text, r.literal) {
		return nil
	}
	calls := macroCalls{}
	tokens := text.Tokens()
	spelled := func(at int) string {
		if at < 0 || at >= len(tokens) {
			return ""
		}
		return string(text.Spelling(tokens[at]))
	}
	for at, token := range tokens {
		if token.Kind != source.Identifier || token.InDirective {
			continue
		}
		open := at + 1
		if text.Language == source.Rust {
			if spelled(open) != "!" {
				continue
			}
			open++
		} else if spelled(open) != "(" {
			continue
		}
		if open >= len(tokens) || !matches(r.glob, spelled(at)) {
			continue
		}
		closer := text.Closer(open)
		if closer == cover.None || text.Language != source.Rust && spelled(closer+1) != ";" {
			continue
		}
		calls.add(text, token, tokens[closer])
	}
	return calls
}

var restOfStatement = regexp.MustCompile(`^\s*;?\s*(//.*|/\*.*\*/\s*)?$`)

func (c macroCalls) add(text *source.File, name, closer source.Token) {
	call := macroCall{Span: cover.Span{Start: text.Position(int(name.Start)), End: text.Position(int(closer.End))}}
	first, last := call.Start.Line(), call.End.Line()
	before := text.Text[text.Start(first):name.Start]
	after := text.Line(last)[text.Offset(last, call.End):]
	call.fillsLines = len(bytes.TrimSpace(before)) == 0 && restOfStatement.Match(after)
	for line := first; line <= last; line++ {
		c[line] = append(c[line], call)
	}
}

// hold reports a place within a call. What starts with the macro's name and has text is the statement itself, and stays.
func (c macroCalls) hold(p cover.Place) bool {
	for _, call := range c[p.Start.Line()] {
		switch {
		case p.Start.Column() == 0 && call.fillsLines:
			return true
		case call.Contains(p.Span) && (p.Start > call.Start || p.Start == p.End):
			return true
		}
	}
	return false
}

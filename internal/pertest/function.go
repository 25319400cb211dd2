package pertest

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// likeness says how well a function's name fits what a user typed.
type likeness uint8

const (
	unlike likeness = iota
	// nearMiss is a name that only resembles it.
	nearMiss
	// sameEnding is app::Parser::dump for Parser::dump.
	sameEnding
	sameName
)

// candidate is a function that a user may mean.
type candidate struct {
	file, function int
	likeness       likeness
	description    string
}

// Function returns the target for the one function that has a name: its symbol, its demangled name, or the end of
// its qualified name. A whole name wins over an ending. The program's names must be resolved.
func Function(ctx context.Context, program *cover.Program, name string) (*Target, error) {
	word := cover.StemOf(name)
	if !identifier.MatchString(word) || strings.HasPrefix(word, "operator") {
		word = ""
	}
	// Most symbols lack the word, and need not be demangled.
	found := bestCandidates(ctx, program, func(symbol string) likeness {
		if !strings.Contains(symbol, word) && !strings.Contains(program.Names.Spell(symbol), word) {
			return unlike
		}
		return compareName(program.Names, symbol, name)
	})
	switch len(found) {
	case 0:
		return nil, explainUnknown(ctx, program, name, word)
	case 1:
		file := new(cover.Viewer).View(program, found[0].file)
		line := file.Functions[found[0].function].Start.Line()
		return &Target{File: file, lines: render.LineRange{First: line, Last: line}, function: found[0].function}, nil
	}
	return nil, diag.Errorf(diag.NoCode, "%d functions have the name %s", len(found), name).
		WithItems(descriptions(found)).WithFix("give one of these names in full, or its SOURCE:LINE in place of --function")
}

var identifier = regexp.MustCompile(`^\w+$`)

func compareName(names *symtab.Table, symbol, typed string) likeness {
	qualified := names.Qualified(symbol)
	best := unlike
	for _, name := range []string{symbol, names.Readable(symbol), qualified, plainPath(qualified)} {
		if name == typed {
			return sameName
		}
		if strings.HasSuffix(name, "::"+typed) {
			best = sameEnding
		}
	}
	// Swift joins its scopes with dots.
	if strings.HasSuffix(qualified, "."+typed) {
		best = sameEnding
	}
	return best
}

var (
	innermostArguments = regexp.MustCompile(`(\w)(?:::)?<[^<>]*>`)
	typeOfMethod       = regexp.MustCompile(`^<([^<>]*?)(?: as [^<>]*)?>`)
)

// plainPath spells a method of Rust as its callers do: app::Stack::drop for <app::Stack<u8> as core::Drop>::drop.
func plainPath(name string) string {
	for innermostArguments.MatchString(name) {
		name = innermostArguments.ReplaceAllString(name, "$1")
	}
	return typeOfMethod.ReplaceAllString(name, "$1")
}

// bestCandidates returns the functions whose symbols are judged best, in the order of files and lines.
func bestCandidates(ctx context.Context, program *cover.Program, judge func(symbol string) likeness) []candidate {
	viewers := make([]cover.Viewer, par.Workers(ctx))
	byFile := make([][]candidate, program.Len())
	par.Each(ctx, program.Len(), func(worker, index int) {
		file := viewers[worker].View(program, index)
		for i, function := range file.Functions {
			c := candidate{file: index, function: i}
			for _, instantiation := range function.Instantiations {
				c.likeness = max(c.likeness, judge(symtab.WithoutFile(program.Names.Name(instantiation.NameHash))))
			}
			if c.likeness != unlike {
				name := program.Names.Readable(function.Symbol(program.Names))
				c.description = fmt.Sprintf("%s at %s:%d", name, file.Path, function.Start.Line())
				byFile[index] = append(byFile[index], c)
			}
		}
	})
	all := slices.Concat(byFile...)
	best := unlike
	for _, c := range all {
		best = max(best, c.likeness)
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return c.likeness < best })
}

// explainUnknown lists the functions whose own word is nearly the one that was typed.
func explainUnknown(ctx context.Context, program *cover.Program, name, word string) error {
	word = strings.ToLower(word)
	near := bestCandidates(ctx, program, func(symbol string) likeness {
		if word != "" && isNear(strings.ToLower(cover.StemOf(program.Names.Readable(symbol))), word) {
			return nearMiss
		}
		return unlike
	})
	if len(near) == 0 {
		return diag.Errorf(diag.NoCode, "no function has the name %s", name).
			WithFix("give a name such as parse or app::Parser::parse; a macro, or a template that nothing uses, has none")
	}
	return diag.Errorf(diag.NoCode, "no function has the name %s, but some have one like it", name).
		WithItems(descriptions(near)).WithFix("give one of these names")
}

// isNear reports a word that holds what was typed, or differs from it in one place by a slip of the fingers.
func isNear(word, typed string) bool {
	if strings.Contains(word, typed) {
		return true
	}
	shorter := min(len(word), len(typed))
	same := 0
	for same < shorter && word[same] == typed[same] {
		same++
	}
	for fromEnd := 1; same < shorter && word[len(word)-fromEnd] == typed[len(typed)-fromEnd]; fromEnd++ {
		same++
	}
	const longestSlip = 2
	return same > longestSlip && max(len(word), len(typed))-same <= longestSlip
}

func descriptions(candidates []candidate) (texts []string) {
	for _, c := range candidates {
		texts = append(texts, c.description)
	}
	return texts
}

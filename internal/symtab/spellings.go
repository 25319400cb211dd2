package symtab

import (
	"slices"
	"strings"
)

// Symbols returns the resolved names without their file prefixes, in order and each once.
func (t *Table) Symbols() []string {
	symbols := make([]string, len(t.names))
	for i, name := range t.names {
		symbols[i] = WithoutFile(name)
	}
	slices.Sort(symbols)
	return slices.Compact(symbols)
}

// SetSpellings takes what a user's demangler made of some Symbols. Like Resolve, it must not run beside other calls.
// Spellings are only for showing names: nothing that decides a count may depend on them.
func (t *Table) SetSpellings(spellings map[string]string) { t.spellings = spellings }

// Spell returns the spelling of a name if it has one, and otherwise its symbol.
func (t *Table) Spell(name string) string {
	symbol := WithoutFile(name)
	if spelling, has := t.spellings[symbol]; has {
		return spelling
	}
	return symbol
}

// Readable is Demangle, except that a spelling comes first.
func (t *Table) Readable(name string) string { return DemangleSymbol(t.Spell(name)) }

// Qualified is QualifiedName, except that a spelling comes first.
func (t *Table) Qualified(name string) string {
	if spelling, has := t.spellings[WithoutFile(name)]; has {
		return nameInDeclaration(spelling)
	}
	return QualifiedName(name)
}

// nameInDeclaration returns the word before the parameters, without its template arguments: "ns::Box::get" for
// "public: int __cdecl ns::Box<int>::get(long)", and "App.Box.get" for "App.Box.get(at: Swift.Int) -> Swift.Int".
// What is too odd for that, such as an operator or a closure, comes back whole.
func nameInDeclaration(declaration string) string {
	if strings.Contains(declaration, "operator") || strings.ContainsAny(declaration, "`#") {
		return declaration
	}
	var word []byte
	depth := 0
	for _, c := range []byte(declaration) {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth > 0:
		case c == '(' && len(word) > 0:
			return string(word)
		case c == ' ':
			word = word[:0]
		default:
			word = append(word, c)
		}
	}
	return declaration
}

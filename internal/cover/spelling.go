package cover

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/symtab"
)

// FamilyOf returns a FlatFunction's Family: what is equal for the instantiations of a template, for the forms
// of a constructor, and for the copies that several units have of a static function. Overloads differ in it.
func FamilyOf(symbol string) uint64 {
	name := symtab.Demangle(symbol)
	if head, _, _ := strings.Cut(name, "("); strings.Contains(head, "<") || strings.Contains(name, ">(") {
		if family := symtab.Family(symbol); family != "" {
			name = family
		}
	}
	return symtab.Hash(name)
}

// spellings are the forms in which inputs can agree on a function's name. Each list is sorted.
type spellings struct {
	// names are demangled, and without the file that clang puts before a static function.
	names []string
	// stems are the same without scopes, template arguments and parameters.
	stems []string
}

func (f *Function) spell(table *symtab.Table) *spellings {
	var s spellings
	for i, instantiation := range f.Instantiations {
		if i > 0 && instantiation.NameHash == f.Instantiations[i-1].NameHash {
			continue
		}
		name := symtab.Demangle(table.Name(instantiation.NameHash))
		s.names = append(s.names, name)
		if stem := StemOf(name); stem != "" {
			s.stems = append(s.stems, stem)
		}
	}
	slices.Sort(s.names)
	slices.Sort(s.stems)
	return &s
}

// StemOf returns a function's own word in its demangled name: "get" for "int ns::Box<int>::get<2>(long) const".
func StemOf(name string) string {
	const operator = "operator"
	if at := strings.LastIndex(name, operator); at >= 0 {
		// The sign of an operator may look like a bracket.
		rest := name[at+len(operator):]
		sign := rest[:len(rest)-len(strings.TrimLeft(rest, "()[]<>=!+-*/%&|^~,"))]
		if sign != "" && !strings.Contains(outsideBrackets(rest[len(sign):]), "::") {
			return operator + sign[:1]
		}
	}
	outside := outsideBrackets(name)
	if at := strings.LastIndexByte(outside, '('); at >= 0 && !strings.Contains(outside[at:], "::") {
		outside = outside[:at]
	}
	outside = strings.TrimRight(outside, ": ")
	return outside[strings.LastIndexAny(outside, ": ")+1:]
}

// outsideBrackets drops template arguments, ABI tags and parameters. It leaves "(" where the last were.
func outsideBrackets(name string) string {
	var outside []byte
	depth := 0
	for _, c := range []byte(name) {
		if depth == 0 && !strings.ContainsRune("<[>])", rune(c)) {
			outside = append(outside, c)
		}
		switch c {
		case '<', '[', '(':
			depth++
		case '>', ']', ')':
			depth = max(0, depth-1)
		}
	}
	return string(outside)
}

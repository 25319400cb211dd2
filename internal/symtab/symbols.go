package symtab

import (
	"cmp"
	"slices"
	"strings"
)

// Symbol is a function in a binary.
type Symbol struct {
	Name    string
	Address uint64
}

// CompareSymbols orders by address. Of the names that one function has, the shortest comes first.
func CompareSymbols(a, b Symbol) int {
	return cmp.Or(cmp.Compare(a.Address, b.Address), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
}

// Symbols is the functions of a binary, in the order of CompareSymbols.
type Symbols []Symbol

// At returns the name of the function that starts at an address.
func (s Symbols) At(address uint64) (string, bool) {
	at, found := slices.BinarySearchFunc(s, address, func(symbol Symbol, address uint64) int {
		return cmp.Compare(symbol.Address, address)
	})
	if !found {
		return "", false
	}
	return s[at].Name, true
}

// Canonical cuts off every suffix of a name but ".__uniq.N", as LLVM does to match functions that it has renamed.
// So "a.c;work.llvm.123" becomes "a.c;work".
func Canonical(name string) string {
	const unique = ".__uniq."
	// A dot in the file prefix, or one that starts the function's name, begins no suffix.
	prefixSize := len(name) - len(WithoutFile(name))
	from := min(len(name), prefixSize+1)
	if at := strings.Index(name[from:], unique); at >= 0 {
		from += at + len(unique)
	}
	if dot := strings.IndexByte(name[from:], '.'); dot >= 0 {
		return name[:from+dot]
	}
	return name
}

// Families lists, by canonical name, the distinct names that have it.
func (s Symbols) Families() map[string][]string {
	families := map[string][]string{}
	for _, symbol := range s {
		if canonical := Canonical(symbol.Name); !slices.Contains(families[canonical], symbol.Name) {
			families[canonical] = append(families[canonical], symbol.Name)
		}
	}
	return families
}

// AddSymbols takes the names of a binary's functions.
func (t *Table) AddSymbols(symbols Symbols) {
	names := make([]string, len(symbols))
	for i, symbol := range symbols {
		names[i] = symbol.Name
	}
	t.AddNames(names)
}

// Targets returns a Lookup for call targets, among the names that are resolved by now.
// Where no name has the hash, it takes the name whose canonical form does, if there is only one.
func (t *Table) Targets() func(hash uint64) (string, bool) {
	const ambiguous = ""
	byCanonical := map[uint64]string{}
	for _, name := range t.names {
		canonical := Canonical(name)
		if canonical == name {
			continue
		}
		hash := Hash(canonical)
		if _, isTaken := byCanonical[hash]; isTaken {
			name = ambiguous
		}
		byCanonical[hash] = name
	}
	return func(hash uint64) (string, bool) {
		if name, found := t.Lookup(hash); found {
			return name, true
		}
		name, found := byCanonical[hash]
		return name, found && name != ambiguous
	}
}

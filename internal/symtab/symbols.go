package symtab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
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

// Coroutines returns the names of the functions that the compiler has split into parts, such as "f" for "f.resume".
// A name that merely holds dots, as Rust's do, is no part of anything.
func (s Symbols) Coroutines() map[string]bool {
	coroutines := map[string]bool{}
	for _, symbol := range s {
		whole := Canonical(symbol.Name)
		suffix := symbol.Name[len(whole):]
		if strings.HasPrefix(suffix+".", ".resume.") {
			coroutines[whole] = true
		}
	}
	return coroutines
}

// Units returns the name hashes of each translation unit in a names section, which has a block for each.
// It leaves out what is damaged, since a Table reports that.
func Units(section []byte) (units [][]uint64) {
	c := wire.New(section, wire.Little, diag.NamesMalformed)
	for block, ok := NextBlock(c); ok; block, ok = NextBlock(c) {
		if text, err := block.text(); err == nil {
			units = append(units, hashEach(text, nil))
		}
	}
	return units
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

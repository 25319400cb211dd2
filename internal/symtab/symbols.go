package symtab

import (
	"cmp"
	"strings"
)

// Symbol is a function in a binary.
type Symbol struct {
	Name          string
	Address, Size uint64
}

// CompareSymbols orders by address. Of the names that one function has, the shortest comes first.
func CompareSymbols(a, b Symbol) int {
	return cmp.Or(cmp.Compare(a.Address, b.Address), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
}

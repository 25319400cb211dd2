package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Named is an instantiation with its name, as the linker knows it.
type Named struct {
	Name  string
	Count uint64
}

// Names returns the names of a function in order, with the counts of each name's variants added.
func (f *Function) Names(names *symtab.Table) []Named {
	all := make([]Named, len(f.Instantiations))
	for i, instantiation := range f.Instantiations {
		all[i] = Named{Name: names.Name(instantiation.NameHash), Count: instantiation.Count}
	}
	slices.SortFunc(all, func(a, b Named) int { return cmp.Compare(a.Name, b.Name) })
	sums := all[:0]
	for _, named := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].Name == named.Name {
			sums[last].Count = profile.Add(sums[last].Count, named.Count)
		} else {
			sums = append(sums, named)
		}
	}
	return sums
}

// Symbol returns the name that stands for a function: the shortest, which is that of its plainest
// instantiation. Of names that are equally short, it is the first in order.
func (f *Function) Symbol(names *symtab.Table) string {
	var shortest string
	for i, instantiation := range f.Instantiations {
		name := names.Name(instantiation.NameHash)
		if i == 0 || len(name) < len(shortest) || (len(name) == len(shortest) && name < shortest) {
			shortest = name
		}
	}
	return shortest
}

// AppendSymbols adds the Symbol of each of some functions.
func AppendSymbols(symbols []string, functions []Function, names *symtab.Table) []string {
	// In a large project each name is far from the last. Fetched together, they take a fraction of the time.
	names.Warm(len(functions), func(i int) uint64 {
		if len(functions[i].Instantiations) == 0 {
			return 0
		}
		return functions[i].Instantiations[0].NameHash
	})
	for i := range functions {
		symbols = append(symbols, functions[i].Symbol(names))
	}
	return symbols
}

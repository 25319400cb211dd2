package lcov

import (
	"cmp"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

// sharedLine is the functions that llvm-cov lists on one line.
type sharedLine struct {
	members []*cover.FlatFunction
	symbols []string
}

func (l *sharedLine) families() []uint64 {
	var families []uint64
	for _, member := range l.members {
		families = append(families, member.Family)
	}
	slices.Sort(families)
	return slices.Compact(families)
}

// joinStems gives one family to the members with one stem, such as Foo::Run and Bar::Run.
func (l *sharedLine) joinStems() {
	families := map[string]uint64{}
	for i, member := range l.members {
		stem := cover.StemOf(symtab.Demangle(l.symbols[i]))
		if _, known := families[stem]; !known {
			families[stem] = member.Family
		}
		member.Family = families[stem]
	}
}

func (l *sharedLine) joinAll() {
	for _, member := range l.members {
		member.Family = l.members[0].Family
	}
}

// fitToTotal joins families until there are as many as llvm-cov's FNF says.
//
// llvm-cov lists each function that a macro defines, all on the macro's line, and gives no columns. But its total
// counts places. Lines with the most names are the likeliest to be macros, so they go first. A step is taken
// only if it brings the number nearer to the total.
func fitToTotal(functions []cover.FlatFunction, symbols []string, total int) {
	byStart := map[cover.Position]*sharedLine{}
	for i := range functions {
		line := byStart[functions[i].Start]
		if line == nil {
			line = &sharedLine{}
			byStart[functions[i].Start] = line
		}
		line.members = append(line.members, &functions[i])
		line.symbols = append(line.symbols, symbols[i])
	}
	excess := -total
	sizes := map[cover.Position]int{}
	for start, line := range byStart {
		sizes[start] = len(line.families())
		excess += sizes[start]
	}
	for _, join := range []func(*sharedLine){(*sharedLine).joinStems, (*sharedLine).joinAll} {
		starts := slices.SortedFunc(maps.Keys(sizes), func(a, b cover.Position) int {
			return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
		})
		for _, start := range starts {
			if excess > 0 && sizes[start] > 1 {
				gain := byStart[start].try(join, 2*excess-1)
				sizes[start] -= gain
				excess -= gain
			}
		}
	}
}

// try joins families and returns how many fewer there are. It undoes that, and returns 0, if it is more than most.
func (l *sharedLine) try(join func(*sharedLine), most int) int {
	before := make([]uint64, len(l.members))
	for i, member := range l.members {
		before[i] = member.Family
	}
	size := len(l.families())
	join(l)
	if gain := size - len(l.families()); gain <= most {
		return gain
	}
	for i, member := range l.members {
		member.Family = before[i]
	}
	return 0
}

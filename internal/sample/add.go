package sample

import (
	"math"
	"math/bits"
	"slices"
)

// Trouble is what went wrong in adding one function to another.
type Trouble uint8

// The troubles. Where there are several, the first is reported.
const (
	NoTrouble Trouble = iota
	// Overflow means that a count stopped at the largest number.
	Overflow
	// ChecksumMismatch means that the function, or one inlined in it, was left out: it is from another build.
	ChecksumMismatch
)

// Add adds weight times the samples of other to f, and shares no list with it. f keeps its name, context and
// attributes, unless it has no name yet.
func (f *Function) Add(other *Function, weight uint64) Trouble {
	a := adder{weight: weight}
	a.function(f, other)
	return a.trouble
}

// An adder adds functions with one weight, and remembers the first trouble.
type adder struct {
	weight  uint64
	trouble Trouble
	store
}

func (a *adder) note(trouble Trouble) {
	if a.trouble == NoTrouble {
		a.trouble = trouble
	}
}

func (a *adder) count(sum *uint64, count uint64) {
	high, low := bits.Mul64(count, a.weight)
	result, carry := bits.Add64(*sum, low, 0)
	if high|carry != 0 {
		result = math.MaxUint64
		a.note(Overflow)
	}
	*sum = result
}

func (a *adder) function(sum, other *Function) {
	if sum.Name == "" {
		sum.Name, sum.Context, sum.Attributes = other.Name, other.Context, other.Attributes
	}
	if sum.Checksum != 0 && sum.Checksum != other.Checksum {
		a.note(ChecksumMismatch)
		return
	}
	sum.Checksum = other.Checksum
	a.count(&sum.Total, other.Total)
	a.count(&sum.Head, other.Head)
	sum.Lines = addSorted(a, a.lines, sum.Lines, other.Lines, compareLines, (*adder).line)
	sum.Inlined = addSorted(a, a.callees, sum.Inlined, other.Inlined, compareInlined, (*adder).inlined)
	sum.VTables = addSorted(a, nil, sum.VTables, other.VTables, compareSites, (*adder).site)
}

func (a *adder) line(sum, other *Line) {
	sum.Location = other.Location
	a.count(&sum.Count, other.Count)
	if len(other.Calls) == 0 {
		return
	}
	sum.Calls = addSorted(a, a.targets, sum.Calls, other.Calls, compareTargets, (*adder).target)
}

func (a *adder) inlined(sum, other *Inlined) {
	sum.At = other.At
	a.function(&sum.Function, &other.Function)
}

func (a *adder) site(sum, other *VTableSite) {
	sum.Location = other.Location
	sum.Tables = addSorted(a, a.targets, sum.Tables, other.Tables, compareTargets, (*adder).target)
}

func (a *adder) target(sum, other *Target) {
	sum.Name = other.Name
	a.count(&sum.Count, other.Count)
}

func compareLines(a, b *Line) int       { return a.Compare(b.Location) }
func compareSites(a, b *VTableSite) int { return a.Compare(b.Location) }
func compareTargets(a, b *Target) int   { return a.Name.Compare(b.Name) }

func compareInlined(a, b *Inlined) int {
	if a.At != b.At {
		return a.At.Compare(b.At)
	}
	return a.Name.Compare(b.Name)
}

// addSorted adds each item of others to the item of sums with its key, or to a new zero item, which add gives the key.
// It works in place as long as sums has every key. Otherwise the result comes from the pool.
func addSorted[T any](
	a *adder, from *pool[T], sums, others []T, compare func(a, b *T) int, add func(a *adder, sum, other *T),
) []T {
	// sums[:next] is finished.
	next := 0
	for ; len(others) > 0 && next < len(sums); next++ {
		order := compare(&sums[next], &others[0])
		if order > 0 {
			break
		}
		if order == 0 {
			add(a, &sums[next], &others[0])
			others = others[1:]
		}
	}
	if len(others) == 0 {
		return sums
	}
	var zero T
	merged := append(from.take(len(sums)+len(others)), sums[:next]...)
	rest := sums[next:]
	for len(others) > 0 {
		order := 1
		if len(rest) > 0 {
			order = compare(&rest[0], &others[0])
		}
		if order > 0 {
			merged = append(merged, zero)
		} else {
			merged, rest = append(merged, rest[0]), rest[1:]
		}
		if order >= 0 {
			add(a, &merged[len(merged)-1], &others[0])
			others = others[1:]
		}
	}
	return append(merged, rest...)
}

// Normalize sorts the lists of f and of all that is inlined in it, and adds up the items that have the same key.
func (f *Function) Normalize() {
	for i := range f.Inlined {
		f.Inlined[i].Normalize()
	}
	a := adder{weight: 1}
	a.normalize(f)
}

// normalize is Normalize for a function whose inlined functions are in order already.
func (a *adder) normalize(f *Function) {
	for i := range f.Lines {
		if line := &f.Lines[i]; len(line.Calls) > 1 {
			line.Calls = fold(a, line.Calls, compareTargets, (*adder).target)
		}
	}
	for i := range f.VTables {
		f.VTables[i].Tables = fold(a, f.VTables[i].Tables, compareTargets, (*adder).target)
	}
	f.Lines = fold(a, f.Lines, compareLines, (*adder).line)
	f.Inlined = fold(a, f.Inlined, compareInlined, (*adder).inlined)
	f.VTables = fold(a, f.VTables, compareSites, (*adder).site)
}

// fold sorts items in place, and adds each to the first that has its key.
func fold[T any](a *adder, items []T, compare func(a, b *T) int, add func(a *adder, sum, other *T)) []T {
	inOrder := true
	for i := 1; i < len(items) && inOrder; i++ {
		inOrder = compare(&items[i-1], &items[i]) < 0
	}
	if inOrder {
		return items
	}
	sortItems(items, compare)
	last := 0
	for i := 1; i < len(items); i++ {
		if compare(&items[last], &items[i]) == 0 {
			add(a, &items[last], &items[i])
			continue
		}
		last++
		items[last] = items[i]
	}
	return items[:last+1]
}

// sortItems is a stable sort. It sorts short lists by insertion, because the library's sort
// compares copies, and taking their addresses would move each to the heap.
func sortItems[T any](items []T, compare func(a, b *T) int) {
	if len(items) > 16 {
		slices.SortStableFunc(items, func(a, b T) int { return compare(&a, &b) })
		return
	}
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && compare(&items[j], &items[j-1]) < 0; j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
}

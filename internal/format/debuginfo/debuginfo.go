// Package debuginfo finds, in DWARF, the functions and lines that an address is in.
package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"

	"github.com/profcov/profcov/internal/object"
)

// Frame is a place in a function.
type Frame struct {
	// Name is the linkage name, if there is one.
	Name, File                 string
	Line, Column, FunctionLine uint32
}

// Index reads each compilation unit when it is first asked about. It is for one goroutine.
type Index struct {
	debug *object.Debug
	units []extent[*unit]
}

type extent[T any] struct {
	start, end uint64
	value      T
}

// find takes extents in order, of which the last to start wins.
func find[T any](extents []extent[T], address uint64) (value T, found bool) {
	at := sort.Search(len(extents), func(i int) bool { return extents[i].start > address }) - 1
	if at < 0 || address >= extents[at].end {
		return value, false
	}
	return extents[at].value, true
}

func sortExtents[T any](extents []extent[T]) {
	slices.SortStableFunc(extents, func(a, b extent[T]) int { return cmp.Compare(a.start, b.start) })
}

type unit struct {
	entry     *dwarf.Entry
	isRead    bool
	functions []extent[*scope]
	rows      []extent[Frame]
	files     []*dwarf.LineFile
}

// scope is a function, or a copy of one that was inlined.
type scope struct {
	entry   *dwarf.Entry
	inlined []extent[*scope]
}

// NewIndex reads the list of units.
func NewIndex(debug *object.Debug) *Index {
	x := &Index{debug: debug}
	for entries := debug.Reader(); ; entries.SkipChildren() {
		entry, _ := entries.Next()
		if entry == nil || entry.Tag == 0 {
			break
		}
		x.units = appendRanges(x.units, debug, entry, &unit{entry: entry})
	}
	sortExtents(x.units)
	return x
}

func appendRanges[T any](extents []extent[T], debug *object.Debug, entry *dwarf.Entry, value T) []extent[T] {
	ranges, _ := debug.Ranges(entry)
	for _, r := range ranges {
		// Linkers move the code that they drop to address 0.
		if r[0] != 0 && r[0] < r[1] {
			extents = append(extents, extent[T]{r[0], r[1], value})
		}
	}
	return extents
}

func (x *Index) readScopes(u *unit) {
	entries := x.debug.Reader()
	entries.Seek(u.entry.Offset)
	// open has, for each level of the tree, the scope that it is in.
	var open, all []*scope
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		var current *scope
		if len(open) > 0 {
			current = open[len(open)-1]
		}
		switch own := (&scope{entry: entry}); {
		case entry.Tag == 0 && len(open) > 0:
			open = open[:len(open)-1]
		case entry.Tag == dwarf.TagSubprogram:
			u.functions, current, all = appendRanges(u.functions, x.debug, entry, own), own, append(all, own)
		case entry.Tag == dwarf.TagInlinedSubroutine && current != nil:
			current.inlined = appendRanges(current.inlined, x.debug, entry, own)
			current, all = own, append(all, own)
		}
		if entry.Children {
			open = append(open, current)
		}
		if len(open) == 0 {
			break
		}
	}
	sortExtents(u.functions)
	for _, s := range all {
		sortExtents(s.inlined)
	}
}

// readRows indexes the whole table, since its sequences need not be in order.
func (x *Index) readRows(u *unit) {
	lines, _ := x.debug.LineReader(u.entry)
	if lines == nil {
		return
	}
	var row, next dwarf.LineEntry
	for row.EndSequence = true; lines.Next(&next) == nil; row = next {
		if !row.EndSequence && row.Address < next.Address && row.File != nil {
			u.rows = append(u.rows, extent[Frame]{row.Address, next.Address, Frame{File: row.File.Name, Line: uint32(row.Line), Column: uint32(row.Column)}})
		}
	}
	u.files = lines.Files()
	sortExtents(u.rows)
}

func number(value any) uint32 {
	n, _ := value.(int64)
	return uint32(n)
}

// Frames returns the functions at an address, from the innermost that was inlined to the one that was called.
func (x *Index) Frames(address uint64) (frames []Frame) {
	u, found := find(x.units, address)
	if !found {
		return nil
	}
	if !u.isRead {
		u.isRead = true
		x.readScopes(u)
		x.readRows(u)
	}
	var chain []*scope
	for s, found := find(u.functions, address); found; s, found = find(s.inlined, address) {
		chain = append(chain, s)
	}
	frame, _ := find(u.rows, address)
	for _, s := range slices.Backward(chain) {
		frame.Name, frame.FunctionLine = x.debug.LinkageName(s.entry), number(x.debug.Inherited(s.entry, dwarf.AttrDeclLine))
		frames = append(frames, frame)
		frame = Frame{Line: number(s.entry.Val(dwarf.AttrCallLine)), Column: number(s.entry.Val(dwarf.AttrCallColumn))}
		if file := number(s.entry.Val(dwarf.AttrCallFile)); uint64(file) < uint64(len(u.files)) && u.files[file] != nil {
			frame.File = u.files[file].Name
		}
	}
	return frames
}

// Names lists the linkage names of all functions, inlined ones too.
func Names(debug *object.Debug) (names []string) {
	entries := debug.Reader()
	for entry, _ := object.NextEntry(entries); entry != nil; entry, _ = object.NextEntry(entries) {
		if entry.Tag == dwarf.TagSubprogram {
			names = append(names, debug.LinkageName(entry))
		}
	}
	return names
}

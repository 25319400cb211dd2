// Package debuginfo finds, in DWARF, the functions and lines that an address is in.
//
// Heap profiles need it to turn return addresses into frames, and indirect calls to find their lines.
// Damaged DWARF is not an error here: what cannot be read gives no frames, and the caller decides what that means.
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
	Name         string
	File         string
	Line, Column uint32
	// FunctionLine is where the function is declared.
	FunctionLine uint32
}

// Index looks up addresses. It borrows the DWARF that it was made from, and reads each
// compilation unit when it is first asked about, so it is for one goroutine.
type Index struct {
	debug *object.Debug
	units []extent[*unit]
}

// extent gives a value to the addresses from start up to, but not including, end.
type extent[T any] struct {
	start, end uint64
	value      T
}

// find looks an address up in sorted extents. Only the last to start at or before it is tried.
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

// unit is a compilation unit. All but its entry is empty until isRead is set.
type unit struct {
	entry     *dwarf.Entry
	isRead    bool
	functions []extent[*scope]
	rows      []extent[Frame] // the line table; its frames have no function yet
	files     []*dwarf.LineFile
}

// scope is a function, or a copy of one that was inlined.
type scope struct {
	entry   *dwarf.Entry
	inlined []extent[*scope]
}

// endOfChildren is the tag of the null entry that closes a level of the tree.
const endOfChildren dwarf.Tag = 0

// NewIndex reads the list of units.
func NewIndex(debug *object.Debug) *Index {
	x := &Index{debug: debug}
	entries := debug.Reader()
	for {
		entry, _ := entries.Next()
		if entry == nil || entry.Tag == endOfChildren {
			break
		}
		x.units = appendRanges(x.units, debug, entry, &unit{entry: entry})
		entries.SkipChildren()
	}
	sortExtents(x.units)
	return x
}

// appendRanges adds an extent with the value for each range of code that an entry covers.
func appendRanges[T any](extents []extent[T], debug *object.Debug, entry *dwarf.Entry, value T) []extent[T] {
	ranges, _ := debug.Ranges(entry)
	for _, bounds := range ranges {
		start, end := bounds[0], bounds[1]
		// Linkers move the code that they drop to address 0.
		if start != 0 && start < end {
			extents = append(extents, extent[T]{start: start, end: end, value: value})
		}
	}
	return extents
}

// readScopes builds the tree of a unit's functions and of what was inlined into them.
func (x *Index) readScopes(u *unit) {
	entries := x.debug.Reader()
	entries.Seek(u.entry.Offset)
	var all []*scope
	// enclosing has, for each open level of the tree, the scope that it is in, or nil.
	var enclosing []*scope
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		var current *scope
		if len(enclosing) > 0 {
			current = enclosing[len(enclosing)-1]
		}
		switch {
		case entry.Tag == endOfChildren && len(enclosing) > 0:
			enclosing = enclosing[:len(enclosing)-1]
		case entry.Tag == dwarf.TagSubprogram:
			current = &scope{entry: entry}
			u.functions = appendRanges(u.functions, x.debug, entry, current)
			all = append(all, current)
		case entry.Tag == dwarf.TagInlinedSubroutine && current != nil:
			caller := current
			current = &scope{entry: entry}
			caller.inlined = appendRanges(caller.inlined, x.debug, entry, current)
			all = append(all, current)
		}
		if entry.Children {
			enclosing = append(enclosing, current)
		}
		if len(enclosing) == 0 {
			break // The unit has ended.
		}
	}
	sortExtents(u.functions)
	for _, s := range all {
		sortExtents(s.inlined)
	}
}

// readRows indexes the whole line table, since its sequences need not be in order.
func (x *Index) readRows(u *unit) {
	lines, _ := x.debug.LineReader(u.entry)
	if lines == nil {
		return
	}
	// A row lasts until the address of the next, unless it ends a sequence.
	row := dwarf.LineEntry{EndSequence: true}
	var next dwarf.LineEntry
	for lines.Next(&next) == nil {
		if !row.EndSequence && row.Address < next.Address && row.File != nil {
			place := Frame{File: row.File.Name, Line: uint32(row.Line), Column: uint32(row.Column)}
			u.rows = append(u.rows, extent[Frame]{start: row.Address, end: next.Address, value: place})
		}
		row = next
	}
	u.files = lines.Files()
	sortExtents(u.rows)
}

// unitAt returns the unit that holds an address, read in full.
func (x *Index) unitAt(address uint64) (*unit, bool) {
	u, found := find(x.units, address)
	if found && !u.isRead {
		u.isRead = true
		x.readScopes(u)
		x.readRows(u)
	}
	return u, found
}

// framesOrLine is Frames, or else one frame without a name from the line table.
// Under -gline-tables-only, a function into which nothing was inlined has no more than that.
func (x *Index) framesOrLine(address uint64) []Frame {
	if frames := x.Frames(address); frames != nil {
		return frames
	}
	if u, found := x.unitAt(address); found {
		if row, hasRow := find(u.rows, address); hasRow {
			return []Frame{row}
		}
	}
	return nil
}

// Frames returns the functions at an address, from the innermost that was inlined to the one that
// was called. It returns nil if the address is in no function.
func (x *Index) Frames(address uint64) (frames []Frame) {
	u, found := x.unitAt(address)
	if !found {
		return nil
	}
	// The line table places the innermost function. Each of the others is at the call that was inlined.
	frame, _ := find(u.rows, address)
	for _, s := range slices.Backward(u.scopesAt(address)) {
		frame.Name = x.debug.LinkageName(s.entry)
		frame.FunctionLine = number(x.debug.Inherited(s.entry, dwarf.AttrDeclLine))
		frames = append(frames, frame)
		frame = u.callSite(s)
	}
	return frames
}

// scopesAt returns the scopes that contain an address, outermost first.
func (u *unit) scopesAt(address uint64) (chain []*scope) {
	candidates := u.functions
	for {
		s, found := find(candidates, address)
		if !found {
			return chain
		}
		chain = append(chain, s)
		candidates = s.inlined
	}
}

// callSite returns the place of the call that an inlined scope stands for.
func (u *unit) callSite(s *scope) Frame {
	frame := Frame{
		Line:   number(s.entry.Val(dwarf.AttrCallLine)),
		Column: number(s.entry.Val(dwarf.AttrCallColumn)),
	}
	file := number(s.entry.Val(dwarf.AttrCallFile))
	if uint64(file) < uint64(len(u.files)) && u.files[file] != nil {
		frame.File = u.files[file].Name
	}
	return frame
}

// number returns the value of a numeric attribute, or 0 if it is missing.
func number(value any) uint32 {
	n, _ := value.(int64)
	return uint32(n)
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

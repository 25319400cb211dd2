package memory

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/wire"
)

// The kinds of a core's notes.
const (
	noteStatus = 1          // NT_PRSTATUS, one for each thread
	noteFiles  = 0x46494c45 // NT_FILE
)

// ReadCore reads an ELF core file, and borrows its bytes. One that is cut short gives the memory that it has.
func ReadCore(data []byte) (*Image, error) {
	segments, target, err := object.Segments(data)
	if err != nil {
		return nil, err
	}
	m := &Image{placed: true, isCore: true}
	paths := map[uint64]string{}
	unclaimed := uint64(len(data)) // Segments that overlap must not multiply the work.
	for _, s := range segments {
		stored := data[min(s.Offset, uint64(len(data))):]
		stored = stored[:min(s.Stored, uint64(len(stored)), unclaimed)]
		unclaimed -= uint64(len(stored))
		switch s.Kind {
		case elf.PT_LOAD:
			m.pieces = append(m.pieces, object.Section{Data: stored, Address: s.Address})
		case elf.PT_NOTE:
			m.readNotes(stored, target, paths)
		}
	}
	slices.SortStableFunc(m.pieces, func(a, b object.Section) int { return cmp.Compare(a.Address, b.Address) })
	for _, piece := range m.pieces {
		if module, isModule := moduleAt(piece); isModule {
			module.Path = paths[piece.Address]
			m.Modules = append(m.Modules, module)
		}
	}
	return m, nil
}

// readNotes takes the first signal that a thread got, and fills paths.
func (m *Image) readNotes(notes []byte, target object.Target, paths map[uint64]string) {
	const signalAt = 12
	object.EachNote(notes, target.Order, func(owner string, kind uint32, contents []byte) {
		if owner != "CORE" {
			return
		}
		switch {
		case kind == noteFiles:
			readPaths(paths, wire.New(contents, target.Order, diag.ObjectMalformed), target.PointerSize)
		case kind == noteStatus && len(contents) >= signalAt+2 && m.Signal == 0:
			m.Signal = int(target.Order.U16(contents[signalAt:]))
		}
	})
}

// readPaths records the file that is mapped at each address. The note is:
//
//	count | page size | {start | end | offset}... | paths
func readPaths(paths map[uint64]string, c *wire.Cursor, word int) {
	count := c.Word(word)
	c.Word(word) // page size
	rangeSize := 3 * word
	ranges := c.Sub("mapped files", uint64(rangeSize*c.Fit("mapped files", count, rangeSize)))
	for path := range bytes.SplitSeq(c.Rest(), []byte{0}) {
		start := ranges.Word(word)
		ranges.Word(word) // end
		ranges.Word(word) // offset
		if ranges.OK() {
			paths[start] = string(path)
		}
	}
}

// moduleAt reads the first page of a mapped binary, which the kernel dumps for this purpose.
func moduleAt(piece object.Section) (module Module, found bool) {
	const pageSize = 4096
	segments, target, _ := object.Segments(piece.Data)
	for _, s := range segments {
		switch {
		case s.Kind == elf.PT_LOAD && !found:
			linkedAt := s.Address - s.Offset
			module.shift = piece.Address - linkedAt
			found = true
		case s.Kind == elf.PT_NOTE && module.BuildID == "":
			if notes, isThere := wire.Slice(piece.Data, s.Offset, min(s.Stored, pageSize)); isThere {
				module.BuildID = object.BuildIDInNotes(notes, target.Order)
			}
		}
	}
	return module, found
}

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
	unclaimed := uint64(len(data)) // Segments that overlap must not multiply the work.
	for _, s := range segments {
		stored := data[min(s.Offset, uint64(len(data))):]
		stored = stored[:min(s.Stored, uint64(len(stored)), unclaimed)]
		unclaimed -= uint64(len(stored))
		switch s.Kind {
		case elf.PT_LOAD:
			m.pieces = append(m.pieces, object.Section{Data: stored, Address: s.Address})
		case elf.PT_NOTE:
			m.readNotes(stored, target)
		}
	}
	slices.SortStableFunc(m.pieces, func(a, b object.Section) int { return cmp.Compare(a.Address, b.Address) })
	paths := map[uint64]string{}
	for _, mapping := range m.mappings {
		paths[mapping.Start] = mapping.Path
	}
	for _, piece := range m.pieces {
		if module, isModule := moduleAt(piece); isModule {
			module.Path = paths[piece.Address]
			m.Modules = append(m.Modules, module)
		}
	}
	return m, nil
}

// readNotes takes the mapped files, and the first signal that a thread got.
func (m *Image) readNotes(notes []byte, target object.Target) {
	const signalAt = 12
	byDebugger := false
	object.EachNote(notes, target.Order, func(owner string, kind uint32, contents []byte) {
		switch {
		case owner == "GDB":
			byDebugger = true
		case owner != "CORE":
		case kind == noteFiles:
			m.mappings = readMappings(wire.New(contents, target.Order, diag.ObjectMalformed), target.PointerSize)
		case kind == noteStatus && len(contents) >= signalAt+2 && m.Signal == 0:
			m.Signal = int(target.Order.U16(contents[signalAt:]))
		}
	})
	// A debugger also records the signal by which it paused the process.
	const interrupt, breakpoint, stop = 2, 5, 19
	if m.Signal == stop || byDebugger && (m.Signal == interrupt || m.Signal == breakpoint) {
		m.Signal = 0
	}
}

// readMappings decodes the note of mapped files:
//
//	count | page size | {start | end | offset in pages}... | paths
func readMappings(c *wire.Cursor, word int) (mappings []Mapping) {
	count := c.Word(word)
	pageSize := c.Word(word)
	rangeSize := 3 * word
	ranges := c.Sub("mapped files", uint64(rangeSize*c.Fit("mapped files", count, rangeSize)))
	for path := range bytes.SplitSeq(c.Rest(), []byte{0}) {
		m := Mapping{Path: string(path)}
		m.Start = ranges.Word(word)
		m.End = ranges.Word(word)
		m.offset = ranges.Word(word) * pageSize
		if ranges.OK() {
			mappings = append(mappings, m)
		}
	}
	return mappings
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

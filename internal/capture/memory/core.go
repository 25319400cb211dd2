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

const (
	noteStatus = 1
	noteFiles  = 0x46494c45
)

// ReadCore reads an ELF core file. One that is cut short gives the memory that it has.
func ReadCore(data []byte) (*Image, error) {
	segments, target, err := object.Segments(data)
	if err != nil {
		return nil, err
	}
	m, paths := &Image{placed: true, isCore: true}, map[uint64]string{}
	unclaimed := uint64(len(data))
	for _, s := range segments {
		stored := data[min(s.Offset, uint64(len(data))):]
		stored = stored[:min(s.Stored, uint64(len(stored)), unclaimed)]
		switch unclaimed -= uint64(len(stored)); s.Kind {
		case elf.PT_LOAD:
			m.pieces = append(m.pieces, object.Section{Data: stored, Address: s.Address})
		case elf.PT_NOTE:
			object.EachNote(stored, target.Order, func(owner string, kind uint32, contents []byte) {
				if owner == "CORE" && kind == noteFiles {
					readPaths(paths, wire.New(contents, target.Order, diag.ObjectMalformed), target.PointerSize)
				} else if owner == "CORE" && kind == noteStatus && len(contents) >= 14 && m.Signal == 0 {
					m.Signal = int(target.Order.U16(contents[12:]))
				}
			})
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

// readPaths reads: count | page size | {start | end | offset}... | paths
func readPaths(paths map[uint64]string, c *wire.Cursor, word int) {
	count, _ := c.Word(word), c.Word(word)
	ranges := c.Sub("mapped files", uint64(3*word*c.Fit("mapped files", count, 3*word)))
	for path := range bytes.SplitSeq(c.Rest(), []byte{0}) {
		if start, _, _ := ranges.Word(word), ranges.Word(word), ranges.Word(word); ranges.OK() {
			paths[start] = string(path)
		}
	}
}

// moduleAt reads the first page of a mapped binary, which the kernel dumps for this purpose.
func moduleAt(piece object.Section) (module Module, found bool) {
	segments, target, _ := object.Segments(piece.Data)
	for _, s := range segments {
		if s.Kind == elf.PT_LOAD && !found {
			module.shift, found = piece.Address-(s.Address-s.Offset), true
		}
		if notes, isThere := wire.Slice(piece.Data, s.Offset, min(s.Stored, 4096)); s.Kind == elf.PT_NOTE && isThere && module.BuildID == "" {
			module.BuildID = object.BuildIDInNotes(notes, target.Order)
		}
	}
	return module, found
}

package object

import (
	"debug/elf"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// Segment is an entry of an ELF file's program headers.
type Segment struct {
	Kind  elf.ProgType
	Flags elf.ProgFlag
	// The file has Stored bytes of the segment at Offset, which are loaded at Address.
	Offset, Address, Stored uint64
	// LoadAddress differs from Address if the program itself must copy the bytes from there.
	LoadAddress uint64
}

// IsCore reports whether a file starts like the dump of a process.
func IsCore(head []byte) bool {
	return isELF(head) && len(head) >= 18 && elf.Type(elfOrder(head).U16(head[16:])) == elf.ET_CORE
}

func elfOrder(head []byte) wire.Order { return elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB }

// Segments reads the program headers, which need only the start of an ELF file.
func Segments(data []byte) (all []Segment, target Target, err error) {
	if !isELF(data) || len(data) < elf.EI_NIDENT {
		return nil, target, diag.Errorf(diag.ObjectMalformed, "not an ELF file")
	}
	target = elfTarget(data)
	word := target.PointerSize
	c := wire.New(data, target.Order, diag.ObjectMalformed)
	c.Seek("the ELF header", uint64(24+word))
	tableAt := c.Word(word)
	sectionsAt := c.Word(word)
	c.Bytes("the ELF header", 8)
	count := uint64(c.U16())
	// A number too large for the header is kept in the first section.
	if count == math.MaxUint16 {
		c.Seek("the number of segments", sectionsAt+uint64(12+4*word))
		count = uint64(c.U32())
	}
	c.Seek("the program headers", tableAt)
	all = make([]Segment, c.Fit("segments", count, 8+6*word))
	for i := range all {
		all[i] = readSegment(c, word)
	}
	return all, target, c.Err()
}

// readSegment reads a program header, where the place of the flags depends on the size of a word.
func readSegment(c *wire.Cursor, word int) (s Segment) {
	s.Kind = elf.ProgType(c.U32())
	if word == 8 {
		s.Flags = elf.ProgFlag(c.U32())
	}
	s.Offset = c.Word(word)
	s.Address = c.Word(word)
	s.LoadAddress = c.Word(word)
	s.Stored = c.Word(word)
	c.Word(word) // size in memory
	if word == 4 {
		s.Flags = elf.ProgFlag(c.U32())
	}
	c.Word(word) // alignment
	return s
}

// EachNote visits ELF notes in order. One that is cut short has no contents, and is the last.
func EachNote(notes []byte, order wire.Order, visit func(owner string, kind uint32, contents []byte)) {
	c := wire.New(notes, order, diag.ObjectMalformed)
	for c.Remaining() > 0 {
		nameSize := c.U32()
		size := c.U32()
		kind := c.U32()
		owner := wire.CString(c.Bytes("a note", uint64(nameSize)), 0)
		c.Align(4)
		visit(string(owner), kind, c.Bytes("a note", uint64(size)))
		c.Align(4)
	}
}

// BuildIDInNotes returns the GNU build ID among ELF notes, or "".
func BuildIDInNotes(notes []byte, order wire.Order) (id string) {
	const gnuBuildID = 3
	EachNote(notes, order, func(owner string, kind uint32, contents []byte) {
		if owner == "GNU" && kind == gnuBuildID && id == "" {
			id = string(contents)
		}
	})
	return id
}

// ExecutableSegments lists the executable segments of an ELF file.
func (f *File) ExecutableSegments() []Segment {
	all, _, _ := Segments(f.data)
	return slices.DeleteFunc(all, func(s Segment) bool { return s.Kind != elf.PT_LOAD || s.Flags&elf.PF_X == 0 })
}

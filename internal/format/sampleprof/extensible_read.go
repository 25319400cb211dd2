package sampleprof

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/wire"
)

// sectionRowSize is the size of a row in the table of sections: four numbers of 8 bytes.
const sectionRowSize = 4 * 8

// The sections of a file may hold this much together, once inflated. Real profiles shrink about 5 times.
const (
	freeSectionBytes = 8 << 20
	maxSectionRatio  = 100
)

type extensibleReader struct {
	*decoder
	file *File
	data []byte
	// budget is how many more bytes the sections may hold.
	budget uint64
}

// readExtensible reads the sections in the order of their table, where each comes after those that it refers to.
// The exception is metadata, which is read last, when all functions are there.
func readExtensible(data []byte, file *File) error {
	r := extensibleReader{newDecoder(data), file, data, freeSectionBytes + maxSectionRatio*uint64(len(data))}
	if err := r.readVersion(); err != nil {
		return err
	}
	file.Sections = make([]Section, r.Fit("sections", r.U64(), sectionRowSize))
	for i := range file.Sections {
		file.Sections[i] = Section{Type: SectionType(r.U64()), Flags: r.U64(), Offset: r.U64(), Size: r.U64()}
	}
	if !r.OK() {
		return r.failure()
	}
	for _, section := range file.Sections {
		if err := r.readSection(section, r.readerOf(section)); err != nil {
			return err
		}
	}
	file.Functions = r.Functions()
	slices.Sort(file.Symbols)
	file.Symbols = slices.Compact(file.Symbols)
	return r.readAllMetadata()
}

// readerOf returns nil for a section that is passed over. Offsets only serve a compiler that wants few functions.
func (r *extensibleReader) readerOf(section Section) func() {
	switch section.Type {
	case SummarySection:
		return func() { r.readTraits(section.Flags) }
	case NamesSection:
		if section.Flags&FlagMD5 != 0 {
			return func() { r.readHashes(section.Flags&FlagFixedMD5 != 0) }
		}
		return r.readNames
	case ContextsSection:
		return r.readContexts
	case FunctionsSection:
		return r.readFunctions
	case SymbolsSection:
		return r.readSymbols
	}
	return nil
}

// readSection points the decoder at the contents of a section, and calls read, which must use them up.
func (r *extensibleReader) readSection(section Section, read func()) error {
	if section.Size == 0 {
		return nil
	}
	stored, isInside := wire.Slice(r.data, section.Offset, section.Size)
	if !isInside {
		return diag.Errorf(diag.ProfileTruncated,
			"expected a section of %d bytes at offset %d, but the file ends at %d",
			section.Size, section.Offset, len(r.data)).WithFix("copy the profile again, or make it again")
	}
	if read == nil {
		return nil
	}
	r.Cursor = newCursor(stored)
	r.Base = int64(section.Offset)
	if section.Flags&FlagCompressed != 0 {
		r.inflate()
	} else {
		r.spend(section.Size)
	}
	if r.OK() {
		read()
	}
	if r.Remaining() > 0 {
		r.reject("a section has %d bytes after its contents", r.Remaining())
	}
	return r.failure()
}

func (r *extensibleReader) spend(size uint64) {
	if size > r.budget {
		r.reject("the sections claim to hold more than %d times the file's size, past the limit", maxSectionRatio)
		return
	}
	r.budget -= size
}

// inflate replaces the cursor by one over the inflated section.
func (r *extensibleReader) inflate() {
	size := r.ULEB()
	r.spend(size)
	packed := r.Bytes("compressed data", r.ULEB())
	if !r.OK() {
		return
	}
	plain, err := wire.Inflate(packed, size)
	if err != nil {
		r.reject("a compressed section is damaged: %v", err)
		return
	}
	base := r.Base
	r.Cursor = newCursor(plain)
	r.Base = base
}

func (r *extensibleReader) readTraits(flags uint64) {
	r.file.Summary = r.readSummary()
	r.file.Partial = flags&FlagPartial != 0
	r.file.Contexts = flags&FlagContexts != 0
	r.file.FlowSensitive = flags&FlagFlowSensitive != 0
	r.file.PreInlined = flags&FlagPreInlined != 0
	r.hasContexts = r.file.Contexts
	r.hasVTables = flags&FlagVTables != 0
}

func (r *extensibleReader) readHashes(isFixed bool) {
	read, size := r.ULEB, 1
	if isFixed {
		read, size = r.U64, 8
	}
	r.file.Hashed = true
	r.names = make([]sample.Name, r.Count("hashes of names", size))
	for i := range r.names {
		r.names[i] = sample.HashedName(read())
	}
}

func (r *extensibleReader) readContexts() {
	r.contexts = make([][]sample.Frame, r.Count("contexts", 4))
	for i := range r.contexts {
		frames := make([]sample.Frame, r.Count("frames", 3))
		if len(frames) == 0 {
			r.reject("context %d has no frames", i)
			return
		}
		for j := range frames {
			frames[j] = sample.Frame{Name: r.name(), At: r.location()}
		}
		frames[len(frames)-1].At = sample.Location{}
		r.contexts[i] = frames
	}
}

func (r *extensibleReader) readSymbols() {
	list := string(r.Bytes("symbols", uint64(r.Remaining())))
	r.file.Symbols = slices.AppendSeq(r.file.Symbols, strings.FieldsFuncSeq(list, func(c rune) bool { return c == 0 }))
}

func (r *extensibleReader) readAllMetadata() error {
	var index *sample.Index
	for _, section := range r.file.Sections {
		if section.Type != MetadataSection || section.Size == 0 {
			continue
		}
		if index == nil {
			index = sample.NewIndex(len(r.file.Functions))
			for _, f := range r.file.Functions {
				index.Intern(f)
			}
		}
		r.file.Probes = section.Flags&FlagProbes != 0
		if err := r.readSection(section, func() { r.readMetadataList(index, section.Flags) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *extensibleReader) readMetadataList(index *sample.Index, flags uint64) {
	var wanted sample.Function
	for r.Remaining() > 0 {
		wanted.Name, wanted.Context = r.identity()
		var f *sample.Function
		if position, found := index.Find(&wanted); found {
			f = index.Functions[position]
		}
		r.readMetadata(f, flags, 1)
	}
}

// readMetadata reads the checksum and attributes of f and of what is inlined in it. If f is nil, they are dropped.
func (r *extensibleReader) readMetadata(f *sample.Function, flags uint64, depth int) {
	if f == nil {
		f = new(sample.Function)
	}
	if flags&FlagProbes != 0 {
		f.Checksum = r.ULEB()
	}
	if flags&FlagAttributes != 0 {
		f.Attributes = sample.Attributes(r.small("a set of attributes"))
	}
	if r.hasContexts {
		return
	}
	for n := r.Count("inlined functions", 4); n > 0 && r.mayNest(depth); n-- {
		at := r.location()
		r.readMetadata(f.InlinedAt(at, r.name()), flags, depth+1)
	}
}

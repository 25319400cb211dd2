// Package probes reads the records that -profile-correlate=debug-info puts in DWARF.
//
// Each function has a variable named __profc_*, whose address is that of its counters, and whose
// children are annotations with the function's name, its hash and the number of its counters.
// From clang 23 on, a variable named __profbm_* describes its MC/DC bitmap in the same way.
package probes

import (
	"debug/dwarf"
	"strings"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/wire"
)

// Probe is one instrumented function. It is a plain value that borrows nothing from its file.
type Probe struct {
	// Name is the one that profiles know the function by, and LinkageName that of its symbol.
	Name, LinkageName string
	// File and Line say where it is declared, if the debug information does.
	File string
	Line int64
	// Hash sums up its control flow.
	Hash uint64
	// CountersAt is a byte offset within the section of counters, and Counters their number.
	CountersAt, Counters uint64
	// SectionSize is the size in bytes of that whole section.
	SectionSize uint64
	// BitmapAt is a byte offset within the section of bitmaps. BitmapBytes is 0 if none is described.
	BitmapAt, BitmapBytes uint64
}

// The DWARF codes that debug/dwarf has no names for.
const (
	tagAnnotation  = 0x6000 // DW_TAG_LLVM_annotation
	opAddress      = 0x03   // DW_OP_addr
	opAddressIndex = 0xa1   // DW_OP_addrx
)

// reader walks through all entries once.
type reader struct {
	file    *object.File
	debug   *object.Debug
	entries *dwarf.Reader
	// unit and function are the latest of their kind, and so enclose the current entry.
	unit, function *dwarf.Entry
	// unitFiles is read when a probe of the unit first needs it.
	unitFiles []*dwarf.LineFile

	// probes are those of the current unit, and bitmaps has the bitmap fields for them, by function name.
	probes  []Probe
	bitmaps map[string]Probe
}

// Read lists the functions whose counters are in the file. It returns object.ErrNoDebug for a file
// without debug information. If the DWARF is damaged, it returns the probes before the error too.
func Read(file *object.File) ([]Probe, error) {
	debug, err := file.Debug()
	if err != nil {
		return nil, err
	}
	r := reader{file: file, debug: debug, entries: debug.Reader(), bitmaps: map[string]Probe{}}
	var all []Probe
	for {
		entry, err := object.NextEntry(r.entries)
		if entry == nil {
			return append(all, r.finishUnit()...), err
		}
		switch {
		case entry.Tag == dwarf.TagCompileUnit:
			all = append(all, r.finishUnit()...)
			r.unit = entry
			r.unitFiles = nil
		case entry.Tag == dwarf.TagSubprogram:
			r.function = entry
		case isAnnotated(entry, "__profbm_") && r.unit != nil:
			r.readBitmap(entry)
		case isAnnotated(entry, "__profc_") && r.unit != nil && r.function != nil:
			probe := r.readProbe(entry)
			// A function that the linker dropped keeps its probe, with an address outside the counters.
			if probe.Name != "" && probe.CountersAt < probe.SectionSize {
				r.probes = append(r.probes, probe)
			}
		}
	}
}

// finishUnit returns the probes of the current unit with their bitmaps. Another unit may have functions of the same names.
func (r *reader) finishUnit() []Probe {
	probes := r.probes
	for i := range probes {
		bitmap := r.bitmaps[probes[i].Name]
		probes[i].BitmapAt = bitmap.BitmapAt
		probes[i].BitmapBytes = bitmap.BitmapBytes
	}
	r.probes = nil
	clear(r.bitmaps)
	return probes
}

func (r *reader) readBitmap(variable *dwarf.Entry) {
	bitmap := Probe{BitmapAt: r.address(variable) - r.file.Start(object.Bitmap)}
	r.readAnnotations(&bitmap)
	if bitmap.BitmapAt < r.file.Size(object.Bitmap) {
		r.bitmaps[bitmap.Name] = bitmap
	}
}

// isAnnotated reports a variable with children whose name starts with a prefix.
func isAnnotated(entry *dwarf.Entry, prefix string) bool {
	name, _ := entry.Val(dwarf.AttrName).(string)
	return entry.Tag == dwarf.TagVariable && entry.Children && strings.HasPrefix(name, prefix)
}

// readProbe reads the variable that the walk has just passed, and moves the walk past its children.
func (r *reader) readProbe(variable *dwarf.Entry) Probe {
	p := Probe{
		CountersAt:  r.address(variable) - r.file.Start(object.Counters),
		SectionSize: r.file.Size(object.Counters),
	}
	r.readAnnotations(&p)
	p.LinkageName = r.debug.LinkageName(r.function)
	p.Line, _ = r.debug.Inherited(r.function, dwarf.AttrDeclLine).(int64)
	p.File = r.declaringFile()
	return p
}

func (r *reader) readAnnotations(p *Probe) {
	for {
		child, _ := r.entries.Next()
		if child == nil || child.Tag != tagAnnotation {
			return
		}
		value := child.Val(dwarf.AttrConstValue)
		number, _ := value.(int64)
		switch child.Val(dwarf.AttrName) {
		case "Function Name":
			p.Name, _ = value.(string)
		case "CFG Hash":
			p.Hash = uint64(number)
		case "Num Counters":
			p.Counters = uint64(number)
		case "Num BitmapBits":
			p.BitmapBytes = (uint64(number) + 7) / 8
		}
	}
}

// declaringFile returns the current function's file, from the folder of the compilation, or "".
func (r *reader) declaringFile() string {
	if r.unitFiles == nil {
		if lines, _ := r.debug.LineReader(r.unit); lines != nil {
			r.unitFiles = lines.Files()
		}
	}
	index, found := r.debug.Inherited(r.function, dwarf.AttrDeclFile).(int64)
	if !found || uint64(index) >= uint64(len(r.unitFiles)) || r.unitFiles[index] == nil {
		return ""
	}
	folder, _ := r.unit.Val(dwarf.AttrCompDir).(string)
	return strings.TrimPrefix(r.unitFiles[index].Name, folder+"/")
}

// address returns where a variable is, or 0 if its location is not a plain address.
func (r *reader) address(variable *dwarf.Entry) uint64 {
	location, _ := variable.Val(dwarf.AttrLocation).([]byte)
	c := wire.New(location, r.file.Order, "")
	size := r.file.PointerSize
	switch c.U8() {
	case opAddress:
		return c.Word(size)
	case opAddressIndex:
		base, _ := r.unit.Val(dwarf.AttrAddrBase).(int64)
		at := uint64(base) + c.ULEB()*uint64(size)
		if entry, found := wire.Slice(r.debug.Addresses, at, uint64(size)); found {
			return r.file.Order.Word(entry, size)
		}
	}
	return 0
}

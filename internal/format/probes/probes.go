// Package probes reads the records that -profile-correlate=debug-info puts in DWARF.
//
// Each function has a variable named __profc_*, whose address is that of its counters, and whose
// children are annotations with the function's name, its hash and the number of its counters.
package probes

import (
	"debug/dwarf"
	"strings"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/wire"
)

// Probe is one function.
type Probe struct {
	Name, LinkageName, File string
	Line                    int64
	// CountersAt is a byte offset within the counters.
	Hash, CountersAt, Counters uint64
	// SectionSize is that of all counters.
	SectionSize uint64
}

const (
	tagAnnotation = 0x6000
	opAddress     = 0x03
	opIndex       = 0xa1
)

type reader struct {
	*object.Debug
	file           *object.File
	entries        *dwarf.Reader
	unit, function *dwarf.Entry
	files          []*dwarf.LineFile
}

// Read lists the functions whose counters are in the file.
func Read(file *object.File) (all []Probe, err error) {
	debug, err := file.Debug()
	if err != nil {
		return nil, err
	}
	r := reader{Debug: debug, file: file, entries: debug.Reader()}
	for {
		entry, err := object.NextEntry(r.entries)
		if entry == nil {
			return all, err
		}
		switch name, _ := entry.Val(dwarf.AttrName).(string); {
		case entry.Tag == dwarf.TagCompileUnit:
			r.unit, r.files = entry, nil
		case entry.Tag == dwarf.TagSubprogram:
			r.function = entry
		case entry.Tag == dwarf.TagVariable && entry.Children && strings.HasPrefix(name, "__profc_") && r.unit != nil && r.function != nil:
			if probe := r.readProbe(entry); probe.Name != "" && probe.CountersAt < file.Size(object.Counters) {
				all = append(all, probe)
			}
		}
	}
}

func (r *reader) readProbe(variable *dwarf.Entry) Probe {
	p := Probe{CountersAt: r.address(variable) - r.file.Start(object.Counters), SectionSize: r.file.Size(object.Counters)}
	for child, _ := r.entries.Next(); child != nil && child.Tag == tagAnnotation; child, _ = r.entries.Next() {
		number, _ := child.Val(dwarf.AttrConstValue).(int64)
		switch child.Val(dwarf.AttrName) {
		case "Function Name":
			p.Name, _ = child.Val(dwarf.AttrConstValue).(string)
		case "CFG Hash":
			p.Hash = uint64(number)
		case "Num Counters":
			p.Counters = uint64(number)
		}
	}
	p.LinkageName = r.LinkageName(r.function)
	p.Line, _ = r.Inherited(r.function, dwarf.AttrDeclLine).(int64)
	if r.files == nil {
		if lines, _ := r.LineReader(r.unit); lines != nil {
			r.files = lines.Files()
		}
	}
	if index, has := r.Inherited(r.function, dwarf.AttrDeclFile).(int64); has && uint64(index) < uint64(len(r.files)) && r.files[index] != nil {
		folder, _ := r.unit.Val(dwarf.AttrCompDir).(string)
		p.File = strings.TrimPrefix(r.files[index].Name, folder+"/")
	}
	return p
}

func (r *reader) address(variable *dwarf.Entry) uint64 {
	location, _ := variable.Val(dwarf.AttrLocation).([]byte)
	c, word := wire.New(location, r.file.Order, ""), r.file.PointerSize
	switch c.U8() {
	case opAddress:
		return c.Word(word)
	case opIndex:
		base, _ := r.unit.Val(dwarf.AttrAddrBase).(int64)
		if entry, found := wire.Slice(r.Addresses, uint64(base)+c.ULEB()*uint64(word), uint64(word)); found {
			return r.file.Order.Word(entry, word)
		}
	}
	return 0
}

package object

import (
	"debug/dwarf"
	"errors"

	"github.com/profcov/profcov/internal/wire"
)

// Debug is the DWARF of a file. It has its own copy of the sections.
type Debug struct {
	*dwarf.Data
	// Addresses is the table that DWARF 5 refers to by index.
	Addresses []byte

	lineTables []byte
	order      wire.Order
}

// ErrNoDebug reports a file that was built without -g, or stripped.
var ErrNoDebug = errors.New("it has no debug information")

// Debug reads the DWARF of an ELF or Mach-O file. It returns ErrNoDebug for any other, and for one without DWARF.
func (f *File) Debug() (d *Debug, err error) {
	d = &Debug{order: f.Order}
	switch f.Format {
	case ELF:
		file, err := f.openELF()
		if errors.Is(err, errLongNames) {
			return nil, err
		}
		if err != nil || file.Section(".debug_info") == nil {
			return nil, ErrNoDebug
		}
		if section := file.Section(".debug_addr"); section != nil {
			d.Addresses, _ = section.Data()
		}
		if section := file.Section(".debug_line"); section != nil {
			d.lineTables, _ = section.Data()
		}
		d.Data, err = file.DWARF()
		return d, err
	case MachO:
		file, err := f.openMachO()
		if errors.Is(err, errLongNames) {
			return nil, err
		}
		if err != nil || file.Section("__debug_info") == nil {
			return nil, ErrNoDebug
		}
		if section := file.Section("__debug_addr"); section != nil {
			d.Addresses, _ = section.Data()
		}
		if section := file.Section("__debug_line"); section != nil {
			d.lineTables, _ = section.Data()
		}
		d.Data, err = file.DWARF()
		return d, err
	}
	return nil, ErrNoDebug
}

// Inherited returns an attribute of an entry, or of the declaration or abstract form that the entry refers to.
func (d *Debug) Inherited(entry *dwarf.Entry, attribute dwarf.Attr) any {
	const longestChain = 8
	for range longestChain {
		if value := entry.Val(attribute); value != nil {
			return value
		}
		offset, refers := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !refers {
			offset, refers = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !refers {
			break
		}
		entries := d.Reader()
		entries.Seek(offset)
		entry, _ = entries.Next()
		if entry == nil {
			break
		}
	}
	return nil
}

// LinkageName returns the name of a function's symbol.
func (d *Debug) LinkageName(function *dwarf.Entry) string {
	const beforeDWARF4 = 0x2007
	for _, attribute := range []dwarf.Attr{dwarf.AttrLinkageName, beforeDWARF4, dwarf.AttrName} {
		if name, has := d.Inherited(function, attribute).(string); has {
			return name
		}
	}
	return ""
}

// NextEntry returns the next entry that is not null, or nil at the end.
func NextEntry(r *dwarf.Reader) (*dwarf.Entry, error) {
	// After some damage, the library returns null entries for ever.
	const mostNulls = 1 << 16
	for range mostNulls {
		if entry, err := r.Next(); entry == nil || entry.Tag != 0 {
			return entry, err
		}
	}
	return nil, errors.New("its debug information is damaged")
}

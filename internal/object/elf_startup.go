package object

import (
	"debug/elf"
)

// LoadAddress returns where the bytes for an address of an ELF file are put before the program starts.
// On a device, that is in flash for the variables that the startup code copies to RAM.
func (f *File) LoadAddress(address uint64) (loadAddress uint64, isStored bool) {
	segments, _, _ := Segments(f.data)
	for _, s := range segments {
		if offset := address - s.Address; s.Kind == elf.PT_LOAD && offset < s.Stored {
			return s.LoadAddress + offset, true
		}
	}
	return 0, false
}

// CopiedSegments lists the segments of an ELF file that are loaded at one address and used at another.
func (f *File) CopiedSegments() (copied []Segment) {
	segments, _, _ := Segments(f.data)
	for _, s := range segments {
		if s.Kind == elf.PT_LOAD && s.Stored > 0 && s.LoadAddress != s.Address {
			copied = append(copied, s)
		}
	}
	return copied
}

// Markers returns the values of an ELF file's symbols that have no type, as those of a linker script do.
func (f *File) Markers() map[string]uint64 {
	file, err := f.openELF()
	if err != nil {
		return nil
	}
	markers := map[string]uint64{}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_NOTYPE && s.Section != elf.SHN_UNDEF {
			markers[s.Name] = s.Value
		}
	}
	return markers
}

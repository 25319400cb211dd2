package object

import (
	"debug/elf"
	"slices"
)

// Variables returns the addresses of those of some variables that an ELF file has symbols for.
func (f *File) Variables(names ...string) map[string]uint64 {
	file, err := f.openELF()
	if err != nil {
		return nil
	}
	addresses := map[string]uint64{}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && slices.Contains(names, s.Name) {
			addresses[s.Name] = s.Value
		}
	}
	return addresses
}

// ZeroedData lists the ranges of an ELF file's variables that start as 0, such as .bss. They have no Data.
func (f *File) ZeroedData() (ranges []Section) {
	file, err := f.openELF()
	if err != nil {
		return nil
	}
	for _, p := range file.Progs {
		if p.Type == elf.PT_LOAD && p.Memsz > p.Filesz {
			ranges = append(ranges, Section{Address: p.Vaddr + p.Filesz, Size: p.Memsz - p.Filesz})
		}
	}
	return ranges
}

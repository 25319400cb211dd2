package object

import (
	"debug/elf"
	"debug/macho"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Symbols lists the functions of an ELF or Mach-O file, by address. A stripped file has few or none.
func (f *File) Symbols() (all symtab.Symbols) {
	if file, err := f.openELF(); err == nil {
		all = elfFunctions(file)
	} else if file, err := f.openMachO(); err == nil {
		all = machOFunctions(file)
	}
	slices.SortFunc(all, symtab.CompareSymbols)
	return all
}

func elfFunctions(file *elf.File) (functions symtab.Symbols) {
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // Stripping leaves these.
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value != 0 {
			name, _, _ := strings.Cut(s.Name, "@") // without its version
			functions = append(functions, symtab.Symbol{Name: name, Address: s.Value})
		}
	}
	return functions
}

func machOFunctions(file *macho.File) (functions symtab.Symbols) {
	const kindMask, inSection, textSection = 0xee, 0x0e, 1
	if file.Symtab == nil {
		return nil
	}
	for _, s := range file.Symtab.Syms {
		if s.Type&kindMask == inSection && s.Sect == textSection {
			functions = append(functions, symtab.Symbol{Name: strings.TrimPrefix(s.Name, "_"), Address: s.Value})
		}
	}
	return functions
}

// ELFSection returns the bytes of the sections of some name in an ELF file, or nil.
func (f *File) ELFSection(name string) []byte {
	file, err := f.openELF()
	if err != nil {
		return nil
	}
	var all []byte
	for _, section := range file.Sections {
		if section.Name == name && section.Type != elf.SHT_NOBITS {
			data, _ := wire.Slice(f.data, section.Offset, section.FileSize)
			// The sections of a sound file do not overlap, so its size bounds them.
			all = append(all, data[:min(len(data), len(f.data)-len(all))]...)
		}
	}
	return all
}

// Constant returns the first value of a 64-bit variable of an ELF file, if that has its symbol.
func (f *File) Constant(name string) (uint64, bool) {
	file, err := f.openELF()
	if err != nil {
		return 0, false
	}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if s.Name != name || s.Section == elf.SHN_UNDEF || int(s.Section) >= len(file.Sections) {
			continue
		}
		section := file.Sections[s.Section]
		if section.Type == elf.SHT_NOBITS {
			return 0, true
		}
		if value, found := wire.Slice(f.data, section.Offset+s.Value-section.Addr, 8); found {
			return f.Order.U64(value), true
		}
	}
	return 0, false
}

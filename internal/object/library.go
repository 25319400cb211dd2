package object

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// Symbols and debug information are read with Go's library, which copies each name out of its table.
// Thousands of entries can point into one long string, so the names are measured before it sees a file.

// maxNameBytesPerByte limits the names of a file's sections and symbols together, by the size of the file.
const maxNameBytesPerByte = 16

var (
	errOtherFormat = errors.New("it is of another format")
	errLongNames   = fmt.Errorf(
		"the names of its symbols and sections are past the limit of %d times its size", maxNameBytesPerByte)
)

// openELF gives an ELF file to the library.
func (f *File) openELF() (*elf.File, error) {
	if f.Format != ELF {
		return nil, errOtherFormat
	}
	if !f.elfNamesFit() {
		return nil, errLongNames
	}
	return elf.NewFile(bytes.NewReader(f.data))
}

// openMachO gives a Mach-O file to the library.
func (f *File) openMachO() (*macho.File, error) {
	if f.Format != MachO {
		return nil, errOtherFormat
	}
	if !f.machONamesFit() {
		return nil, errLongNames
	}
	return macho.NewFile(bytes.NewReader(f.data))
}

// nameBudget is how many more bytes of names a file may have.
type nameBudget int64

func (f *File) newNameBudget() nameBudget { return maxNameBytesPerByte * nameBudget(len(f.data)) }

// spend takes off the names of a table whose entries start with an offset into strings. It stops once nothing is left.
func (b *nameBudget) spend(table []byte, entrySize int, strings []byte, order wire.Order) {
	for ; len(table) >= entrySize && *b >= 0; table = table[entrySize:] {
		name := wire.CString(strings, uint64(order.U32(table)))
		*b -= nameBudget(1 + len(name))
	}
}

// elfNamesFit measures the names of the sections, and those of the first table of each kind of symbol.
func (f *File) elfNamesFit() bool {
	headers := f.elfTable
	entrySize := elfSectionSize(f.PointerSize)
	section := func(index uint64) elfSection {
		entry, _ := wire.Slice(headers.data, index*uint64(entrySize), uint64(entrySize))
		return readELFSection(wire.New(entry, f.Order, diag.ObjectMalformed), f.PointerSize)
	}
	budget := f.newNameBudget()
	budget.spend(headers.data, entrySize, f.plainBytes(section(headers.namesIndex), &budget), f.Order)

	symbolSize := 8 + 2*f.PointerSize
	isAwaited := map[elf.SectionType]bool{elf.SHT_SYMTAB: true, elf.SHT_DYNSYM: true}
	for index := range uint64(len(headers.data) / entrySize) {
		if s := section(index); isAwaited[s.kind] {
			isAwaited[s.kind] = false
			symbols := f.plainBytes(s, &budget)
			strings := f.plainBytes(section(uint64(s.link)), &budget)
			budget.spend(symbols, symbolSize, strings, f.Order)
		}
	}
	return budget >= 0
}

// plainBytes returns the contents of a table. One that is compressed cannot be measured, and ends the budget.
func (f *File) plainBytes(s elfSection, budget *nameBudget) []byte {
	if s.flags&elf.SHF_COMPRESSED != 0 {
		*budget = -1
	}
	data, _ := wire.Slice(f.data, s.offset, s.size)
	return data
}

// machOSymbolTable is a load command that locates symbols and their names.
type machOSymbolTable struct{ symbolsAt, symbols, stringsAt, stringsSize uint32 }

func readMachOSymbolTable(c *wire.Cursor) machOSymbolTable {
	return machOSymbolTable{symbolsAt: c.U32(), symbols: c.U32(), stringsAt: c.U32(), stringsSize: c.U32()}
}

func (f *File) machONamesFit() bool {
	symbolSize := 8 + f.PointerSize
	budget := f.newNameBudget()
	for _, table := range f.machOTables {
		symbols, _ := wire.Slice(f.data, uint64(table.symbolsAt), uint64(table.symbols)*uint64(symbolSize))
		strings, _ := wire.Slice(f.data, uint64(table.stringsAt), uint64(table.stringsSize))
		// The library copies the strings for each command.
		budget -= nameBudget(len(strings))
		budget.spend(symbols, symbolSize, strings, f.Order)
	}
	return budget >= 0
}

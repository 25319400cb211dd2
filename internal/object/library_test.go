package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// withSymbolsOfOneName returns a real program in which all symbols are functions that share one name.
func withSymbolsOfOneName(t *testing.T, symbols, nameSize int) *File {
	data := slices.Clone(testkit.Read(t, "releases/llvm22/mcdc"))
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	le := binary.LittleEndian
	replace := func(index int, kind elf.SectionType, link int, contents []byte) {
		const tableField, entrySize, typeField, offsetField, sizeField, linkField = 0x28, 64, 4, 24, 32, 40
		entry := data[le.Uint64(data[tableField:]):][index*entrySize:]
		le.PutUint32(entry[typeField:], uint32(kind))
		le.PutUint64(entry[offsetField:], uint64(len(data)))
		le.PutUint64(entry[sizeField:], uint64(len(contents)))
		le.PutUint32(entry[linkField:], uint32(link))
		data = append(data, contents...)
	}
	symbol, _ := binary.Append(nil, le, elf.Sym64{Info: byte(elf.STT_FUNC), Value: 1})
	names := slices.Index(file.Sections, file.Section(".text"))
	replace(names, elf.SHT_STRTAB, 0, append(bytes.Repeat([]byte("f"), nameSize), 0))
	replace(1, elf.SHT_SYMTAB, names, bytes.Repeat(symbol, 1+symbols))

	files, problems := parseAll(data, nil)
	if len(files) != 1 {
		t.Fatal(problems)
	}
	return files[0]
}

func TestSymbolsMayShareAName(t *testing.T) {
	if symbols := withSymbolsOfOneName(t, 10_000, 300).Symbols(); len(symbols) != 10_000 {
		t.Errorf("got %d symbols", len(symbols))
	}
}

func TestNamesThatAreFarLargerThanTheirFileAreNotRead(t *testing.T) {
	file := withSymbolsOfOneName(t, 10_000, 10_000)
	if symbols := file.Symbols(); symbols != nil {
		t.Errorf("got %d symbols", len(symbols))
	}
	if _, err := file.Debug(); !errors.Is(err, errLongNames) {
		t.Errorf("got the error %v", err)
	}
}

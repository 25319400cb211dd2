package object

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func TestAMappingMayHaveTheTypeOfANote(t *testing.T) {
	data := slices.Clone(testkit.Read(t, "releases/llvm22/mcdc"))
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	const tableField, entrySize, typeField = 0x28, 64, 4
	table := data[binary.LittleEndian.Uint64(data[tableField:]):]
	index := slices.Index(file.Sections, file.Section(Functions.String()))
	binary.LittleEndian.PutUint32(table[index*entrySize+typeField:], uint32(elf.SHT_NOTE))

	files, problems := parseAll(data, nil)
	if len(files) != 1 || files[0].Size(Functions) != file.Sections[index].Size {
		t.Errorf("the mapping is lost; problems: %v", problems)
	}
}

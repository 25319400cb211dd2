package profraw

import (
	"encoding/binary"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// version1File has main with the counts 1 and 5, and walk with 9. walk's name is at an offset of the names.
func version1File(order binary.AppendByteOrder, pointerSize int, walkNameAt uint64) []byte {
	const countersAddress, namesAddress = 0x1000, 0x2000
	const names = "mainwalk"
	var file []byte
	words := func(values ...uint64) {
		for _, value := range values {
			file = order.AppendUint64(file, value)
		}
	}
	record := func(counters uint32, hash, nameAt, countersAt uint64) {
		file = order.AppendUint32(file, 4) // the size of either name
		file = order.AppendUint32(file, counters)
		words(hash)
		if pointerSize == 8 {
			words(namesAddress+nameAt, countersAddress+countersAt)
			return
		}
		file = order.AppendUint32(file, uint32(namesAddress+nameAt))
		file = order.AppendUint32(file, uint32(countersAddress+countersAt))
	}
	if pointerSize == 8 {
		words(magic64)
	} else {
		words(magic32)
	}
	const version, records, counters = 1, 2, 3
	words(version, records, counters, uint64(len(names)), countersAddress, namesAddress)
	record(2, 0xa, 0, 0)
	record(1, 0xb, walkNameAt, 16)
	words(1, 5, 9)
	return append(file, names...)
}

func TestVersion1IsReadForEveryTarget(t *testing.T) {
	want := map[[2]uint64][]uint64{{symtab.Hash("main"), 0xa}: {2, 10}, {symtab.Hash("walk"), 0xb}: {18}}
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, pointerSize := range []int{4, 8} {
			run := version1File(order, pointerSize, 4)
			got, problems := readCounts(append(run, run...))
			if diff := cmp.Diff(want, got); diff != "" || len(problems) > 0 {
				t.Errorf("two runs, %v, pointers of %d bytes: %v\n%s", order, pointerSize, problems, diff)
			}
		}
	}
}

func TestVersion1RefusesANameOutsideTheNames(t *testing.T) {
	got, problems := readCounts(version1File(binary.LittleEndian, 8, 6))
	if len(got) > 0 || len(problems) != 1 || problems[0].Code != diag.ProfileMalformed {
		t.Errorf("got %v, with %v", got, problems)
	}
}

func TestAVersionThatIsUnknownIsNotGuessedAt(t *testing.T) {
	file := version1File(binary.LittleEndian, 8, 4)
	file[versionAt] = NewestVersion + 1
	got, problems := readCounts(file)
	if len(got) > 0 || len(problems) != 1 || problems[0].Code != diag.ProfileVersion {
		t.Errorf("got %v, with %v", got, problems)
	}
}

package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/symtab"
)

// leb encodes numbers as LEB128, of which a coverage mapping is made.
func leb(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

func padTo8(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }

// mappingFile returns a .covmapping with some functions, of which the first is f. All of them have the hash 1, lie in
// a.c, and have the given mapping. names is the section of function names.
func mappingFile(names []byte, functions int, mapping []byte) []byte {
	const mappingVersion, functionHash = 6, 1
	le := binary.LittleEndian

	// Two paths in six bytes, not compressed: the folder "." and the file.
	paths := slices.Concat(leb(2, 6, 0), leb(1), []byte("."), leb(3), []byte("a.c"))
	var unit []byte
	for _, field := range []uint32{0, uint32(len(paths)), 0, mappingVersion} {
		unit = le.AppendUint32(unit, field)
	}
	unit = append(unit, paths...)

	data := le.AppendUint64([]byte("llvmcovm"), 1)
	data = padTo8(slices.Concat(data, leb(len(names), 0), names, leb(len(unit))))
	data = padTo8(append(data, unit...))
	for i := range functions {
		data = le.AppendUint64(data, symtab.Hash("f")+uint64(i))
		data = le.AppendUint32(data, uint32(len(mapping)))
		data = le.AppendUint64(data, functionHash)
		data = le.AppendUint64(data, symtab.Hash(string(paths)))
		data = padTo8(append(data, mapping...))
	}
	return data
}

// A mapping lists its files, its expressions, and the regions of each file, each list after its length. A region is one
// of these tags, the lines since the last region, its first column, its number of further lines, and its last column.
const (
	firstCounter = 1
	// expansionTag has the number of the macro's file from its fourth bit on.
	expansionTag = 4
	// decisionTag is followed by the numbers of test vectors and of conditions.
	decisionTag = 5 << 3
	// conditionTag is followed by two counters, its ID, and the IDs of the conditions that follow if it is true and false.
	conditionTag = 6 << 3
)

// oneFile is the start of a mapping that has only a.c, and no expressions.
func oneFile(regions int) []byte { return leb(1, 1, 0, regions) }

func oneRegion(lines int) []byte { return append(oneFile(1), leb(firstCounter, 1, 1, lines, 2)...) }

// nestedMacros is a function that is one macro, which is one macro, and so on.
func nestedMacros(depth int) []byte {
	mapping := slices.Concat(leb(depth+1), bytes.Repeat([]byte{1}, depth+1), leb(0))
	for file := range depth {
		mapping = append(mapping, leb(1, (file+1)<<3|expansionTag, 1, 1, 0, 2)...)
	}
	return append(mapping, leb(1, firstCounter, 1, 1, 0, 2)...)
}

// wideDecision is (a || b) && (c || d) && ..., whose test vectors double with each pair.
func wideDecision(pairs int) []byte {
	conditions := 2 * pairs
	vectors := 2<<pairs - 1
	mapping := slices.Concat(oneFile(2+conditions),
		leb(firstCounter, 1, 1, 1, 2),
		leb(decisionTag, vectors, conditions, 0, 1, 0, 99))
	// The ID 0 ends the decision. A condition's ID is also its column.
	addCondition := func(id, ifTrue, ifFalse int) {
		mapping = append(mapping, leb(conditionTag, firstCounter, firstCounter, id, ifTrue, ifFalse, 0, id, 0, id+1)...)
	}
	for left := 1; left < conditions; left += 2 {
		nextPair := (left + 2) % (conditions + 1)
		addCondition(left, nextPair, left+1)
		addCondition(left+1, nextPair, 0)
	}
	return mapping
}

func nestedArchives(depth int) (data []byte) {
	for range depth {
		data = fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\n%s", "inner.a/", len(data), data)
	}
	return data
}

// TestLimits runs each input just within a limit, if it can be, and then past it.
func TestLimits(t *testing.T) {
	const plainProfile = "f\n1\n1\n5\n"
	const bitmapBytes = 1 << 19
	allVectorsRan := plainProfile + fmt.Sprintf("$%d\n", bitmapBytes) + strings.Repeat("0xff\n", bitmapBytes)
	names := append(leb(1, 0), 'f')
	oneFunction := func(mapping []byte) []byte { return mappingFile(names, 1, mapping) }
	// Every byte is a token, so that any region fits.
	source := bytes.Repeat([]byte(strings.Repeat(";", 99)+"\n"), 100_001)

	for _, test := range []struct {
		name string
		// profile is plainProfile unless it is given.
		profile      string
		within, past []byte
		message      string
	}{
		{
			name:    "line",
			within:  oneFunction(oneRegion(100_000)),
			past:    oneFunction(oneRegion(1 << 30)),
			message: "past the limit of 4194304",
		},
		{
			name:    "all lines",
			within:  mappingFile(names, 1000, oneRegion(1000)),
			past:    mappingFile(names, 1000, oneRegion(4_000_000)),
			message: "more lines than the limit",
		},
		{
			name:    "macros",
			within:  oneFunction(nestedMacros(1024)),
			past:    oneFunction(nestedMacros(100_000)),
			message: "macros nest past the limit",
		},
		{
			name:    "vectors",
			profile: allVectorsRan,
			within:  oneFunction(wideDecision(8)),
			past:    oneFunction(wideDecision(21)),
			message: "MC/DC test vectors .* past the limit",
		},
		{
			name:    "expression cycle",
			past:    oneFunction(leb(1, 1, 1, 3, 3, 1, 3, 1, 1, 0, 2)),
			message: "depends on itself",
		},
		{
			name:    "macro cycle",
			past:    oneFunction(append(oneFile(1), leb(expansionTag, 1, 1, 0, 2)...)),
			message: "expands to itself",
		},
		{
			name:    "regions",
			past:    oneFunction(oneFile(1 << 40)),
			message: "regions cannot fit",
		},
		{
			name:    "inflated size",
			past:    mappingFile(leb(1<<40, 2, 0x78, 1), 1, oneRegion(1)),
			message: "past the limit",
		},
		{
			name:    "counters",
			profile: "f\n1\n4000000000\n5\n",
			past:    oneFunction(oneRegion(1)),
			message: "4000000000|counter",
		},
		{
			name:    "archives",
			past:    nestedArchives(1000),
			message: "nested past the limit",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, "profile", []byte(cmp.Or(test.profile, plainProfile)))
			writeFile(t, "a.c", source)
			report := func(binary []byte) (status int, stderr string) {
				writeFile(t, "binary", binary)
				withinMemory(t, 0, func() { status, stderr = runHere(t, "report binary profile --strict --html site") })
				return status, stderr
			}
			if test.within != nil {
				if status, stderr := report(test.within); status != 0 {
					t.Errorf("within the limit: status %d\n%s", status, stderr)
				}
			}
			status, stderr := report(test.past)
			if status != 1 || !regexp.MustCompile(test.message).MatchString(stderr) {
				t.Errorf("status %d, and no %q in\n%s", status, test.message, stderr)
			}
		})
	}
}

func TestResponseFilesThatNameThemselvesEnd(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "again", []byte("@again @again\n"))
	if status, stderr := runHere(t, "llvm-profdata merge @again"); status != 1 || !strings.Contains(stderr, "recursive") {
		t.Error(status, stderr)
	}
}

package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/symtab"
)

func leb(numbers ...int) (data []byte) {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// mappingFile is a .covmapping with some functions, of which the first is f. All have hash 1, lie in a.c, and have that mapping.
func mappingFile(names []byte, functions int, mapping []byte) []byte {
	le, padded := binary.LittleEndian, func(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }
	files := append(leb(2, 6, 0, 1, '.', 3), "a.c"...)
	unit := append(le.AppendUint32(le.AppendUint32(le.AppendUint32(make([]byte, 4), uint32(len(files))), 0), 6), files...)
	data := slices.Concat(le.AppendUint64([]byte("llvmcovm"), 1), leb(len(names), 0), names, leb(len(unit)))
	data = padded(append(padded(data), unit...))
	for i := range functions {
		data = le.AppendUint32(le.AppendUint64(data, symtab.Hash("f")+uint64(i)), uint32(len(mapping)))
		data = padded(append(le.AppendUint64(le.AppendUint64(data, 1), symtab.Hash(string(files))), mapping...))
	}
	return data
}

const firstCounter = 1

func oneRegion(lines int) []byte { return leb(1, 1, 0, 1, firstCounter, 1, 1, lines, 2) }

func nestedMacros(depth int) []byte {
	mapping := slices.Concat(leb(depth+1), bytes.Repeat([]byte{1}, depth+1), leb(0))
	for part := range depth {
		mapping = append(mapping, leb(1, (part+1)<<3|4, 1, 1, 0, 2)...)
	}
	return append(mapping, leb(1, firstCounter, 1, 1, 0, 2)...)
}

// wideDecision is (a || b) && (c || d) && ..., whose test vectors double with each pair.
func wideDecision(pairs int) []byte {
	mapping := leb(1, 1, 0, 2+2*pairs, firstCounter, 1, 1, 1, 2, 5<<3, 2<<pairs-1, 2*pairs, 0, 1, 0, 99)
	for i := range pairs {
		next := (2*i + 3) % (2*pairs + 1)
		mapping = append(mapping, leb(6<<3, firstCounter, firstCounter, 2*i+1, next, 2*i+2, 0, 2*i+1, 0, 2*i+2)...)
		mapping = append(mapping, leb(6<<3, firstCounter, firstCounter, 2*i+2, next, 0, 0, 2*i+2, 0, 2*i+3)...)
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
	const plain, bitmapBytes = "f\n1\n1\n5\n", 1 << 19
	names, full := append(leb(1, 0), 'f'), plain+fmt.Sprintf("$%d\n", bitmapBytes)+strings.Repeat("0xff\n", bitmapBytes)
	for _, c := range []struct {
		name, profile string
		within, past  []byte
		message       string
	}{
		{"line", plain, mappingFile(names, 1, oneRegion(100_000)), mappingFile(names, 1, oneRegion(1<<30)), "past the limit of 4194304"},
		{"all lines", plain, mappingFile(names, 1000, oneRegion(1000)), mappingFile(names, 1000, oneRegion(4_000_000)), "more lines than the limit"},
		{"macros", plain, mappingFile(names, 1, nestedMacros(1024)), mappingFile(names, 1, nestedMacros(100_000)), "macros nest past the limit"},
		{"vectors", full, mappingFile(names, 1, wideDecision(8)), mappingFile(names, 1, wideDecision(21)), "MC/DC test vectors .* past the limit"},
		{"expression cycle", plain, nil, mappingFile(names, 1, leb(1, 1, 1, 3, 3, 1, 3, 1, 1, 0, 2)), "depends on itself"},
		{"macro cycle", plain, nil, mappingFile(names, 1, leb(1, 1, 0, 1, 4, 1, 1, 0, 2)), "expands to itself"},
		{"regions", plain, nil, mappingFile(names, 1, leb(1, 1, 0, 1<<40)), "regions cannot fit"},
		{"inflated size", plain, nil, mappingFile(leb(1<<40, 2, 0x78, 1), 1, oneRegion(1)), "past the limit"},
		{"counters", "f\n1\n4000000000\n5\n", nil, mappingFile(names, 1, oneRegion(1)), "4000000000|counter"},
		{"archives", plain, nil, nestedArchives(1000), "nested past the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			run := func(binary []byte) (status int, stderr string) {
				if err := errors.Join(os.WriteFile("binary", binary, 0o666), os.WriteFile("profile", []byte(c.profile), 0o666), os.WriteFile("a.c", bytes.Repeat([]byte(strings.Repeat("x", 99)+"\n"), 100_001), 0o666)); err != nil {
					t.Fatal(err)
				}
				withinMemory(t, 0, func() { status, stderr = runHere(t, "report binary profile --strict --html site") })
				return status, stderr
			}
			if c.within != nil {
				if status, stderr := run(c.within); status != 0 {
					t.Errorf("within the limit: status %d\n%s", status, stderr)
				}
			}
			if status, stderr := run(c.past); status != 1 || !regexp.MustCompile(c.message).MatchString(stderr) {
				t.Errorf("status %d, and no %q in\n%s", status, c.message, stderr)
			}
		})
	}
}

func TestResponseFilesThatNameThemselvesEnd(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("again", []byte("@again @again\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if status, stderr := runHere(t, "llvm-profdata merge @again"); status != 1 || !strings.Contains(stderr, "recursive") {
		t.Error(status, stderr)
	}
}

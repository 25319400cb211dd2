package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/testkit"
)

// damageCases are a folder of testdata, and the files in it that belong together.
var damageCases = []string{
	"releases/llvm22 mcdc mcdc.profraw",
	"releases/llvm18 mcdc mcdc.profraw",
	"releases/llvm9 cov cov.profdata",
	"releases/llvm22 ir.profraw",
	"releases/gcc15 b.gcno b.gcda",
	"pe-gnu-padded prog.exe prog.profraw",
	"pe-gnu-gc prog.exe prog.o lib.o prog.profraw",
	"wasm-opt prog.wasm prog.profdata",
	"mcdc-correlation gate gate.profraw",
	"macho prog-arm64.o prog.proftext",
	"memprof heap22.zst heap22.memprofraw",
	"core-crash prog prog.core.zst",
	"coroutine-names coro22 coro22.profraw",
}

// partsToDamage returns slices of a file: all of it, its two ends, and its coverage sections. The mappings of functions
// are listed many times, so that more edits hit them.
func partsToDamage(data []byte) [][]byte {
	parts := [][]byte{data, data[:min(len(data), 2048)], data[max(0, len(data)-4096):]}
	object.Parse(data, nil, func(file *object.File) {
		for _, sections := range file.Sections {
			for _, section := range sections {
				parts = append(parts, section.Data)
			}
		}
		for _, section := range file.Sections[object.Functions] {
			parts = append(parts, slices.Repeat([][]byte{section.Data}, 8)...)
		}
	})
	return slices.DeleteFunc(parts, func(part []byte) bool { return len(part) == 0 })
}

// editSize is the size of one edit: a byte that chooses a part, two for the offset, and the new value.
const editSize = 4

// applyEdits changes the parts in place.
func applyEdits(parts [][]byte, edits []byte) {
	for ; len(edits) >= editSize; edits = edits[editSize:] {
		part := parts[int(edits[0])%len(parts)]
		// The step lets an offset of 16 bits reach the end of a larger part.
		step := len(part)>>16 + 1
		offset := int(binary.LittleEndian.Uint16(edits[1:])) * step
		part[offset%len(part)] = edits[3]
	}
}

// FuzzCommands changes bytes of real inputs, and runs whole commands on them.
func FuzzCommands(f *testing.F) {
	// Each case is a seed three times: with 0, 2 and 4 edits.
	for seed := range 3 * len(damageCases) {
		round := seed / len(damageCases)
		edits := make([]byte, 2*round*editSize)
		random := testkit.Random(seed)
		for i := range edits {
			edits[i] = byte(random.Uint32())
		}
		f.Add(uint8(seed), edits)
	}
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		words := strings.Fields(damageCases[int(choice)%len(damageCases)])
		folder, names := words[0], words[1:]
		var files, parts [][]byte
		for _, name := range names {
			data := testkit.Read(t, folder+"/"+name)
			files = append(files, data)
			parts = append(parts, partsToDamage(data)...)
		}
		applyEdits(parts, edits)

		t.Chdir(t.TempDir())
		for i, data := range files {
			writeFile(t, names[i], data)
		}
		must(t, os.CopyFS("src", os.DirFS(testkit.Path("releases/src"))))
		runEveryCommand(t, names)
	})
}

// runEveryCommand checks that each command either succeeds, or fails with status 1 and says why.
func runEveryCommand(t *testing.T, files []string) {
	all := strings.Join(files, " ")
	first, last := files[0], files[len(files)-1]
	llvmInputs := "-instr-profile " + last + " " + first
	for _, line := range []string{
		"report --html h --lcov - --json out.json --cobertura out.xml " + all,
		"show a.cpp " + all,
		"doctor " + all,
		"merge --salvage -o - " + all,
		"calls " + all,
		"heap " + all,
		"llvm-profdata show --all-functions --counts " + last,
		"llvm-cov export " + llvmInputs,
		"llvm-cov gcov -t -a -b " + first,
		"llvm-cov show -path-equivalence=/corpus,. -show-branches=count -show-mcdc -show-expansions " + llvmInputs,
	} {
		withinMemory(t, 0, func() {
			status, stderr := runHere(t, line)
			// doctor gives its reasons on standard output.
			failsInSilence := status == 1 && stderr == "" && !strings.HasPrefix(line, "doctor")
			if status > 1 || failsInSilence {
				t.Errorf("%s: status %d, and %q", line, status, stderr)
			}
		})
	}
}

// TestDamageIsNeverSilent changes a file where nothing but a cross-check can notice.
func TestDamageIsNeverSilent(t *testing.T) {
	for _, test := range []struct {
		folder, file, companion string
		damage                  func(data []byte)
	}{
		{folder: "releases/gcc15", file: "b.gcda", companion: "b.gcno", damage: zeroAfterHeader},
		{folder: "releases/llvm22", file: "cov.profdata", companion: "cov", damage: miscountEntries},
		{folder: "../example", file: "calendar.profraw", companion: "calendar", damage: overlapCounters},
	} {
		t.Chdir(t.TempDir())
		data := testkit.Read(t, test.folder+"/"+test.file)
		test.damage(data)
		writeFile(t, test.file, data)
		writeFile(t, test.companion, testkit.Read(t, test.folder+"/"+test.companion))
		if _, stderr := runHere(t, "report ."); !strings.Contains(stderr, "-malformed]") {
			t.Errorf("%s: %q", test.file, stderr)
		}
	}
}

func zeroAfterHeader(gcda []byte) { clear(gcda[32:]) }

// miscountEntries makes the hash table of an indexed profile claim one entry fewer than it has.
func miscountEntries(indexed []byte) {
	const tableOffsetField, entriesField = 32, 8
	table := binary.LittleEndian.Uint64(indexed[tableOffsetField:])
	indexed[table+entriesField]--
}

// overlapCounters points the second record of a raw profile at the counters of the first.
func overlapCounters(raw []byte) {
	const firstRecord, recordSize, pointerField = 0xa0, 64, 16
	// A pointer is relative to its own record.
	pointer := binary.LittleEndian.Uint64(raw[firstRecord+pointerField:])
	binary.LittleEndian.PutUint64(raw[firstRecord+recordSize+pointerField:], pointer-recordSize)
}

func TestOneDamagedRunDoesNotSpoilTheOthers(t *testing.T) {
	const firstHash = 0xa8
	t.Chdir(t.TempDir())
	for i := range 6 {
		data := testkit.Read(t, "../example/calendar.profraw")
		if i == 0 || i == 5 {
			data[firstHash] ^= byte(1 + i)
		}
		writeFile(t, fmt.Sprint(i, ".profraw"), data)
	}
	writeFile(t, "calendar", testkit.Read(t, "../example/calendar"))
	if status, stderr := runHere(t, "report . --fail-under functions=100"); status != 0 {
		t.Error(stderr)
	}
}

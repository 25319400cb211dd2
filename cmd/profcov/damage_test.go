package main

import (
	"encoding/binary"
	"errors"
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
	"releases/llvm22 mcdc mcdc.profraw", "releases/llvm18 mcdc mcdc.profraw", "releases/llvm9 cov cov.profdata", "releases/llvm22 ir.profraw",
	"releases/gcc15 b.gcno b.gcda", "pe-gnu-padded prog.exe prog.profraw", "pe-gnu-gc prog.exe prog.o lib.o prog.profraw",
	"wasm-opt prog.wasm prog.profdata", "mcdc-correlation gate gate.profraw", "macho prog-arm64.o prog.proftext",
	"memprof heap22.zst heap22.memprofraw", "core-crash prog prog.core.zst", "coroutine-names coro22 coro22.profraw",
}

// matter returns the parts of a file that its readers look at most.
func matter(data []byte) [][]byte {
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

// FuzzCommands changes bytes of real inputs, and runs whole commands on them. An edit is a part, two bytes of offset, and a value.
func FuzzCommands(f *testing.F) {
	for seed := range 3 * len(damageCases) {
		edits := make([]byte, 4*(seed/len(damageCases)*2))
		for random, i := testkit.Random(seed), 0; i < len(edits); i++ {
			edits[i] = byte(random.Uint32())
		}
		f.Add(uint8(seed), edits)
	}
	f.Fuzz(func(t *testing.T, choice uint8, edits []byte) {
		names := strings.Fields(damageCases[int(choice)%len(damageCases)])
		var files, parts [][]byte
		for _, name := range names[1:] {
			files = append(files, testkit.Read(t, names[0]+"/"+name))
			parts = append(parts, matter(files[len(files)-1])...)
		}
		for ; len(edits) >= 4; edits = edits[4:] {
			part := parts[int(edits[0])%len(parts)]
			part[int(binary.LittleEndian.Uint16(edits[1:]))*(len(part)>>16+1)%len(part)] = edits[3]
		}
		t.Chdir(t.TempDir())
		for i, data := range files {
			if err := os.WriteFile(names[1+i], data, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.CopyFS("src", os.DirFS(testkit.Path("releases/src"))); err != nil {
			t.Fatal(err)
		}
		runEveryCommand(t, names[1:])
	})
}

func runEveryCommand(t *testing.T, files []string) {
	all, first, last := strings.Join(files, " "), files[0], files[len(files)-1]
	for _, line := range []string{
		"report --html h --lcov - --json /dev/null --cobertura /dev/null " + all, "show a.cpp " + all, "doctor " + all,
		"merge --salvage -o - " + all, "calls " + all, "heap " + all, "llvm-profdata show --all-functions --counts " + last,
		"llvm-cov export -instr-profile " + last + " " + first, "llvm-cov gcov -t -a -b " + first,
		"llvm-cov show -path-equivalence=/corpus,. -show-branches=count -show-mcdc -show-expansions -instr-profile " + last + " " + first,
	} {
		withinMemory(t, 0, func() {
			if status, stderr := runHere(t, line); status > 1 || status == 1 && stderr == "" && !strings.HasPrefix(line, "doctor") {
				t.Errorf("%s: status %d, and %q", line, status, stderr)
			}
		})
	}
}

// TestDamageIsNeverSilent changes a file where nothing but a cross-check can notice.
func TestDamageIsNeverSilent(t *testing.T) {
	const firstRecord, recordSize = 0xa0, 64
	for _, c := range []struct {
		folder, file, companion string
		change                  func(data []byte)
	}{
		{"releases/gcc15", "b.gcda", "b.gcno", func(data []byte) { clear(data[32:]) }},
		{"releases/llvm22", "cov.profdata", "cov", func(data []byte) { data[binary.LittleEndian.Uint64(data[32:])+8]-- }},
		{"../example", "calendar.profraw", "calendar", func(data []byte) {
			pointer := binary.LittleEndian.Uint64(data[firstRecord+16:])
			binary.LittleEndian.PutUint64(data[firstRecord+recordSize+16:], pointer-recordSize)
		}},
	} {
		t.Chdir(t.TempDir())
		data := testkit.Read(t, c.folder+"/"+c.file)
		c.change(data)
		if err := errors.Join(os.WriteFile(c.file, data, 0o666), os.WriteFile(c.companion, testkit.Read(t, c.folder+"/"+c.companion), 0o666)); err != nil {
			t.Fatal(err)
		}
		if _, stderr := runHere(t, "report ."); !strings.Contains(stderr, "-malformed]") {
			t.Errorf("%s: %q", c.file, stderr)
		}
	}
}

func TestOneDamagedRunDoesNotSpoilTheOthers(t *testing.T) {
	const firstHash = 0xa8
	t.Chdir(t.TempDir())
	for i := range 6 {
		data := testkit.Read(t, "../example/calendar.profraw")
		if i == 0 || i == 5 {
			data[firstHash] ^= byte(1 + i)
		}
		if err := os.WriteFile(fmt.Sprint(i, ".profraw"), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile("calendar", testkit.Read(t, "../example/calendar"), 0o666); err != nil {
		t.Fatal(err)
	}
	if status, stderr := runHere(t, "report . --fail-under functions=100"); status != 0 {
		t.Error(stderr)
	}
}

package object

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
	"github.com/profcov/profcov/internal/wire"
)

// parseAll returns the files in data. The members of a thin archive come from folder.
func parseAll(data []byte, folder map[string][]byte) (files []*File, problems diag.List) {
	borrow := func(path string, use func([]byte)) error {
		if folder[path] == nil {
			return fs.ErrNotExist
		}
		use(folder[path])
		return nil
	}
	problems = Parse(data, borrow, func(f *File) { files = append(files, f) })
	return files, problems
}

func parseOne(t *testing.T, name string) *File {
	t.Helper()
	files, problems := parseAll(testkit.Read(t, name), nil)
	if len(files) != 1 || len(problems) != 0 {
		t.Fatalf("%s: %d files, with the problems %v", name, len(files), problems)
	}
	return files[0]
}

func wantMembers(t *testing.T, files []*File, want ...string) {
	t.Helper()
	var got []string
	for _, f := range files {
		got = append(got, f.Member)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("members (-want +got):\n%s", diff)
	}
}

func wantProblem(t *testing.T, problems diag.List, code diag.Code, words string) {
	t.Helper()
	if len(problems) != 1 {
		t.Fatalf("problems %v, want one", problems)
	}
	if p := problems[0]; p.Code != code || !p.Lossy || !strings.Contains(p.Error(), words) {
		t.Errorf("problem %s: %v, want a lossy %s with %q", p.Code, p, code, words)
	}
}

func TestEachFormatGivesItsTargetAndSections(t *testing.T) {
	for name, want := range map[string]string{
		"elf-i386/prog":           "ELF i386, 32 bits, linked",
		"elf-s390x/prog.o":        "ELF s390x, 64 bits, big-endian",
		"macho/prog-arm64":        "Mach-O arm64, 64 bits, linked",
		"pe-gnu-clang22/prog.exe": "PE x86_64, 64 bits, linked",
		"pe-gnu-clang22/prog.o":   "COFF x86_64, 64 bits",
		"wasm-healthy/prog.wasm":  "WebAssembly wasm32, 32 bits, linked",
		"wasm-object/prog.o":      "WebAssembly wasm32, 32 bits",
		"xcoff/prog-powerpc.o":    "XCOFF ppc, 32 bits, big-endian",
		"xcoff/prog-powerpc64.o":  "XCOFF ppc64, 64 bits, big-endian",
	} {
		f := parseOne(t, name)
		got := fmt.Sprintf("%s %s, %d bits", f.Format, f.Arch, 8*f.PointerSize)
		if f.Order == wire.Big {
			got += ", big-endian"
		}
		if f.Linked {
			got += ", linked"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
		for _, content := range []Content{Units, Functions, Names, Counters} {
			if !f.Has(content) {
				t.Errorf("%s has no %s", name, content)
			}
		}
	}
}

func TestUniversalBinaryHasAMemberForEachArchitecture(t *testing.T) {
	files, _ := parseAll(testkit.Read(t, "macho/prog-universal"), nil)
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Member, b.Member) })
	wantMembers(t, files, "arm64", "x86_64")
}

func TestFileThatIsCutShortIsReportedAndNotVisited(t *testing.T) {
	for _, name := range []string{
		"elf-i386/prog", "macho/prog-arm64.o", "pe-gnu-clang22/prog.exe", "wasm-object/prog.o", "xcoff/prog-powerpc.o",
	} {
		t.Run(name, func(t *testing.T) {
			files, problems := parseAll(testkit.Read(t, name)[:400], nil)
			wantMembers(t, files)
			wantProblem(t, problems, diag.ObjectMalformed, "")
		})
	}
}

func TestSniffRefusesLookAlikes(t *testing.T) {
	for name, head := range map[string]string{
		"nothing":      "",
		"a Java class": "\xca\xfe\xba\xbe\x00\x00\x00\x41",
		"text":         "MZ is how this line of text starts, and it is as long as a DOS header.",
	} {
		if Sniff([]byte(head)) {
			t.Errorf("%s passes for an object", name)
		}
	}
}

func memberHeader(name string, size int) string { return fmt.Sprintf("%-48s%-10d`\n", name, size) }

func archiveMember(name, data string) string {
	return memberHeader(name, len(data)) + data + strings.Repeat("\n", len(data)%2)
}

func TestArchiveNamesItsMembersInEachDialect(t *testing.T) {
	object := string(testkit.Read(t, "elf-s390x/lib.o"))
	archive := archiveMagic +
		archiveMember("/", "index") +
		archiveMember("//", "a-long-name-of-gnu-ar.o/\n") +
		archiveMember("short.o/", object) +
		archiveMember("notes.txt/", "no object") +
		archiveMember("/0", object) +
		archiveMember("#1/8", "bsd.o\x00\x00\x00"+object)
	files, problems := parseAll([]byte(archive), nil)
	wantMembers(t, files, "short.o", "a-long-name-of-gnu-ar.o", "bsd.o")
	if len(problems) != 0 {
		t.Error(problems)
	}
}

func TestDamagedMemberCostsOnlyItself(t *testing.T) {
	object := string(testkit.Read(t, "elf-s390x/lib.o"))
	archive := archiveMagic + archiveMember("cut.o/", object[:100]) + archiveMember("whole.o/", object)
	files, problems := parseAll([]byte(archive), nil)
	wantMembers(t, files, "whole.o")
	wantProblem(t, problems, diag.ObjectMalformed, "(cut.o)")
}

func TestThinArchiveBorrowsItsMembers(t *testing.T) {
	object := testkit.Read(t, "elf-s390x/lib.o")
	archive := thinMagic + memberHeader("gone.o/", 10) + memberHeader("lib.o/", len(object))
	files, problems := parseAll([]byte(archive), map[string][]byte{"lib.o": object})
	wantMembers(t, files, "lib.o")
	wantProblem(t, problems, diag.InputUnreadable, "(gone.o)")
}

func TestNestingHasALimit(t *testing.T) {
	data := string(testkit.Read(t, "elf-s390x/lib.o"))
	for range maxNesting {
		data = archiveMagic + archiveMember("a/", data)
	}
	files, _ := parseAll([]byte(data), nil)
	wantMembers(t, files, "a: a: a: a")

	_, problems := parseAll([]byte(archiveMagic+archiveMember("a/", data)), nil)
	wantProblem(t, problems, diag.ObjectMalformed, "nested past the limit")
}

func wasmSection(id byte, contents []byte) []byte {
	return append(binary.AppendUvarint([]byte{id}, uint64(len(contents))), contents...)
}

func TestWasmComponentHasAMemberForEachModule(t *testing.T) {
	const name = "wasm-healthy/prog.wasm"
	component := slices.Concat(
		[]byte("\x00asm\x0d\x00\x01\x00"),
		wasmSection(wasmCustom, []byte("\x04note")),
		wasmSection(wasmCoreModule, []byte("\x00asm\x01\x00\x00\x00")),
		wasmSection(wasmCoreModule, testkit.Read(t, name)),
	)
	files, problems := parseAll(component, nil)
	wantMembers(t, files, "module 0", "module 1")
	if len(files) != 2 || len(problems) != 0 {
		t.Fatal(problems)
	}
	if files[0].Instrumented() {
		t.Error("the empty module is instrumented")
	}
	if diff := cmp.Diff(parseOne(t, name).Sections, files[1].Sections); diff != "" {
		t.Errorf("sections (-alone +in the component):\n%s", diff)
	}

	files, problems = parseAll(component[:len(component)-1], nil)
	wantMembers(t, files, "module 0")
	wantProblem(t, problems, diag.ObjectMalformed, "a section")
}

func TestPassiveSegmentLiesWhereTheCodeCopiesIt(t *testing.T) {
	const (
		code  = "\x41\x80\x08" + "\x41\x00" + "\x41\x03" + "\xfc\x08\x00\x00" // 1024, 0, 3, memory.init 0
		data  = "\x01" + "\x01\x03abc"                                        // one segment, which is passive
		names = "\x01" + "\x00\x0f__llvm_prf_cnts"
	)
	module := slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		wasmSection(wasmCode, []byte(code)),
		wasmSection(wasmData, []byte(data)),
		wasmSection(wasmCustom, append([]byte("\x04name"), wasmSection(nameOfSegments, []byte(names))...)),
	)
	f, err := parseWasm(module)
	if err != nil {
		t.Fatal(err)
	}
	want := []Section{{Name: "__llvm_prf_cnts", Data: []byte("abc"), Address: 1024, Size: 3}}
	if diff := cmp.Diff(want, f.Sections[Counters]); diff != "" {
		t.Error(diff)
	}
}

func TestImageHasTheCountingCodeOfItsObjects(t *testing.T) {
	image := parseOne(t, "pe-gnu-clang22/prog.exe")
	index := image.IndexCode()
	codes := parseOne(t, "pe-gnu-clang22/prog.o").CountingCode()
	if len(codes) == 0 {
		t.Fatal("the object has no code that counts")
	}
	var places int
	for offset := range image.Size(Counters) {
		if index.Has(&codes[0], offset) {
			places++
		}
	}
	if places != 1 {
		t.Errorf("the code fits %d places among the counters, want 1", places)
	}
}

func TestSymbolsHaveNoPrefixOfTheirFormat(t *testing.T) {
	for _, name := range []string{"coroutine-names/coro22", "macho/prog-arm64"} {
		if !slices.ContainsFunc(parseOne(t, name).Symbols(), func(s symtab.Symbol) bool { return s.Name == "main" }) {
			t.Errorf("%s has no main", name)
		}
	}
}

func TestSameArch(t *testing.T) {
	for _, c := range []struct {
		own, typed  string
		exact, want bool
	}{
		{own: "x86_64", typed: "amd64", want: true},
		{own: "i386", typed: "i686", want: true},
		{own: "armv7s", typed: "armv7", want: true},
		{own: "armv7s", typed: "armv7", exact: true, want: false},
		{own: "aarch64", typed: "arm64", exact: true, want: true},
		{own: "arm64", typed: "x86_64", want: false},
	} {
		if got := SameArch(c.own, c.typed, c.exact); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

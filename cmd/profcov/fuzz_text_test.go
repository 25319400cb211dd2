package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/testkit"
	"github.com/profcov/profcov/internal/wire"
)

// sourceSeeds have what the readers of structure and the exclusion rules look for.
var sourceSeeds = []string{`#include "a.h"
#ifndef G
#define G
namespace n { int table[] = {1};
template <class T> auto Box<T>::operator()(int a) const -> T try : b{1} {
  assert(a && b);
  switch (a) { case 1: return [&] { LOG(R"x(})x"); }(); default: __builtin_unreachable(); }
  if (a < 0) std::unreachable(); else { throw 1; } // LCOV_EXCL_BR_LINE
} catch (...) {}
}
#if 0
consteval int f() { return 1; }
#endif
TEST_F(A, B) { ASSERT_EQ(1, 2); } // GCOVR_EXCL_FUNCTION
#endif
`, `#[path = "b.rs"] mod b;
/// ` + "```" + `
impl<'a> T for S<'a> { const fn f(a: u8) -> u8 {
  assert!(a > 0, "{}", r#"}"#);
  match a { 1 if a > 0 => 'x' as u8, _ => unreachable!() }
} }
#[cfg(all(test, unix))] mod tests { #[tokio::test] async fn t() { trace!(1); } }
`}

// FuzzSourceStructure covers what test selection and snapshots read from a source.
func FuzzSourceStructure(f *testing.F) {
	for _, seed := range sourceSeeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, path := range []string{"a.c", "a.cpp", "a.rs", "a.swift"} {
			var file source.File
			file.Set(path, text)
			end := 0
			for _, token := range file.Tokens() {
				if int(token.Start) < end || token.End < token.Start || int(token.End) > len(file.Text) {
					t.Fatalf("%s: the token %+v follows one that ends at %d", path, token, end)
				}
				end = int(token.End)
			}
			file.Digest()
			file.Pieces()
			file.Includes()
			file.SharesData()
			file.RustModules()
			file.RustTests()
			file.TestCases()
		}
	})
}

// runFuzzed checks that commands give a result, or fail and say why.
func runFuzzed(t *testing.T, lines ...string) {
	for _, line := range lines {
		withinMemory(t, 0, func() {
			if status, stderr := runHere(t, line); status != 0 && stderr == "" {
				t.Errorf("%s: status %d, and no reason", line, status)
			}
		})
	}
}

// FuzzRules gives every line of a text a count and a branch, since the rules pass over a text that does not fit.
func FuzzRules(f *testing.F) {
	for _, seed := range sourceSeeds {
		f.Add([]byte(seed))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text []byte) {
		t.Chdir(folder)
		var counts []byte
		for _, path := range []string{"a.cpp", "a.rs"} {
			writeFile(t, path, text)
			writeFile(t, "unbuilt-"+path, text)
			counts = fmt.Appendf(counts, "SF:%s\n", path)
			for i := range bytes.Count(text, []byte("\n")) {
				counts = fmt.Appendf(counts, "DA:%d,%d\nBRDA:%[1]d,0,0,%[2]d\nBRDA:%[1]d,0,1,0\n", i+1, i%2)
			}
			counts = append(counts, "end_of_record\n"...)
		}
		writeFile(t, "a.info", counts)
		const rules = " a.info --ignore tests,unreachable,asserts --exclude-macro LOG --exclude-function f --expect *a.*"
		runFuzzed(t, "report --json -"+rules, "gaps"+rules)
	})
}

// FuzzEditedSource reports on a real build whose source has been edited, as a diff says.
func FuzzEditedSource(f *testing.F) {
	original := testkit.Read(f, "../example/calendar.c")
	lines := strings.SplitAfter(string(original), "\n")
	diff := fmt.Sprintf("--- /dev/null\n+++ b/calendar.c\n@@ -0,0 +1,%d @@\n+%s", len(lines)-1,
		strings.Join(lines[:len(lines)-1], "+"))
	f.Add(original, diff)
	f.Add(original, "diff --git a/x.c b/y.c\nBinary files a/x.c and b/y.c differ\nSubmodule z 1234567..89abcde:\n")
	folder := f.TempDir()
	must(f, os.CopyFS(folder, os.DirFS(testkit.Path("../example"))))
	f.Fuzz(func(t *testing.T, text []byte, diff string) {
		t.Chdir(folder)
		const inputs = " calendar calendar.profraw"
		if _, err := os.Stat("old.cov"); err != nil {
			runFuzzed(t, "report --save old.cov"+inputs)
		}
		writeFile(t, "calendar.c", text)
		writeFile(t, "change.patch", []byte(diff))
		runFuzzed(t,
			"report --diff change.patch --baseline old.cov --ignore unreachable,asserts --markdown -"+inputs,
			"show calendar.c"+inputs,
			"gaps"+inputs)
	})
}

// FuzzNameLists takes its input for a remapping file and for a list of symbols.
func FuzzNameLists(f *testing.F) {
	f.Add([]byte("# old new\r\nmain start\nfoo main\n"))
	folder := f.TempDir()
	samples := testkit.Read(f, "samples/lines.txt")
	f.Fuzz(func(t *testing.T, list []byte) {
		t.Chdir(folder)
		writeFile(t, "in.txt", samples)
		writeFile(t, "list", list)
		for _, flag := range []string{"--remapping-file", "--prof-sym-list"} {
			if status, _ := runHere(t, "llvm-profdata merge --sample in.txt -o out.prof "+flag+"=list"); status != 0 {
				continue
			}
			if status, stderr := runHere(t, "llvm-profdata show --sample --show-prof-sym-list out.prof"); status != 0 {
				t.Errorf("what %s gave cannot be read: %s", flag, stderr)
			}
		}
	})
}

func FuzzCompressedInput(f *testing.F) {
	counts := []byte("SF:a.c\nDA:1,1\nend_of_record\n")
	f.Add(zstd.EncodeTo(nil, counts))
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(counts)
	must(f, err)
	must(f, writer.Close())
	f.Add(packed.Bytes())
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		t.Chdir(folder)
		writeFile(t, "a.info.gz", data)
		runFuzzed(t, "report .")
	})
}

func FuzzProbeDescriptors(f *testing.F) {
	f.Add([]byte("namehashchecksum\x04main"))
	f.Fuzz(func(t *testing.T, section []byte) {
		const smallest = 17
		if all, _ := sampleprof.ReadDescriptors(section, wire.Little); len(all)*smallest > len(section) {
			t.Errorf("%d bytes gave %d descriptors", len(section), len(all))
		}
	})
}

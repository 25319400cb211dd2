package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/metrics"
	"testing"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/format/markers"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render/highlight"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// fuzzParser seeds a target with the files of testdata that some patterns match.
func fuzzParser(f *testing.F, parse func(data []byte), patterns ...string) {
	for _, pattern := range patterns {
		paths, _ := fs.Glob(os.DirFS(testkit.Path("")), pattern)
		if len(paths) == 0 {
			f.Fatalf("no seed matches %s", pattern)
		}
		for _, path := range paths {
			f.Add(testkit.Read(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) { withinMemory(t, len(data), func() { parse(data) }) })
}

// withinMemory allows for the most that deflate can inflate, and for what the highest line costs.
func withinMemory(t *testing.T, inputSize int, work func()) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	work()
	metrics.Read(sample)
	if used := sample[0].Value.Uint64() - before; used > 1<<30+4096*uint64(inputSize) {
		t.Fatalf("%d bytes of input took %d MB", inputSize, used>>20)
	}
}

// writeEveryWay merges a profile with itself, and writes the sum in each format. Errors are fine; only a panic is not.
func writeEveryWay(p *profile.Profile, names *symtab.Table) {
	names.Resolve(context.Background())
	var merger profile.Merger
	merger.AddAll([]*profile.Profile{p, p})
	sum := merger.Result()
	sum.Heap = p.Heap
	_ = proftext.Write(io.Discard, sum, names)
	_ = profdata.Write(io.Discard, sum, names, profdata.NewestVersion, memprof.Encoding{})
	if p.Heap != nil {
		_ = memprof.WriteYAML(io.Discard, p.Heap, names)
	}
}

func FuzzRawProfile(f *testing.F) {
	fuzzParser(f, func(data []byte) {
		collector := &profraw.Collector{Names: symtab.NewTable()}
		for range 2 {
			reader := &profraw.Reader{Into: collector}
			reader.Read(&profraw.Input{File: bytes.NewReader(data), Size: int64(len(data)), Weight: 1})
		}
		profiles, _ := collector.Profiles()
		for _, p := range profiles {
			writeEveryWay(p, collector.Names)
		}
	}, "*/*.profraw", "releases/llvm2*/*.profraw", "releases/llvm9/*.profraw")
}

// fuzzStored is fuzzParser for a reader of merged profiles. What it reads is written again.
func fuzzStored(f *testing.F, read func([]byte, *symtab.Table) (*profile.Profile, diag.List), patterns ...string) {
	fuzzParser(f, func(data []byte) {
		names := symtab.NewTable()
		if p, _ := read(data, names); p != nil {
			writeEveryWay(p, names)
		}
	}, patterns...)
}

func FuzzIndexedProfile(f *testing.F) {
	names := symtab.NewTable()
	heap, _ := memprof.ReadYAML(testkit.Read(f, "memprof/heap22.yaml"), names)
	for version := 2; version <= 4; version++ {
		var seed bytes.Buffer
		encoding := memprof.Encoding{Version: version}
		must(f, profdata.Write(&seed, &profile.Profile{Heap: heap}, names, profdata.NewestVersion, encoding))
		f.Add(seed.Bytes())
	}
	fuzzStored(f, profdata.Read, "releases/*/*.profdata")
}

func FuzzTextProfile(f *testing.F) { fuzzStored(f, proftext.Read, "releases/llvm22/*.proftext") }

func FuzzHeapYAML(f *testing.F) {
	fuzzStored(f, func(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
		heap, _ := memprof.ReadYAML(data, names)
		return &profile.Profile{Heap: heap}, nil
	}, "memprof/*.yaml")
}

func FuzzRawHeap(f *testing.F) {
	fuzzParser(f, func(data []byte) { _, _ = memprof.ReadRaw(data) }, "memprof/*.memprofraw")
}

// readObjects takes a binary of any format through everything that reads its sections.
func readObjects(data []byte) {
	names := symtab.NewTable()
	loader := covmap.Loader{Into: covmap.NewCatalog(names, srcpath.Resolve)}
	object.Parse(data, func(string, func([]byte)) error { return fs.ErrNotExist }, func(file *object.File) {
		covmap.Carve(file)
		loader.Load(file)
		_, _ = probes.Read(file)
		for _, section := range file.NameSections() {
			_, _ = names.AddSection("", section.Data)
		}
	})
	names.Resolve(context.Background())
	_ = loader.Into.Decode(context.Background())
}

func FuzzELF(f *testing.F)  { fuzzParser(f, readObjects, "elf-s390x/prog", "elf-s390x/*.o") }
func FuzzCOFF(f *testing.F) { fuzzParser(f, readObjects, "pe-lld/*.o", "windows-paths/*.dll") }
func FuzzMachO(f *testing.F) {
	fuzzParser(f, readObjects, "macho/*.o", "macho/prog-x86_64", "macho/prog-universal")
}
func FuzzXCOFF(f *testing.F) { fuzzParser(f, readObjects, "xcoff/*.o") }
func FuzzWasm(f *testing.F)  { fuzzParser(f, readObjects, "wasm-object/*.o", "wasm-opt/*.wasm") }

func FuzzArchive(f *testing.F) {
	f.Add([]byte("!<thin>\na.o/            0           0     0     644     8         `\n"))
	f.Add(fmt.Appendf(nil, "<bigaf>\n%-60d%-20d%-20d%-20d%-20d%-68d%-4dab`\n\x01\xdf", 0, 108, 108, 2, 0, 0, 2))
	fuzzParser(f, readObjects, "wasm-gc/*.a", "wasm-rust/*.rlib")
}

func FuzzCore(f *testing.F) {
	f.Add(testkit.Read(f, "core-crash/prog.core.zst")[:8192])
	fuzzParser(f, func(data []byte) { _, _ = memory.ReadCore(data) })
}

func FuzzGcov(f *testing.F) {
	for _, release := range []string{"gcc9", "gcc12", "gcc16"} {
		f.Add(testkit.Read(f, "releases/"+release+"/b.gcno"), testkit.Read(f, "releases/"+release+"/b.gcda"))
	}
	f.Fuzz(func(t *testing.T, notes, data []byte) {
		withinMemory(t, len(notes)+len(data), func() {
			if unit, err := gcov.ReadNotes(notes); err == nil {
				_, _ = unit.AddData(data)
				for _, source := range unit.Sources() {
					source.Flat(symtab.NewTable())
				}
			}
		})
	})
}

func FuzzLCOV(f *testing.F) {
	f.Add([]byte("SF:a\nFNL:0,1,2\nFNA:0,1,f\nBRDA:1,e0,a&&b,-\nMCDC:1,2,t,1,0,a\nend_of_record\n"))
	fuzzParser(f, func(data []byte) {
		records, _ := lcov.Read(data, symtab.NewTable())
		var flat []cover.Flat
		for _, record := range records {
			flat = append(flat, record.Flat)
		}
		program := new(cover.Program)
		program.AddFlat(map[string][]cover.Flat{"a": flat})
		new(cover.Viewer).View(program, 0).Totals()
	}, "macro-branches/*.lcov", "template-totals/*.lcov")
}

func FuzzSourceText(f *testing.F) {
	f.Add([]byte("--- a/a\n+++ b/a\n@@ -1 +1,2 @@\n x\n+r#\"y\"# /* LCOV_EXCL_BR_START */ R\"(\n"))
	fuzzParser(f, func(data []byte) {
		markers.Find(data)
		_, _ = patch.Parse(data)
		for _, path := range []string{"a.c", "a.rs", "a.swift", "a.py"} {
			highlight.Classify(path, data, nil)
		}
	}, "releases/src/*", "exclusion-markers/*.c")
}

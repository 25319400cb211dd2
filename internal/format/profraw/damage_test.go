package profraw

import (
	"bytes"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// readCounts reads one file, and returns its counts by name hash and function hash.
func readCounts(data []byte) (map[[2]uint64][]uint64, diag.List) {
	reader := Reader{Into: &Collector{Names: symtab.NewTable()}}
	outcome := reader.Read(&Input{File: bytes.NewReader(data), Size: int64(len(data)), Weight: 1})
	profiles, _ := reader.Into.Profiles()
	counts := map[[2]uint64][]uint64{}
	for _, p := range profiles {
		for i, record := range p.Records {
			counts[[2]uint64{record.NameHash, record.Hash}] = p.Counts(&p.Records[i])
		}
	}
	return counts, outcome.Problems
}

func TestACutProfileNeverCountsMore(t *testing.T) {
	for _, name := range []string{
		"releases/llvm9/cov.profraw", "releases/llvm22/mcdc.profraw", "releases/llvm22/byte.profraw",
		"releases/llvm22/ir.profraw", "releases/llvm23/cov.profraw", "elf-s390x/prog.profraw",
		"elf-i386/prog.profraw", "pe-gnu-padded/prog.profraw", "mixed-toolchain-link/app.profraw",
	} {
		data := testkit.Read(t, name)
		whole, _ := readCounts(data)
		salvaged := 0
		for size := 1; size < len(data); size++ {
			cut, problems := readCounts(data[:size])
			if len(cut) < len(whole) && len(problems) == 0 {
				t.Fatalf("%s cut at %d loses functions in silence", name, size)
			}
			for function, counts := range cut {
				salvaged++
				if len(counts) != len(whole[function]) {
					t.Fatalf("%s cut at %d invents function %x", name, size, function)
				}
				for i, count := range counts {
					if count > whole[function][i] {
						t.Fatalf("%s cut at %d: counter %d of %x is %d, above %d",
							name, size, i, function, count, whole[function][i])
					}
				}
			}
		}
		if salvaged == 0 {
			t.Errorf("nothing was ever salvaged from %s", name)
		}
	}
}

func TestAnOverwrittenRecordCostsOnlyItsFunction(t *testing.T) {
	for _, filler := range []byte{0, 0xdd} {
		data := testkit.Read(t, "wasm-healthy/prog.profraw")
		whole, _ := readCounts(data)
		const secondRecord, size = 128 + 48, 48
		copy(data[secondRecord:], bytes.Repeat([]byte{filler}, size))
		kept, problems := readCounts(data)
		if len(kept) != len(whole)-1 || len(problems) != 1 || !problems[0].Lossy {
			t.Errorf("filler %#x: kept %d of %d functions, with %v", filler, len(kept), len(whole), problems)
		}
	}
}

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/profcov/profcov/internal/testkit"
)

// inReleases moves a test into a copy of testdata/releases, which is in no repository.
func inReleases(t *testing.T) {
	folder := t.TempDir()
	for _, part := range []string{"src", "llvm14", "llvm19", "llvm22", "rust", "gcc12", "gcc14"} {
		must(t, os.CopyFS(filepath.Join(folder, part), os.DirFS(testkit.Path("releases/"+part))))
	}
	t.Chdir(folder)
}

// reportHere must succeed. It returns the files of the JSON report.
func reportHere(t *testing.T, arguments string) any {
	t.Helper()
	if status, stderr := runHere(t, "report --map-path /corpus/versions=. --json out.json "+arguments); status != 0 {
		t.Fatalf("report %s: exit status %d\n%s", arguments, status, stderr)
	}
	var document struct{ Files any }
	must(t, json.Unmarshal(contentsOf(t, "out.json"), &document))
	return document.Files
}

func contentsOf(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// builds have the files of one run each.
var builds = [][]string{
	{"llvm22/mcdc", "llvm22/mcdc.profraw"},
	{"llvm19/mcdc", "llvm19/mcdc.profraw"},
	{"llvm14/cov", "llvm14/cov.profraw"},
	{"rust/branch", "rust/branch.profraw"},
	{"gcc12/a.gcno", "gcc12/a.gcda"},
	{"gcc14/b.gcno", "gcc14/b.gcda"},
	{"llvm14/cov.lcov"},
}

// copyRun returns the paths of a build's files in a new folder, where they count as a run of their own.
func copyRun(t *testing.T, files []string) (copies []string) {
	folder := t.TempDir()
	for _, file := range files {
		copied := filepath.Join(folder, filepath.Base(file))
		writeFile(t, copied, contentsOf(t, file))
		copies = append(copies, copied)
	}
	return copies
}

// addUp saves sums of random groups until one snapshot is left, and returns its bytes.
func addUp(t *testing.T, random *rand.Rand, shards []string) []byte {
	shards = slices.Clone(shards)
	for len(shards) > 1 {
		random.Shuffle(len(shards), func(i, j int) { shards[i], shards[j] = shards[j], shards[i] })
		size := 2 + random.IntN(len(shards)-1)
		sum := fmt.Sprintf("sum%d.cov", len(shards))
		reportHere(t, strings.Join(shards[:size], " ")+" --save "+sum)
		shards = append(shards[size:], sum)
	}
	return contentsOf(t, shards[0])
}

func TestSnapshotsAddUpAsTheirInputsDo(t *testing.T) {
	inReleases(t)
	for seed := range 12 {
		random := testkit.Random(seed)
		var shards, all []string
		for shard := range 2 + random.IntN(4) {
			var own []string
			for _, at := range random.Perm(len(builds))[:1+random.IntN(3)] {
				// The shards differ in their numbers of runs, or they could be taken for copies.
				for range shard + 1 {
					own = append(own, copyRun(t, builds[at])...)
				}
			}
			all = append(all, own...)
			shards = append(shards, fmt.Sprintf("shard%d.cov", shard))
			reportHere(t, strings.Join(own, " ")+" --save "+shards[shard])
		}
		want := reportHere(t, strings.Join(all, " "))

		sum := addUp(t, random, shards)
		if !bytes.Equal(sum, addUp(t, random, shards)) {
			t.Errorf("seed %d: two groupings give different bytes", seed)
		}
		writeFile(t, "all.cov", sum)
		for _, inputs := range []string{"all.cov", strings.Join(shards, " ")} {
			if diff := cmp.Diff(want, reportHere(t, inputs)); diff != "" {
				t.Fatalf("seed %d, %s: %s", seed, inputs, diff)
			}
		}
	}
}

// version1Inputs went into testdata/snapshots/version1.cov.
const version1Inputs = "llvm22/mcdc llvm22/mcdc.profraw rust/branch rust/branch.profraw gcc14/b.gcno llvm14/cov.lcov"

// The file is never made again: it stands for those that users have kept.
func TestVersion1StillOpens(t *testing.T) {
	inReleases(t)
	writeFile(t, "old.cov", testkit.Read(t, "snapshots/version1.cov"))
	// An added comment makes the digests of the lines decide whether the source is still the same.
	writeFile(t, "src/a.cpp", append(contentsOf(t, "src/a.cpp"), "// The end.\n"...))
	if diff := cmp.Diff(reportHere(t, version1Inputs), reportHere(t, "old.cov --strict")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryDamageToASnapshotIsAnError(t *testing.T) {
	inReleases(t)
	whole := testkit.Read(t, "snapshots/version1.cov")
	// Other inputs must not make up for it.
	fails := func(what string, data []byte) {
		writeFile(t, "bad.cov", data)
		status, stderr := runHere(t, "report bad.cov llvm14/cov.lcov")
		if status != 1 || !strings.Contains(stderr, "error[snapshot-") {
			t.Fatalf("%s: exit status %d\n%s", what, status, stderr)
		}
	}
	for at := 0; at < len(whole); at += 1 + at/16 {
		fails(fmt.Sprint("cut at ", at), whole[:at])
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		fails(fmt.Sprint("flipped at ", at), flipped)
	}
	fails("joined", slices.Concat(whole, whole))
}

// FuzzSnapshot changes the sections before they are compressed, since the checksum would stop anything else.
func FuzzSnapshot(f *testing.F) {
	const headSize = 12
	whole := testkit.Read(f, "snapshots/version1.cov")
	var sections [][]byte
	for rest := whole[headSize : len(whole)-crc32.Size]; len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		plain, err := zstd.DecodeTo(nil, rest[n:][:size])
		must(f, err)
		f.Add(len(sections), plain)
		sections = append(sections, plain)
		rest = rest[n+int(size):]
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, changed int, data []byte) {
		file := slices.Clone(whole[:headSize])
		for i, plain := range sections {
			if i == changed {
				plain = data
			}
			packed := zstd.EncodeTo(nil, plain)
			file = append(binary.AppendUvarint(file, uint64(len(packed))), packed...)
		}
		file = binary.LittleEndian.AppendUint32(file, crc32.Checksum(file, crc32.MakeTable(crc32.Castagnoli)))
		writeFile(t, filepath.Join(folder, "fuzzed.cov"), file)
		withinMemory(t, len(file), func() {
			const command = "report DIR/fuzzed.cov --source-root DIR --json - --lcov2 DIR/out.info --save DIR/out.cov"
			runHere(t, strings.ReplaceAll(command, "DIR", folder))
		})
	})
}

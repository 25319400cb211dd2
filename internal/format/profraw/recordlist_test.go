package profraw

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// largeProfile returns a profile whose records and counters each take several chunks. Counter i has the count i.
func largeProfile() (data []byte, counts []uint64) {
	const functions, countersEach = 3 * chunkSize / 64, 7
	s := Snapshot{Version: 10, PointerSize: 8, BuildID: "build", Names: symtab.AppendSection(nil, []string{"f"})}
	for i := range uint64(functions) {
		s.Records = append(s.Records, Record{NameHash: i + 1, CountersAt: 8 * countersEach * i, Counters: countersEach})
	}
	var counters []byte
	for i := range uint64(functions * countersEach) {
		counts = append(counts, i)
		counters = binary.LittleEndian.AppendUint64(counters, i)
	}
	return s.Encode(counters, nil), counts
}

// changingFile is one file for some reads, and then another.
type changingFile struct {
	before, after []byte
	readsLeft     int
}

func (f *changingFile) ReadAt(buffer []byte, at int64) (int, error) {
	f.readsLeft--
	if f.readsLeft < 0 {
		return bytes.NewReader(f.after).ReadAt(buffer, at)
	}
	return bytes.NewReader(f.before).ReadAt(buffer, at)
}

func TestAFileThatShrinksAtAnyTimeSpoilsNoOther(t *testing.T) {
	data, counts := largeProfile()
	for reads := 0; ; reads++ {
		reader := Reader{Into: &Collector{Names: symtab.NewTable()}}
		read := func(file io.ReaderAt) Outcome {
			return reader.Read(&Input{File: file, Size: int64(len(data)), Weight: 1})
		}
		first := read(&changingFile{before: data, readsLeft: reads})
		runs := uint64(len(first.Added))
		if runs == 0 && !first.Problems.Failed() {
			t.Fatalf("after %d reads: nothing is added, with %v", reads, first.Problems)
		}
		for range 3 {
			runs += uint64(len(read(bytes.NewReader(data)).Added))
		}
		sums, _ := reader.Into.Profiles()
		isMultiple := func(sum, count uint64) bool { return sum == runs*count }
		if runs < 3 || len(sums) != 1 || !slices.EqualFunc(sums[0].Counters, counts, isMultiple) {
			t.Fatalf("after %d reads: %d sums, which are not %d runs", reads, len(sums), runs)
		}
		if len(first.Problems) == 0 {
			return
		}
	}
}

func TestRecordsThatChangeBetweenPassesAreRefused(t *testing.T) {
	data, _ := largeProfile()
	changed := slices.Clone(data)
	const hashOfLaterRecord = 128 + 16 + 2*chunkSize + hashAt
	changed[hashOfLaterRecord]++
	refused := 0
	for reads := range 20 {
		reader := Reader{Into: &Collector{Names: symtab.NewTable()}}
		file := &changingFile{before: data, after: changed, readsLeft: reads}
		outcome := reader.Read(&Input{File: file, Size: int64(len(data)), Weight: 1})
		sums, _ := reader.Into.Profiles()
		if len(sums) == 0 && outcome.Problems[0].Code == diag.InputUnreadable {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no change was noticed")
	}
}

package profraw

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
)

const (
	// rerunAlone is the likeliest cure for a file that makes no sense. It is a format string.
	rerunAlone = "run the program again with %%p or %%m in LLVM_PROFILE_FILE, " +
		"so that processes do not overwrite each other's files"
	// SurviveKill is the cure for profiles that a dying process left unfinished.
	SurviveKill = "let the process exit normally, or build with -fprofile-continuous and put %c%m in LLVM_PROFILE_FILE"

	// maxCredibleCount would take a processor most of a year to reach.
	maxCredibleCount = 1 << 56
	// maxSharing bounds how often, on average, records may refer to the same counters.
	maxSharing = 64
)

// errChanged is for records that are not the same in a second pass.
var errChanged = errors.New("the file changed while it was being read")

// unreadable describes a failure to read. The size was known, so an early end means that the file shrank.
func unreadable(err error) *diag.Diagnostic {
	if errors.Is(err, io.EOF) {
		err = fileio.ErrShrank
	}
	return diag.From(err, diag.InputUnreadable).WithFix("wait until the program that writes it has ended")
}

// IsCutMagic reports a file that ends within the magic number of a raw profile.
func IsCutMagic(head []byte) bool {
	for _, magic := range []uint64{magic64, magic32} {
		little := binary.LittleEndian.AppendUint64(nil, magic)
		big := binary.BigEndian.AppendUint64(nil, magic)
		if bytes.HasPrefix(little, head) || bytes.HasPrefix(big, head) {
			return true
		}
	}
	return false
}

// CutInHeader describes a file that is too short to say what it should hold.
func CutInHeader(size int64) *diag.Diagnostic {
	return explainTruncation(diag.Errorf(diag.ProfileTruncated, "truncated after %d bytes, inside a header", size))
}

func explainTruncation(d *diag.Diagnostic) *diag.Diagnostic {
	return d.WithNote("the process may have been killed while writing its profile, or the disk was full").
		WithFix("%s", SurviveKill)
}

// salvageTruncated reports a part that the file ends in, and keeps the functions whose counters are whole.
func (r *Reader) salvageTruncated(h *Header) {
	if r.isCorrelating() {
		return
	}
	truncation := diag.Errorf(diag.ProfileTruncated, "truncated after %d of %d bytes", r.window.size, h.valuesAt)
	explainTruncation(truncation.Lost())
	if !r.Into.NoSalvage {
		r.addWholeFunctions(h, truncation)
	}
	r.report(truncation)
}

// addWholeFunctions adds what is left of a truncated part, and notes in truncation what is kept and lost.
func (r *Reader) addWholeFunctions(h *Header, truncation *diag.Diagnostic) {
	fileSize := r.window.size
	var records []Record
	if fileSize > h.counters.at {
		if list := r.ownRecords(h); list != nil {
			records = r.hold(list)
		}
	}
	if len(records) == 0 {
		truncation.WithNote("no counters could be kept")
		return
	}
	values, _ := r.readValues(h, records)
	var kept []Record
	var keptValues []recordSites
	for i, record := range records {
		var own *recordSites
		if len(values) > 0 && values[0].index == i {
			own = &values[0]
			values = values[1:]
		}
		if h.counters.at+h.countersEnd(&record) > fileSize {
			lost := diag.Function{NameHash: record.NameHash, Detail: "lost"}
			truncation.Functions = append(truncation.Functions, lost)
			continue
		}
		if own != nil {
			keptValues = append(keptValues, recordSites{index: len(kept), sites: own.sites})
		}
		kept = append(kept, record)
	}
	truncation.WithNote("kept the counters of %d of %s", len(kept), diag.Count(len(records), "function"))
	if h.bitmap.size > 0 && h.bitmap.end() > fileSize {
		truncation.WithNote("MC/DC test vectors are lost")
	}

	present := h.cutAt(fileSize)
	if problem := present.checkSharing(kept); problem != nil {
		r.report(problem)
	} else if len(kept) > 0 {
		r.addPart(&present, present.listOf(kept), keptValues)
	}
}

// cutAt returns a header whose counters and bitmap end with the file.
func (h *Header) cutAt(fileSize int64) Header {
	cut := *h
	cut.counters.size = min(h.counters.size, fileSize-h.counters.at)
	cut.bitmap.size = max(0, min(h.bitmap.size, fileSize-h.bitmap.at))
	return cut
}

func isGarbage(count uint64) bool { return count > maxCredibleCount }

// setAsideGarbage reports each function with an impossible counter. Unless the collector
// keeps garbage, it zeroes the function in r.counts and returns it as a damaged record.
func (r *Reader) setAsideGarbage(img *image, h *Header) []profile.DamagedRecord {
	var damaged []profile.DamagedRecord
	d := diag.Warnf(diag.CounterGarbage, "some counters are too large to be counts").At(h.counters.at).Lost()
	for _, record := range img.sum.Records {
		counts := r.counts[record.Start : record.Start+record.Len]
		first := slices.IndexFunc(counts, isGarbage)
		if first < 0 {
			continue
		}
		d.WithFunction(record.NameHash, "counter %d is %#x", first, counts[first])
		if r.Into.KeepGarbage {
			continue
		}
		damaged = append(damaged, profile.DamagedRecord{
			NameHash: record.NameHash,
			Hash:     record.Hash,
			Counts:   withGarbageUnknown(counts),
		})
		clear(counts)
	}
	if len(d.Functions) > 0 {
		r.report(d.WithNote("code whose count depends on such a counter gets no credit for this run").
			WithFix("look for a stray write in the program, with -fsanitize=address"))
	}
	return damaged
}

// withGarbageUnknown returns a copy of the counts that has profile.Unknown for each impossible one.
func withGarbageUnknown(counts []uint64) []uint64 {
	known := slices.Clone(counts)
	for i, count := range known {
		if isGarbage(count) {
			known[i] = profile.Unknown
		}
	}
	return known
}

func valuesLost(err error) *diag.Diagnostic {
	d := diag.From(err, diag.ProfileMalformed).Lost()
	d.Severity = diag.Warning
	return d.WithNote("the file is truncated or damaged in its value data; "+
		"the counters are kept, but later call targets and sizes are lost").
		WithFix("%s", SurviveKill)
}

func namesLost(err error, sectionAt int64) *diag.Diagnostic {
	d := diag.From(err, diag.NamesMalformed)
	d.Severity = diag.Warning
	d.Offset = sectionAt + max(d.Offset, 0)
	return d.WithFix("pass the binary too, which has the same names")
}

func countersTaken(nameHashes []uint64) *diag.Diagnostic {
	d := diag.Warnf(diag.ProfileMalformed,
		"records point at the counters of other functions, so their own counts are lost").
		Lost().WithFix(rerunAlone)
	for _, nameHash := range nameHashes {
		d.WithFunction(nameHash, "")
	}
	return d
}

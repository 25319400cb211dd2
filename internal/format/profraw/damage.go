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
	rerunAlone = "run the program again with %%p or %%m in LLVM_PROFILE_FILE, so that processes do not overwrite each other's files"
	// SurviveKill is the cure for profiles that a dying process left unfinished.
	SurviveKill = "let the process exit normally, or build with -fprofile-continuous and put %c in LLVM_PROFILE_FILE"

	// maxCredibleCount would take a processor most of a year to reach.
	maxCredibleCount = 1 << 56
	// maxSharing bounds how often, on average, records may refer to the same counters.
	maxSharing = 64
)

func unreadable(err error) *diag.Diagnostic {
	if errors.Is(err, io.EOF) {
		err = fileio.ErrShrank
	}
	return diag.From(err, diag.InputUnreadable).WithFix("wait until the program that writes it has ended")
}

// IsCutMagic reports a file that ends within the magic number of a raw profile.
func IsCutMagic(head []byte) bool {
	for _, magic := range []uint64{magic64, magic32} {
		if bytes.HasPrefix(binary.LittleEndian.AppendUint64(nil, magic), head) || bytes.HasPrefix(binary.BigEndian.AppendUint64(nil, magic), head) {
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
	return d.WithNote("the process may have been killed while writing its profile, or the disk was full").WithFix("%s", SurviveKill)
}

// salvageTruncated keeps the functions whose counters are whole.
func (r *Reader) salvageTruncated(h *Header) {
	if r.in.Correlate != nil {
		return
	}
	w := &r.window
	d := diag.Errorf(diag.ProfileTruncated, "truncated after %d of %d bytes", w.size, h.valuesAt).Lost()
	defer r.report(explainTruncation(d))
	var records []Record
	if r.Into.NoSalvage {
		return
	}
	if w.size > h.counters.at {
		records, _ = r.ownRecords(h)
	}
	if len(records) == 0 {
		d.WithNote("no counters could be kept")
		return
	}
	values, _ := r.readValues(h, records)
	var kept []Record
	var keptValues []recordSites
	for i, record := range records {
		whole := h.counters.at+h.countersEnd(&record) <= w.size
		if len(values) > 0 && values[0].index == i {
			if whole {
				keptValues = append(keptValues, recordSites{len(kept), values[0].sites})
			}
			values = values[1:]
		}
		if whole {
			kept = append(kept, record)
		} else {
			d.Functions = append(d.Functions, diag.Function{NameHash: record.NameHash, Detail: "lost"})
		}
	}
	d.WithNote("kept the counters of %d of %s", len(kept), diag.Count(len(records), "function"))
	if h.bitmap.size > 0 && h.bitmap.end() > w.size {
		d.WithNote("MC/DC test vectors are lost")
	}
	present := *h
	present.counters.size = min(h.counters.size, w.size-h.counters.at)
	present.bitmap.size = max(0, min(h.bitmap.size, w.size-h.bitmap.at))
	if problem := present.checkSharing(kept); problem != nil {
		r.report(problem)
	} else if len(kept) > 0 {
		r.addPart(&present, kept, keptValues)
	}
}

// checkSharing keeps a small file from asking for a huge amount of memory.
func (h *Header) checkSharing(records []Record) *diag.Diagnostic {
	var claimed int64
	for i := range records {
		claimed += int64(records[i].Counters)*h.CounterSize() + int64(records[i].BitmapBytes)
	}
	if present := h.counters.size + h.bitmap.size; claimed > maxSharing*present+h.records.size {
		return diag.Errorf(diag.ProfileMalformed, "the records claim %d bytes of counters, but there are %d", claimed, present).
			At(h.records.at).WithFix(rerunAlone)
	}
	return nil
}

// setAsideGarbage moves each function with an impossible counter out of r.counts.
func (r *Reader) setAsideGarbage(m *image, h *Header) []profile.DamagedRecord {
	var damaged []profile.DamagedRecord
	d := diag.Warnf(diag.CounterGarbage, "some counters are too large to be counts").At(h.counters.at).Lost()
	for _, record := range m.sum.Records {
		counts := r.counts[record.Start : record.Start+record.Len]
		first := slices.IndexFunc(counts, func(count uint64) bool { return count > maxCredibleCount })
		if first < 0 {
			continue
		}
		d.WithFunction(record.NameHash, "counter %d is %#x", first, counts[first])
		if r.Into.KeepGarbage {
			continue
		}
		known := slices.Clone(counts)
		for i, count := range known {
			if count > maxCredibleCount {
				known[i] = profile.Unknown
			}
		}
		damaged = append(damaged, profile.DamagedRecord{NameHash: record.NameHash, Hash: record.Hash, Counts: known})
		clear(counts)
	}
	if len(d.Functions) > 0 {
		r.report(d.WithNote("code whose count depends on such a counter gets no credit for this run").
			WithFix("look for a stray write in the program, with -fsanitize=address"))
	}
	return damaged
}

func valuesLost(err error) *diag.Diagnostic {
	d := diag.From(err, diag.ProfileMalformed).Lost()
	d.Severity = diag.Warning
	return d.WithNote("the file is truncated or damaged in its value data; the counters are kept, but later call targets and sizes are lost").
		WithFix("%s", SurviveKill)
}

func namesLost(err error, sectionAt int64) *diag.Diagnostic {
	d := diag.From(err, diag.NamesMalformed)
	d.Severity, d.Offset = diag.Warning, max(d.Offset, 0)+sectionAt
	return d.WithFix("pass the binary too, which has the same names")
}

func countersTaken(nameHashes []uint64) *diag.Diagnostic {
	d := diag.Warnf(diag.ProfileMalformed, "records point at the counters of other functions, so their own counts are lost").Lost().WithFix(rerunAlone)
	for _, nameHash := range nameHashes {
		d.WithFunction(nameHash, "")
	}
	return d
}

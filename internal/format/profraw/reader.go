package profraw

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Reader holds the buffers of one goroutine.
type Reader struct {
	Into *Collector

	window  window
	first   Header
	records []Record
	counts  []uint64

	in      *Input
	outcome Outcome
	calls   []firstCall
	last    *image
}

// Read adds a file to the collector, as much of it as is sound.
func (r *Reader) Read(in *Input) Outcome {
	r.in, r.outcome, r.calls, r.last = in, Outcome{}, r.calls[:0], nil
	r.window.open(in.File, in.Size)
	for at := int64(0); at < in.Size && r.window.err == nil; at = r.skipZeros(at) {
		h := &r.first
		if r.outcome.First != nil {
			h = new(Header)
		}
		if problem := h.read(&r.window, at); problem != nil {
			r.report(problem)
			break
		}
		if r.outcome.First == nil {
			r.outcome.First = h
		}
		at = r.readPart(h)
	}
	if r.last != nil && r.outcome.First.Kind.Has(profile.Temporal) {
		r.addTrace()
	}
	if r.window.err != nil {
		r.outcome.Problems = diag.List{unreadable(r.window.err)}
	}
	for _, problem := range r.outcome.Problems {
		problem.File = in.Path
		if problem.Severity == diag.Error && len(r.outcome.Added) > 0 {
			problem.Severity, problem.Lossy = diag.Warning, true
		}
	}
	return r.outcome
}

func (r *Reader) report(problem *diag.Diagnostic) {
	r.outcome.Problems = append(r.outcome.Problems, problem)
}

func (r *Reader) skipZeros(at int64) int64 {
	for at < r.window.size {
		data := r.window.get(extent{at, minRead})
		rest := bytes.TrimLeft(data, "\x00")
		if at += int64(len(data) - len(rest)); len(rest) > 0 {
			break
		}
	}
	return at
}

// readPart returns where the part ends, or the end of the file if that is unknown.
func (r *Reader) readPart(h *Header) int64 {
	w := &r.window
	// A file may lack the padding after its last section.
	whole := h.valuesAt-7 <= w.size && h.names.end() <= w.size
	if b := r.Into.knownBuild(h.buildKey()); b.image != nil && whole && r.in.Correlate == nil && r.confirm(b, h) {
		w.get(extent{h.counters.at, h.bitmap.end() - h.counters.at})
		r.addRun(b.image, h, nil)
		return h.valuesAt
	}
	// One read puts the rest of the file in the window, so the slices below stay valid together.
	w.get(extent{h.start, w.size - h.start})
	if !whole {
		r.salvageTruncated(h)
		return w.size
	}
	records, ok := r.findRecords(h)
	if !ok {
		return r.nextHeader(h)
	}
	values, end := r.readValues(h, records)
	if len(r.outcome.Problems) > 0 && len(values) == 0 {
		// Lost records may have had value data.
		end = r.nextHeader(h)
	}
	if r.in.Correlate != nil && !h.isBare(w) {
		return end
	}
	m := r.addPart(h, records, values)
	if key := h.buildKey(); key != 0 && len(values) == 0 && !h.Kind.Has(profile.Temporal) && !r.Into.Separate && len(r.outcome.Problems) == 0 && r.in.Correlate == nil {
		r.Into.rememberBuild(key, build{image: m, identities: h.identitiesKey(w.get(h.records))})
	}
	return end
}

// confirm has a second file vouch for the records of the first, so that damage to that one cannot spoil all others.
func (r *Reader) confirm(b build, h *Header) bool {
	if !b.confirmed && h.identitiesKey(r.window.get(h.records)) == b.identities {
		b.confirmed = true
		r.Into.rememberBuild(h.buildKey(), b)
	}
	return b.confirmed
}

// isBare reports counters that come with nothing to say whose they are.
func (h *Header) isBare(w *window) bool {
	isBlank := func(e extent) bool { return len(bytes.TrimLeft(w.get(e), "\x00")) == 0 }
	return h.counters.size > 0 && isBlank(h.records) && isBlank(h.names)
}

func (r *Reader) findRecords(h *Header) ([]Record, bool) {
	switch bare := h.isBare(&r.window); {
	case bare && r.in.Correlate == nil:
		r.outcome.Bare = true
		return nil, false
	case bare:
		records, problem := r.in.Correlate(h)
		if problem != nil {
			r.report(problem)
		}
		return records, len(records) > 0
	default:
		return r.ownRecords(h)
	}
}

// ownRecords reads as many of a part's records as the file has, repairing them if need be.
func (r *Reader) ownRecords(h *Header) ([]Record, bool) {
	section := r.window.get(h.records)
	var problem *diag.Diagnostic
	if h.layout.plainNames {
		if r.records, problem = r.version1Records(h); problem != nil {
			r.report(problem)
		}
		return r.records, problem == nil
	}
	if r.records, problem = h.readRecords(section, r.records[:0]); problem == nil {
		problem = h.checkSharing(r.records)
	}
	if problem == nil {
		return r.records, true
	}
	repaired, explanation := h.repairRecords(section, r.window.get(h.counters), r.window.get(h.names))
	if repaired != nil && explanation.Lossy && r.Into.NoSalvage {
		repaired, explanation = nil, nil
	}
	if r.in.Correlate == nil {
		r.report(cmp.Or(explanation, problem))
	}
	return repaired, repaired != nil
}

// nextHeader finds the end of a part whose records are unknown, and so its value data too.
func (r *Reader) nextHeader(h *Header) int64 {
	rest := r.window.get(extent{h.valuesAt, r.window.size})
	for at := 0; at < len(rest); at += 8 {
		if Sniff(rest[at:]) {
			return h.valuesAt + int64(at)
		}
	}
	return r.window.size
}

func (r *Reader) readValues(h *Header, records []Record) (values []recordSites, end int64) {
	if !slices.ContainsFunc(records, func(record Record) bool { return record.hasSites() }) {
		return nil, h.valuesAt
	}
	c := wire.New(r.window.get(extent{h.valuesAt, r.window.size}), h.Order, diag.ProfileMalformed)
	c.Base = h.valuesAt
	book := newAddressBook(h, records, r.window.get(h.vtables))
	book.keepsCalls = r.Into.KeepAddresses
	values = readValues(c, records, book)
	if !c.OK() && h.valuesAt-7 <= r.window.size && r.in.Correlate == nil {
		r.report(valuesLost(c.Err()))
	}
	return values, h.valuesAt + int64(c.Offset())
}

func (r *Reader) addPart(h *Header, records []Record, values []recordSites) *image {
	m := r.Into.imageFor(h.recordsKey(records))
	m.build.Do(func() {
		if strays := m.layOut(h, records, r.Into.CountAliases); len(strays) > 0 {
			r.report(countersTaken(strays))
		}
		for i := 0; r.Into.KeepAddresses && i < len(records); i++ {
			if m.owners[i] >= 0 {
				m.sum.Addresses = append(m.sum.Addresses, records[i].address)
			}
		}
		if !h.layout.plainNames {
			r.addNames(h, &m.sum)
		}
	})
	if h.Kind.Has(profile.Temporal) {
		r.calls = appendFirstCalls(r.calls, h, records, r.window.get(h.counters))
	}
	r.addRun(m, h, values)
	return m
}

func (r *Reader) addNames(h *Header, sum *profile.Profile) {
	names := r.window.get(h.names)
	key, err := r.Into.Names.AddSection(r.in.Path, names)
	if int64(len(names)) < h.names.size {
		return
	}
	sum.Origin.NamesKey = key
	if err != nil {
		r.report(namesLost(err, h.names.at))
	}
	vtableNames, err := symtab.ReadSection(r.window.get(h.vtableNames))
	if err != nil && h.vtableNames.end() <= r.window.size {
		r.report(namesLost(err, h.vtableNames.at))
	}
	sum.VTables = r.Into.Names.AddNames(vtableNames)
}

func (r *Reader) addRun(m *image, h *Header, values []recordSites) {
	r.counts = bulk.Grow(r.counts[:0], m.length)[:m.length]
	union := m.gather(h, r.window.get(h.counters), r.counts)
	bitmap := r.window.get(h.bitmap)
	if r.window.err != nil {
		return
	}
	var damaged []profile.DamagedRecord
	if union > maxCredibleCount {
		damaged = r.setAsideGarbage(m, h)
	}
	if h.fields[uniformCount] > 0 {
		r.report(diag.Warnf(diag.DataDropped, "the counters of GPU thread uniformity are not kept"))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(r.counts, union, bitmap, r.in)
	m.sum.Damaged = append(m.sum.Damaged, damaged...)
	for i := range values {
		if owner := m.owners[values[i].index]; owner >= 0 {
			m.sum.Extras[m.sum.Records[owner].Extra-1].AddSites(&values[i].sites, r.in.Weight)
		}
	}
	r.outcome.Added, r.last = append(r.outcome.Added, &m.sum), m
}

// addTrace stores the order of first calls, which spans all parts of the file.
func (r *Reader) addTrace() {
	trace := traceOf(r.calls, r.in.Weight)
	trace.Order = r.in.Order
	r.last.mu.Lock()
	defer r.last.mu.Unlock()
	r.last.sum.Traces.Sample = append(r.last.sum.Traces.Sample, trace)
	r.last.sum.Traces.Seen++
}

package profraw

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Reader reads files one after another, and reuses its buffers. It is for one goroutine;
// to read in parallel, give each goroutine a Reader into the same Collector.
type Reader struct {
	Into *Collector
	// KeepShares fills Outcome.Shares.
	KeepShares bool

	// Buffers, which outlast a file.
	window      window
	firstHeader Header
	batch, held []Record
	counts      []uint64
	share       []byte

	// The file that is being read.
	in         *Input
	outcome    Outcome
	firstCalls []firstCall
	lastImage  *image // the one that its latest part went into
}

// Read adds a file to the collector, as much of it as is sound.
func (r *Reader) Read(in *Input) Outcome {
	r.in = in
	r.outcome = Outcome{}
	r.firstCalls = r.firstCalls[:0]
	r.lastImage = nil
	r.window.open(in.File, in.Size)

	r.readParts()
	if r.lastImage != nil && r.outcome.First.Kind.Has(profile.Temporal) {
		// The order of first calls spans all parts of the file.
		trace := traceOf(r.firstCalls, in.Weight)
		trace.Order = in.Order
		r.lastImage.addTrace(trace)
	}
	r.settleProblems()
	return r.outcome
}

// readParts goes on until the end of the file, or a header that cannot be read.
func (r *Reader) readParts() {
	w := &r.window
	for at := int64(0); at < w.size && w.err == nil; {
		h := &r.firstHeader
		if r.outcome.First != nil {
			h = new(Header)
		}
		if problem := h.read(w, at); problem != nil {
			r.report(problem)
			return
		}
		if r.outcome.First == nil {
			r.outcome.First = h
		}
		end := r.readPart(h)
		at = w.skipZeros(end)
	}
}

func (r *Reader) report(problem *diag.Diagnostic) {
	r.outcome.Problems = append(r.outcome.Problems, problem)
}

// settleProblems names the file in each problem. If some of the file was used, its errors become warnings of a loss.
func (r *Reader) settleProblems() {
	if r.window.err != nil {
		// The other problems may only follow from this one.
		r.outcome.Problems = diag.List{unreadable(r.window.err)}
	}
	for _, problem := range r.outcome.Problems {
		problem.File = r.in.Path
		if problem.Severity == diag.Error && len(r.outcome.Added) > 0 {
			problem.Severity = diag.Warning
			problem.Lossy = true
		}
	}
}

// isCorrelating reports a second reading, which is only for the bare parts.
// The first has added the others and reported their problems.
func (r *Reader) isCorrelating() bool { return r.in.Correlate != nil }

// readPart returns where the part ends, or the end of the file if that is unknown.
func (r *Reader) readPart(h *Header) (end int64) {
	w := &r.window
	if !h.endsWithin(w.size) || h.names.end() > w.size {
		r.loadWhole(h)
		r.salvageTruncated(h)
		return w.size
	}
	if img := r.confirmedImage(h); img != nil {
		w.prefetchSome(h.counters.at, h.bitmap.end())
		r.addRun(img, h, nil)
		return h.valuesAt
	}
	w.prefetchSome(h.start, w.size)
	h.hasOnlyUnusedNames = h.records.size == 0 && !w.isBlank(h.names)
	return r.decodePart(h)
}

// loadWhole is for the rarer work that needs several sections of a part at once.
func (r *Reader) loadWhole(h *Header) { r.window.prefetch(h.start, r.window.size) }

// confirmedImage returns the image of a part whose records need not be decoded, or nil. A second
// part must vouch for the records of the first, so that damage to that one cannot spoil all others.
func (r *Reader) confirmedImage(h *Header) *image {
	build := r.Into.findBuild(h.buildKey())
	if build.image == nil || r.isCorrelating() {
		return nil
	}
	if !build.confirmed {
		if h.identitiesKey(&r.window) != build.identities || r.window.err != nil {
			return nil
		}
		build.confirmed = true
		r.Into.rememberBuild(h.buildKey(), build)
	}
	return build.image
}

// decodePart adds a whole part by reading all its sections, and returns where it ends.
func (r *Reader) decodePart(h *Header) (end int64) {
	records := r.findRecords(h)
	if records == nil {
		return r.nextHeader(h)
	}
	var values []recordSites
	end = h.valuesAt
	if records.hasSites || h.Kind.Has(profile.Temporal) {
		r.loadWhole(h)
		held := r.hold(records)
		records = h.listOf(held)
		values, end = r.readValues(h, held)
	}
	if len(r.outcome.Problems) > 0 && len(values) == 0 {
		// Lost records may have had value data.
		end = r.nextHeader(h)
	}
	if r.isCorrelating() && !h.isBare(&r.window) {
		return end
	}
	img := r.addPart(h, records, values)
	// Value data and timestamps cannot be read without the records of their own run.
	countersSuffice := len(values) == 0 && !h.Kind.Has(profile.Temporal)
	if countersSuffice {
		r.offerBuild(h, img)
	}
	return end
}

// offerBuild lets later parts with this build ID skip their records, if this part is fit to speak for them.
func (r *Reader) offerBuild(h *Header, img *image) {
	key := h.buildKey()
	if key == 0 || r.Into.Separate || len(r.outcome.Problems) > 0 || r.isCorrelating() {
		return
	}
	identities := h.identitiesKey(&r.window)
	if r.window.err == nil {
		r.Into.rememberBuild(key, knownBuild{image: img, identities: identities})
	}
}

// findRecords returns the part's own records or, if it is bare, those that Input.Correlate supplies.
// It returns nil if the part cannot be added.
func (r *Reader) findRecords(h *Header) *recordList {
	if !h.isBare(&r.window) {
		return r.ownRecords(h)
	}
	if !r.isCorrelating() {
		r.outcome.Bare = true
		return nil
	}
	records, problem := r.in.Correlate(h)
	if problem != nil {
		r.report(problem)
	}
	if len(records) == 0 {
		return nil
	}
	return h.listOf(records)
}

// ownRecords returns as many of a part's records as the file has, repairing them if need be, or nil.
func (r *Reader) ownRecords(h *Header) *recordList {
	if h.layout.plainNames {
		records, problem := r.version1Records(h)
		if problem != nil {
			r.report(problem)
			return nil
		}
		return h.listOf(records)
	}
	records, problem := r.evenRecords(h)
	if problem != nil {
		return r.repairedRecords(h, problem)
	}
	return records
}

// repairedRecords reports what a repair found out or, if there can be none, the problem that called for it.
func (r *Reader) repairedRecords(h *Header, problem *diag.Diagnostic) *recordList {
	w := &r.window
	r.loadWhole(h)
	records, explanation := h.repairRecords(w.get(h.records), w.get(h.counters), w.get(h.names))
	if records != nil && explanation.Lossy && r.Into.NoSalvage {
		records, explanation = nil, nil
	}
	if !r.isCorrelating() {
		r.report(cmp.Or(explanation, problem))
	}
	if records == nil {
		return nil
	}
	return h.listOf(records)
}

// hold returns all records of a list at once. They last until the next call.
func (r *Reader) hold(records *recordList) []Record {
	r.held = records.appendTo(r.held[:0])
	return r.held
}

// nextHeader finds the end of a part whose records are unknown, and so its value data too.
func (r *Reader) nextHeader(h *Header) int64 {
	const magicSize = 8
	w := &r.window
	for offset, data := range w.chunks(extent{at: h.valuesAt, size: w.size - h.valuesAt}, magicSize) {
		for at := 0; at < len(data); at += magicSize {
			if Sniff(data[at:]) {
				return h.valuesAt + offset + int64(at)
			}
		}
	}
	return w.size
}

// readValues returns the value data of a part that is loaded whole, and where it ends.
func (r *Reader) readValues(h *Header, records []Record) (values []recordSites, end int64) {
	if !slices.ContainsFunc(records, func(record Record) bool { return record.hasSites() }) {
		return nil, h.valuesAt
	}
	c := wire.New(r.window.rest(h.valuesAt), h.Order, diag.ProfileMalformed)
	c.Base = h.valuesAt
	book := newAddressBook(h, records, r.window.get(h.vtables))
	book.keepCallAddresses = r.Into.KeepAddresses
	values = readValues(c, records, book)
	// A file that ends before its value data is reported as truncated already.
	if !c.OK() && h.endsWithin(r.window.size) && !r.isCorrelating() {
		r.report(valuesLost(c.Err()))
	}
	return values, h.valuesAt + int64(c.Offset())
}

// addPart adds a decoded part to the image of its binary, and returns that, or nil if the file cannot be read.
func (r *Reader) addPart(h *Header, records *recordList, values []recordSites) *image {
	img := r.Into.imageFor(h.recordsKey(records))
	if !r.prepare(img, h, records) {
		return nil
	}
	if h.Kind.Has(profile.Temporal) {
		r.firstCalls = appendFirstCalls(r.firstCalls, h, records, r.window.get(h.counters))
	}
	r.addRun(img, h, values)
	return img
}

// prepare sets an image up unless another part has, and reports whether it is ready.
// If this file cannot be read to the end, the next one of its binary tries again.
func (r *Reader) prepare(img *image, h *Header, records *recordList) bool {
	img.settingUp.Lock()
	defer img.settingUp.Unlock()
	if !img.isReady && r.window.err == nil {
		r.setUpImage(img, h, records)
		img.isReady = r.window.err == nil
	}
	return img.isReady
}

func (r *Reader) setUpImage(img *image, h *Header, records *recordList) {
	strays := img.layOut(h, records, r.Into.CountAliases)
	if len(strays) > 0 {
		r.report(countersTaken(strays))
	}
	if r.Into.KeepAddresses {
		img.keepAddresses(records)
	}
	if !h.layout.plainNames {
		r.addNames(h, &img.sum)
	}
}

// addNames gives the names of functions and vtables to the collector. It does not report
// sections that are cut short, since the part is then reported as truncated.
func (r *Reader) addNames(h *Header, sum *profile.Profile) {
	names := r.window.get(h.names)
	if r.window.err != nil {
		return
	}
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

// addRun adds the counters and the bitmap of a part to an image that is laid out for it.
func (r *Reader) addRun(img *image, h *Header, values []recordSites) {
	r.counts = bulk.Grow(r.counts[:0], img.counterCount)[:img.counterCount]
	current := run{counts: r.counts, values: values}
	current.union = img.gather(h, &r.window, current.counts)
	current.bitmap = r.window.get(h.bitmap)
	if r.window.err != nil {
		return
	}
	if current.union > maxCredibleCount {
		current.damaged = r.setAsideGarbage(img, h)
	}
	if h.fields[uniformCount] > 0 {
		r.report(diag.Warnf(diag.DataDropped, "the counters of GPU thread uniformity are not kept"))
	}
	img.add(&current, r.in)
	if r.KeepShares {
		var share Share
		share, r.share = img.shareOf(&current, r.share[:0])
		r.outcome.Shares = append(r.outcome.Shares, share)
	}
	r.outcome.Added = append(r.outcome.Added, &img.sum)
	r.lastImage = img
}

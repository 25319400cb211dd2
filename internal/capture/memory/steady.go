package memory

import (
	"bytes"
	"slices"
	"time"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

// Most counts are differences of a function's counters: an else is its if minus its then. In a running
// program they go wrong in two ways. The counters may be read at different moments. And a thread that
// has passed the if but not yet the then counts for the else, which may never run at all.
// So the counters are watched for a while. A true count only grows, and any later value is a bound on it.

// ShapeOf returns the mapping of a function, or nil if that is not known.
type ShapeOf func(nameHash, hash uint64) *cover.Shape

// The watch is long enough for a thread that was preempted to move on. It ends early if nothing changes.
const (
	watchRounds = 64
	quietRounds = 8
	watchPause  = 2 * time.Millisecond
	// rereads bounds the attempts to catch a function while its counters hold still.
	rereads = 8
)

// reading is the counters of one function.
type reading struct {
	counts []uint64
	// steady is set if they are known to be of one moment.
	steady bool
}

// watch is the state of reading the counters of one binary.
type watch struct {
	addressSpace
	snapshot *profraw.Snapshot
	address  uint64
	// latest has all counters, and readings has, by record, the history of each function that has changed.
	latest   []byte
	readings map[int][]reading
}

// readSteady reads counters that may be changing. It returns nil if they cannot be read.
func (a addressSpace) readSteady(s *profraw.Snapshot, address uint64, shapeOf ShapeOf) []byte {
	w := &watch{addressSpace: a, snapshot: s, address: address, readings: map[int][]reading{}}
	w.latest = a.read(address, s.Counters.Size())
	if w.latest == nil || s.Kind.Has(profile.SingleByte) {
		return w.latest // Nothing is derived from single bytes.
	}
	for round := 0; round < quietRounds || round < watchRounds && len(w.readings) > 0; round++ {
		time.Sleep(watchPause)
		if !w.look() {
			return nil
		}
	}
	for i, readings := range w.readings {
		record := &s.Records[i]
		start, _ := w.rangeOf(record)
		encoded := w.latest[start:start] // Appending overwrites the function's counters.
		for _, count := range settle(readings, shapeOf(record.NameHash, record.Hash)) {
			encoded = s.Order.Appender().AppendUint64(encoded, count)
		}
	}
	return w.latest
}

// rangeOf returns where a function's counters are among those of the binary.
func (w *watch) rangeOf(record *profraw.Record) (start, end uint64) {
	start = record.CountersAt - w.snapshot.Counters.Start
	return start, start + 8*uint64(record.Counters)
}

// look adds a reading to each function that has changed, and reports whether the counters are still there.
func (w *watch) look() bool {
	now := w.read(w.address, w.snapshot.Counters.Size())
	if now == nil {
		return false
	}
	for i := range w.snapshot.Records {
		start, end := w.rangeOf(&w.snapshot.Records[i])
		if bytes.Equal(now[start:end], w.latest[start:end]) {
			continue
		}
		if w.readings[i] == nil {
			w.readings[i] = []reading{{counts: w.decode(w.latest[start:end])}}
		}
		// Counters only grow, so two equal readings are of one moment.
		steady := false
		for tried := 0; tried < rereads && !steady; tried++ {
			again := w.read(w.address+start, end-start)
			steady = bytes.Equal(again, now[start:end])
			copy(now[start:end], again)
		}
		w.readings[i] = append(w.readings[i], reading{counts: w.decode(now[start:end]), steady: steady})
	}
	w.latest = now
	return true
}

func (w *watch) decode(counters []byte) (counts []uint64) {
	for counter := range slices.Chunk(counters, 8) {
		counts = append(counts, w.snapshot.Order.U64(counter))
	}
	return counts
}

// settle makes one set of counters from the two or more readings of a function; its shape may be nil.
// It takes an early reading, and lowers it until no region counts more than in any later one.
// No counter falls below the first reading, so that one look at a process never shows less than an earlier.
func settle(readings []reading, shape *cover.Shape) []uint64 {
	floor := readings[0].counts
	readings = readings[1:]
	steady := slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !r.steady })
	if 2*len(steady) >= len(readings) {
		readings = steady
	}
	if shape == nil || shape.Counters > len(floor) {
		return readings[len(readings)-1].counts
	}
	readings = readings[len(readings)/4:]
	bounds := regionCounts(shape, readings[0].counts)
	for _, later := range readings[1:] {
		for i, count := range regionCounts(shape, later.counts) {
			bounds[i] = min(bounds[i], count)
		}
	}
	counts := slices.Clone(readings[0].counts)
	// Each step takes threads back by one counter, towards the start of the function.
	const mostSteps = 256
	for range mostSteps {
		if !lowerOne(shape, counts, floor, bounds) {
			break
		}
	}
	if firstAbove(regionCounts(shape, counts), bounds) >= 0 {
		return readings[len(readings)-1].counts
	}
	return counts
}

// regionCounts returns the two counts of each region. They may be negative.
func regionCounts(shape *cover.Shape, counters []uint64) []int64 {
	values := shape.Evaluate(counters, nil)
	counts := make([]int64, 0, 2*len(shape.Regions()))
	for _, region := range shape.Regions() {
		counts = append(counts, int64(values[region.Count].Wrapped()), int64(values[region.False].Wrapped()))
	}
	return counts
}

// firstAbove returns the index of the first count that is positive and above its bound, or -1.
func firstAbove(counts, bounds []int64) int {
	for i, count := range counts {
		if count > max(bounds[i], 0) {
			return i
		}
	}
	return -1
}

// lowerOne takes the excess of one region from the busiest counter that adds to it, and reports whether it did.
func lowerOne(shape *cover.Shape, counters, floor []uint64, bounds []int64) bool {
	counts := regionCounts(shape, counters)
	region := firstAbove(counts, bounds)
	if region < 0 {
		return false
	}
	excess := uint64(counts[region] - max(bounds[region], 0))
	busiest := -1
	mostGrowth := excess - 1
	for i, weight := range weights(shape, region) {
		if weight > 0 && counters[i] > floor[i]+mostGrowth {
			busiest = i
			mostGrowth = counters[i] - floor[i]
		}
	}
	if busiest < 0 {
		return false
	}
	counters[busiest] -= excess
	return true
}

// weights returns how often each counter is added into one of the counts that regionCounts returns.
func weights(shape *cover.Shape, index int) []int64 {
	region := &shape.Regions()[index/2]
	slots := [2]cover.Slot{region.Count, region.False}
	bySlot := make([]int64, shape.Slots())
	bySlot[slots[index%2]] = 1
	for _, step := range slices.Backward(shape.Steps) {
		weight := bySlot[step.Result]
		bySlot[step.Left] += weight
		if step.Subtract {
			weight = -weight
		}
		bySlot[step.Right] += weight
	}
	return bySlot[shape.FirstCounter:]
}

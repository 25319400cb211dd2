package memory

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/hexfile"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
)

// ReadDump reads what a debugger saved: Intel HEX, S-records, or raw bytes as Flat does.
// Text has its own addresses. If placed is set, they must start at the given one, or at 0 and are then moved there.
func ReadDump(data []byte, address uint64, placed bool) (*Image, error) {
	if !hexfile.Sniff(data) {
		return Flat(data, address, placed), nil
	}
	blocks, err := hexfile.Read(data)
	if err != nil {
		return nil, err
	}
	var shift uint64
	switch start := blocks[0].Address; {
	case placed && start == 0:
		shift = address
	case placed && start != address:
		return nil, diag.Errorf(diag.MemoryUnusable, "it says that it starts at %#x, not at %#x", start, address).
			WithFix("leave out @%#x", address)
	}
	m := &Image{placed: true}
	for _, block := range blocks {
		m.pieces = append(m.pieces, object.Section{Address: block.Address + shift, Data: block.Data})
	}
	return m, nil
}

// The values of a counter of one byte.
const (
	reached    = 0
	notReached = 0xff
)

// judgeCounters returns an error if bytes from a device cannot be the counters of a run, and a doubt if they are
// unlikely to be. Nothing else shows that the right memory was saved, or that the startup code prepared it.
func judgeCounters(s *profraw.Snapshot, counters []byte) (doubt string, err error) {
	if s.Kind.Has(profile.SingleByte) {
		return judgeBytes(s, counters)
	}
	// A billion increments in each second take seven weeks to get here.
	const impossible = 1 << 52
	counted, misaligned := 0, 0
	for at := 0; at+8 <= len(counters); at += 8 {
		count := s.Order.U64(counters[at:])
		if count >= impossible {
			return "", notACounter(s, at, count)
		}
		if count > 0 {
			counted++
		}
		if count > math.MaxUint32 && count&math.MaxUint16 == 0 {
			misaligned++
		}
	}
	switch {
	case counted == 0:
		return "", errUntouched
	case 2*misaligned > counted:
		return "", errors.New("most of its counts would be huge round numbers, so the address may be off by a few bytes")
	}
	return doubtEntries(s, counters), nil
}

var errUntouched = errors.New("its counters are all as they are before it starts, so this is other memory, " +
	"such as the flash, or was saved before any instrumented code ran")

func notACounter(s *profraw.Snapshot, offset int, value uint64) error {
	return fmt.Errorf("%#x, at %#x, cannot be a count, so this is other memory, or the startup code "+
		"does not initialise %s, which profcov doctor checks", value, s.Counters.Start+uint64(offset), object.Counters)
}

func judgeBytes(s *profraw.Snapshot, counters []byte) (doubt string, err error) {
	if s.Kind.Has(profile.Temporal) {
		return "", nil // Times lie among the counters, and have any bytes.
	}
	for at, value := range counters {
		if value != reached && value != notReached {
			return "", notACounter(s, at, uint64(value))
		}
	}
	switch bytes.Count(counters, []byte{reached}) {
	case 0:
		return "", errUntouched
	case len(counters):
		return "every counter says that its code ran, which is also what memory full of zeros says", nil
	}
	return "", nil
}

// doubtEntries looks for functions that have counts and were never called. A program
// that resets its counters has a few, those on its stacks; counters out of place give many.
func doubtEntries(s *profraw.Snapshot, counters []byte) string {
	if s.Kind.Has(profile.IR) {
		return "" // Its first counter need not be that of the entry.
	}
	active, uncalled := 0, 0
	for _, record := range s.Records {
		own := counters[record.CountersAt-s.Counters.Start:][:8*uint64(record.Counters)]
		if bytes.Count(own, []byte{0}) == len(own) {
			continue
		}
		active++
		if s.Order.U64(own) == 0 {
			uncalled++
		}
	}
	if 10*uncalled <= active {
		return ""
	}
	return fmt.Sprintf("%d of the %d functions with counts were never called, "+
		"which is right only if the counters were reset while those ran", uncalled, active)
}

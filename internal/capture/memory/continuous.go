package memory

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/wire"
)

// In continuous mode the runtime maps the profile's file, and the program counts there. The sections of
// the binary stay 0. Two variables, the biases, hold the distances from the sections to the mapped file.
const (
	counterBias = "__llvm_profile_counter_bias"
	bitmapBias  = "__llvm_profile_bitmap_bias"
)

// Mapping is a range of a process's addresses that shows a file.
type Mapping struct {
	profraw.Range
	// Path is as the process saw it.
	Path string
	// Info is nil for a core, and for a file that is out of reach.
	Info fs.FileInfo

	// offset is where in the file the range starts.
	offset uint64
	// The rest is known only of a live process. inode includes the device, and access is such as "rw-p".
	inode, access string
}

// MappedError says that a core lacks the counters of a binary, because they are in the file of continuous mode.
type MappedError struct{ Profile *Mapping }

func (e *MappedError) Error() string {
	return fmt.Sprintf("it ran in continuous mode, so its counts are in %s, and not in the core", e.Profile.Path)
}

// addressSpace is what a core and a live process have in common.
type addressSpace struct {
	// read returns nil unless it has all of a range.
	read     func(address, size uint64) []byte
	mappings []Mapping
}

// mappingAt returns nil if no file is mapped at an address.
func (a addressSpace) mappingAt(address uint64) *Mapping {
	i := slices.IndexFunc(a.mappings, func(m Mapping) bool { return m.Start <= address && address < m.End })
	if i < 0 {
		return nil
	}
	return &a.mappings[i]
}

// placement is where a program counts.
type placement struct {
	counters, bitmap uint64
	// profile is the file that holds the counters in continuous mode, or nil.
	profile *Mapping
}

// place follows the biases only in a core, since a device or a module has no files to map.
func (m *Image) place(file *object.File, s *profraw.Snapshot, shift uint64) (placement, error) {
	if !m.isCore {
		return placement{counters: s.Counters.Start + shift, bitmap: s.Bitmap.Start + shift}, nil
	}
	return addressSpace{read: m.read, mappings: m.mappings}.place(file, s, shift)
}

// place applies the biases to the addresses of a binary that is loaded with some shift.
func (a addressSpace) place(file *object.File, s *profraw.Snapshot, shift uint64) (placement, error) {
	inPlace := placement{counters: s.Counters.Start + shift, bitmap: s.Bitmap.Start + shift}
	symbols := file.Variables(counterBias, bitmapBias)
	if _, isNamed := symbols[counterBias]; !isNamed {
		return a.placeStripped(file, s, shift, inPlace), nil
	}
	biases := map[string]uint64{}
	for name, address := range symbols {
		word := a.read(address+shift, uint64(file.PointerSize))
		if word == nil {
			return inPlace, fmt.Errorf("%s, which says where it counts, cannot be read at %#x", name, address+shift)
		}
		biases[name] = file.Order.Word(word, file.PointerSize)
	}
	moved := placement{
		counters: biased(file, inPlace.counters, biases[counterBias]),
		bitmap:   biased(file, inPlace.bitmap, biases[bitmapBias]),
	}
	if moved.counters != inPlace.counters {
		moved.profile = a.mappingAt(moved.counters)
	}
	return moved, nil
}

// biased adds as the program's own pointers do.
func biased(file *object.File, address, bias uint64) uint64 {
	if file.PointerSize == 4 {
		return uint64(uint32(address + bias))
	}
	return address + bias
}

// placeStripped knows the biases by their values. That of the counters leads to just
// behind the records of a mapped profile, and that of the bitmap to just behind the counters.
func (a addressSpace) placeStripped(file *object.File, s *profraw.Snapshot, shift uint64, inPlace placement) placement {
	const (
		longestHeader = 512 // with its build ID
		mostPadding   = 8
	)
	for i := range a.mappings {
		mapping := &a.mappings[i]
		recordsEnd := mapping.Start + file.Size(object.Records)
		if recordsEnd+s.Counters.Size() > mapping.End || !a.mayBeProfile(mapping) {
			continue
		}
		behindRecords := profraw.Range{Start: recordsEnd, End: recordsEnd + longestHeader}
		counters, found := a.findBias(file, shift, inPlace.counters, behindRecords)
		if !found {
			continue
		}
		moved := placement{counters: counters, bitmap: inPlace.bitmap, profile: mapping}
		countersEnd := counters + s.Counters.Size()
		behindCounters := profraw.Range{Start: countersEnd, End: countersEnd + mostPadding}
		// Before LLVM 20, the bitmap stays where it is.
		if bitmap, found := a.findBias(file, shift, inPlace.bitmap, behindCounters); found {
			moved.bitmap = bitmap
		}
		return moved
	}
	return inPlace
}

// mayBeProfile is true also of a file whose start a core has left out.
func (a addressSpace) mayBeProfile(m *Mapping) bool {
	const magicAndVersion = 16
	if m.offset != 0 || m.access != "" && (m.access != "rw-s" || m.isDevice()) {
		return false
	}
	head := a.read(m.Start, magicAndVersion)
	return head == nil || profraw.Sniff(head)
}

// findBias looks among a binary's variables for a distance that leads from an address into a range, and returns where to.
func (a addressSpace) findBias(file *object.File, shift, from uint64, into profraw.Range) (to uint64, found bool) {
	word := file.PointerSize
	for _, zeroed := range file.ZeroedData() {
		end := zeroed.Address + zeroed.Size
		for at := wire.AlignUp(zeroed.Address, uint64(word)); at < end; at += chunkSize {
			chunk := a.read(at+shift, min(chunkSize, end-at))
			if chunk == nil {
				break
			}
			for ; len(chunk) >= word; chunk = chunk[word:] {
				to := biased(file, from, file.Order.Word(chunk, word))
				if to != from && into.Start <= to && to < into.End {
					return to, true
				}
			}
		}
	}
	return 0, false
}

// chunkSize is how much of a large range is searched at a time.
const chunkSize = 1 << 20

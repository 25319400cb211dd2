package memory

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// Counts is what an image has for one binary.
type Counts struct {
	// Profile is a raw profile.
	Profile []byte
	// At is the address of the counters in the image.
	At uint64
	// Verified is set if the image has the binary's records too, and not only something where its counters should be.
	Verified bool
}

// Take returns the counts of a linked binary, or why the image does not have them.
func (m *Image) Take(file *object.File) (*Counts, error) {
	s, err := snapshotOf(file)
	if err != nil {
		return nil, err
	}
	shift, err := m.locate(file, s)
	if err != nil {
		return nil, err
	}
	counters, bitmap := m.read(s.Counters.Start+shift, s.Counters.Size()), m.read(s.Bitmap.Start+shift, s.Bitmap.Size())
	if counters == nil || uint64(len(bitmap)) != s.Bitmap.Size() {
		return nil, fmt.Errorf("its counters, %d bytes at %#x, are not all in the image", s.Counters.Size(), s.Counters.Start+shift)
	}
	return &Counts{s.Encode(counters, bitmap), s.Counters.Start + shift, m.compare(s, shift) == equal}, nil
}

func snapshotOf(file *object.File) (*profraw.Snapshot, error) {
	s := &profraw.Snapshot{Order: file.Order, PointerSize: file.PointerSize, BuildID: file.BuildID}
	for _, section := range file.Sections[object.Names] {
		s.Names = append(s.Names, section.Data...)
	}
	if word, isStated := file.Constant("__llvm_profile_raw_version"); isStated {
		_, s.Kind = profile.SplitVersion(word)
	} else if !file.Has(object.Units) && !file.Has(object.Functions) {
		return nil, errors.New("it has neither a coverage mapping nor symbols, so the kind of its counters is unknown")
	}
	pieces, bounds := file.Sections[object.Records], profraw.Range{End: math.MaxUint64}
	isRecord := func(_, nameHash uint64) bool { return nameHash != 0 }
	if counters := file.Sections[object.Counters]; len(counters) > 0 {
		bounds = profraw.Range{Start: counters[0].Address, End: counters[len(counters)-1].Address + counters[len(counters)-1].Size}
	} else {
		pieces, isRecord = file.Unnamed, recogniseByName(file, s.Names)
	}
	// Single-byte counters start as 0xff, and take less room than they seem to at first.
	if s.FindRecords(pieces, profraw.Range{End: math.MaxUint64}, isRecord) && firstByte(file, s.Counters.Start) == 0xff {
		s.Kind |= profile.SingleByte
	}
	if !s.FindRecords(pieces, bounds, isRecord) {
		return nil, errors.New("it has no records of LLVM 14 to 23 that say where its counters are")
	}
	return s, nil
}

// recogniseByName serves a binary whose sections have lost their names. The mapping starts with name hashes too.
func recogniseByName(file *object.File, section []byte) func(address, nameHash uint64) bool {
	var names, mappings hashtab.Index
	for _, hash := range symtab.Hashes(section) {
		names.Intern(hash, 0)
	}
	for _, mapping := range file.Sections[object.Functions] {
		mappings.Intern(mapping.Address, 0)
	}
	return func(address, nameHash uint64) bool { return names.Has(nameHash) && !mappings.Has(address) }
}

func firstByte(file *object.File, address uint64) byte {
	for _, piece := range slices.Concat(file.Sections[object.Counters], file.Unnamed) {
		if data, found := wire.Slice(piece.Data, address-piece.Address, 1); found {
			return data[0]
		}
	}
	return 0
}

type likeness uint8

const (
	different likeness = iota
	absent
	equal
)

func identity(s *profraw.Snapshot, record int) []byte {
	order := s.Order.Appender()
	return order.AppendUint64(order.AppendUint64(nil, s.Records[record].NameHash), s.Records[record].Hash)
}

// compare looks for the hashes of each record where the binary has them.
func (m *Image) compare(s *profraw.Snapshot, shift uint64) likeness {
	verdict := absent
	for i, address := range s.Addresses {
		if found := m.read(address+shift, 16); found != nil && !bytes.Equal(found, identity(s, i)) {
			return different
		} else if found != nil {
			verdict = equal
		}
	}
	return verdict
}

// locate returns what must be added to the binary's addresses to get those of the image.
func (m *Image) locate(file *object.File, s *profraw.Snapshot) (uint64, error) {
	for _, module := range m.Modules {
		if module.BuildID == file.BuildID && m.compare(s, module.shift) == equal {
			return module.shift, nil
		}
	}
	inPlace := m.compare(s, 0)
	if !m.isCore && inPlace == equal {
		return 0, nil
	}
	var shifts []uint64
	for _, address := range m.search(identity(s, 0)) {
		if shift := address - s.Addresses[0]; m.compare(s, shift) == equal {
			shifts = append(shifts, shift)
		}
	}
	switch {
	case len(shifts) == 0 && inPlace == absent && m.placed && !m.isCore:
		return 0, nil
	case len(shifts) == 0 && !m.placed && file.Format != object.Wasm:
		return 0, errors.New("the image does not have its records; if those are in ROM, add @ADDRESS to the image's name")
	case len(shifts) == 0:
		return 0, errors.New("the image does not have its records, so it is of another program or build")
	case len(shifts) > 1:
		return 0, errors.New("the image has several copies of its records; add @ADDRESS to the image's name")
	case m.placed && !m.isCore:
		return 0, fmt.Errorf("its records are not at that address; they would be with @%#x", m.pieces[0].Address-shifts[0])
	}
	for _, module := range m.Modules {
		if module.shift == shifts[0] && module.BuildID != file.BuildID && module.BuildID != "" {
			return 0, fmt.Errorf("its build ID is %x, and that of %s in the core is %x", file.BuildID, module.Path, module.BuildID)
		}
	}
	return shifts[0], nil
}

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
	// Profile is the raw profile that a runtime would have written. The caller owns it.
	Profile []byte
	// At is the address of the counters in the image.
	At uint64
	// Verified is set if the image has the binary's records or its build ID too,
	// and not only something where its counters should be.
	Verified bool
	// Mapped is the profile that the program counts into in continuous mode, or nil.
	Mapped *Mapping
	// Doubt says what is odd about counters that are not verified, or is "".
	Doubt string
}

// Take returns the counts of a linked binary, or why the image does not have them. It changes neither.
func (m *Image) Take(file *object.File) (*Counts, error) {
	s, err := snapshotOf(file)
	if err != nil {
		return nil, err
	}
	shift, err := m.locate(file, s)
	if err != nil {
		return nil, err
	}
	at, err := m.place(file, s, shift)
	if err != nil {
		return nil, err
	}
	countersAt := at.counters
	counters := m.read(countersAt, s.Counters.Size())
	bitmap := m.read(at.bitmap, s.Bitmap.Size())
	if counters == nil && at.profile != nil {
		return nil, &MappedError{Profile: at.profile}
	}
	if counters == nil || uint64(len(bitmap)) != s.Bitmap.Size() {
		return nil, fmt.Errorf("its counters, %d bytes at %#x, are not all in the image", s.Counters.Size(), countersAt)
	}
	counts := &Counts{
		Profile:  s.Encode(counters, bitmap),
		At:       countersAt,
		Verified: m.isCore || m.compare(s, shift) == equal,
		Mapped:   at.profile,
	}
	if m.isCore || file.Format == object.Wasm {
		return counts, nil
	}
	doubt, err := judgeCounters(s, counters)
	if err != nil {
		return nil, err
	}
	if !counts.Verified {
		counts.Doubt = doubt
	}
	return counts, nil
}

// snapshotOf takes from a binary all of a raw profile but the counts: its kind, names and records.
func snapshotOf(file *object.File) (*profraw.Snapshot, error) {
	return describe(file, file.Format == object.Wasm)
}

// RecordsOf is the kind, names and records of a linked binary, for a caller that reads no counts.
// If the binary does not state its kind, as a stripped one does not, its function hashes decide.
func RecordsOf(file *object.File) (*profraw.Snapshot, error) { return describe(file, true) }

func describe(file *object.File, mayGuessKind bool) (*profraw.Snapshot, error) {
	s := &profraw.Snapshot{Order: file.Order, PointerSize: file.PointerSize, BuildID: file.BuildID}
	for _, section := range file.NameSections() {
		s.Names = append(s.Names, section.Data...)
	}
	word, isStated := file.Constant("__llvm_profile_raw_version")
	_, s.Kind = profile.SplitVersion(word)
	isKindKnown := isStated || file.Has(object.Units) || file.Has(object.Functions)
	if !isKindKnown && !mayGuessKind {
		return nil, errUnknownKind
	}
	if isCorrelated(file) {
		return s, correlate(s, file)
	}
	anywhere := profraw.Range{End: math.MaxUint64}
	bounds := anywhere // of the counters
	pieces := file.Sections[object.Records]
	isRecord := func(_, nameHash uint64) bool { return nameHash != 0 }
	if len(file.Sections[object.Counters]) > 0 {
		bounds = rangeOf(file, object.Counters)
	} else {
		pieces = file.Unnamed
		isRecord = recogniseByName(file, s.Names)
	}
	// A first, loose search only finds where the counters start. If they start as 0xff, they are single
	// bytes, and the real search must know that to check that each record's counters lie in bounds.
	found := s.FindRecords(pieces, anywhere, isRecord)
	if found && initialByte(file, s.Counters.Start) == notReached {
		s.Kind |= profile.SingleByte
	}
	if !s.FindRecords(pieces, bounds, isRecord) {
		return nil, errors.New("it has no records of LLVM 14 to 23 that say where its counters are")
	}
	if isKindKnown {
		return s, nil
	}
	if s.Kind.Has(profile.SingleByte) {
		return nil, errUnknownKind
	}
	var err error
	s.Kind, err = kindByHashes(s.Records)
	return s, err
}

// recogniseByName tells records from other data, in a binary whose sections have lost their names.
// A record starts with the hash of a known name. So does a function's mapping, which is left out.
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

// initialByte returns what the binary has at an address of its counters before it runs.
func initialByte(file *object.File, address uint64) byte {
	for _, piece := range slices.Concat(file.Sections[object.Counters], file.Unnamed) {
		if data, found := wire.Slice(piece.Data, address-piece.Address, 1); found {
			return data[0]
		}
	}
	return 0
}

// likeness is how the records of a binary compare with what an image has in their place.
type likeness uint8

const (
	different likeness = iota // The image has something else for at least one.
	absent                    // The image has none of those addresses.
	equal                     // It has some or all, and they agree.
)

// identitySize is that of the two hashes that start a record.
const identitySize = 16

// identity returns the start of a record as it lies in memory, which is the same wherever the binary is loaded.
func identity(s *profraw.Snapshot, record int) []byte {
	order := s.Order.Appender()
	hashes := order.AppendUint64(nil, s.Records[record].NameHash)
	return order.AppendUint64(hashes, s.Records[record].Hash)
}

// compare looks for the hashes of each record where the binary has them.
func (m *Image) compare(s *profraw.Snapshot, shift uint64) likeness {
	verdict := absent
	for i, address := range s.Addresses {
		found := m.read(address+shift, identitySize)
		if found == nil {
			continue
		}
		if !bytes.Equal(found, identity(s, i)) {
			return different
		}
		verdict = equal
	}
	return verdict
}

// locate returns what must be added to the binary's addresses to get those of the image.
// It tries the modules of a core, then the binary's own addresses, and then searches the image for the records.
func (m *Image) locate(file *object.File, s *profraw.Snapshot) (shift uint64, err error) {
	if len(s.Addresses) == 0 {
		return m.locateWithoutRecords(file)
	}
	for _, module := range m.Modules {
		if module.BuildID == file.BuildID && m.compare(s, module.shift) == equal {
			return module.shift, nil
		}
	}
	inPlace := m.compare(s, 0)
	if !m.isCore && inPlace == equal {
		return 0, nil
	}
	placedByUser := m.placed && !m.isCore
	shifts := m.matchingShifts(s)
	switch {
	case len(shifts) == 0 && inPlace == absent && placedByUser:
		return 0, nil // The records are in ROM, so the user's address is all there is to go by.
	case len(shifts) == 0 && !m.placed && file.Format != object.Wasm:
		return 0, errors.New(
			"the image does not have its records; if those are in ROM, add @ADDRESS to the image's name")
	case len(shifts) == 0 && placedByUser && file.Format == object.ELF:
		return 0, errors.New("the image does not have its records, so it is of another program or build, " +
			"or the startup code does not copy them to RAM, which profcov doctor checks")
	case len(shifts) == 0:
		return 0, errors.New("the image does not have its records, so it is of another program or build")
	case len(shifts) > 1:
		return 0, errors.New("the image has several copies of its records; add @ADDRESS to the image's name")
	case placedByUser:
		rightAddress := m.pieces[0].Address - shifts[0]
		return 0, fmt.Errorf("its records are not at that address; they would be with @%#x", rightAddress)
	}
	for _, module := range m.Modules {
		if module.shift == shifts[0] && module.BuildID != file.BuildID && module.BuildID != "" {
			return 0, fmt.Errorf("its build ID is %x, and that of %s in the core is %x",
				file.BuildID, module.Path, module.BuildID)
		}
	}
	return shifts[0], nil
}

// matchingShifts searches for the first record, and keeps the places where the others agree too.
func (m *Image) matchingShifts(s *profraw.Snapshot) (shifts []uint64) {
	for _, address := range m.search(identity(s, 0)) {
		if shift := address - s.Addresses[0]; m.compare(s, shift) == equal {
			shifts = append(shifts, shift)
		}
	}
	return shifts
}

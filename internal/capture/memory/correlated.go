package memory

import (
	"errors"
	"fmt"

	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// isCorrelated reports a binary that loads counters but no records, as one built with -profile-correlate does.
func isCorrelated(file *object.File) bool {
	return file.Has(object.CorrelationRecords) || file.Has(object.Counters) && !file.Has(object.Records)
}

// correlate fills a snapshot with the records that a binary keeps out of the program's memory.
func correlate(s *profraw.Snapshot, file *object.File) error {
	counters := rangeOf(file, object.Counters)
	bitmap := rangeOf(file, object.Bitmap)
	if counters.Size() == 0 {
		return fmt.Errorf("it has no section %s; its linker script must keep that name", object.Counters)
	}
	if initialByte(file, counters.Start) == notReached {
		s.Kind |= profile.SingleByte
	}
	if file.Has(object.CorrelationRecords) {
		if !s.DecodeCorrelated(file.Sections[object.CorrelationRecords][0].Data, counters, bitmap) {
			return fmt.Errorf("the records in %s do not fit its counters", object.CorrelationRecords)
		}
		return nil
	}
	records, names, err := recordsInDebugInfo(file)
	if err != nil {
		return fmt.Errorf("it has neither %s nor %s, and %w", object.Records, object.CorrelationRecords, err)
	}
	if !s.UseRecords(records, counters, bitmap) {
		return errors.New("its debug information does not fit its counters")
	}
	if bitmap.Size() > 0 && s.Bitmap.Size() == 0 {
		return errors.New("its debug information does not describe its MC/DC bitmap; use -profile-correlate=binary")
	}
	if len(s.Names) == 0 {
		s.Names = symtab.AppendSection(nil, names)
	}
	return nil
}

// rangeOf returns the addresses of a linked binary's counters or bitmap.
func rangeOf(file *object.File, content object.Content) profraw.Range {
	sections := file.Sections[content]
	if len(sections) == 0 {
		return profraw.Range{}
	}
	last := sections[len(sections)-1]
	return profraw.Range{Start: sections[0].Address, End: last.Address + last.Size}
}

func recordsInDebugInfo(file *object.File) (records []profraw.Record, names []string, err error) {
	all, err := probes.Read(file)
	if err != nil {
		return nil, nil, err
	}
	if len(all) == 0 {
		return nil, nil, errors.New("its debug information describes no counters")
	}
	records, names = probes.Records(all)
	return records, names, nil
}

// locateWithoutRecords is locate for a binary that has no records in memory to compare or search for.
func (m *Image) locateWithoutRecords(file *object.File) (shift uint64, err error) {
	for _, module := range m.Modules {
		if module.BuildID == file.BuildID && file.BuildID != "" {
			return module.shift, nil
		}
	}
	switch {
	case m.isCore:
		return 0, errors.New("it loads no records, so it is known only by its build ID, which the process does not have")
	case !m.placed && file.Format != object.Wasm:
		return 0, errors.New("it loads no records to search the image for; add @ADDRESS to the image's name")
	}
	return 0, nil
}

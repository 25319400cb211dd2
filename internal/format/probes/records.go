package probes

import (
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/symtab"
)

// Records returns the records that a raw profile would have for some probes, and the names of their functions.
func Records(all []Probe) (records []profraw.Record, names []string) {
	var seen hashtab.Index
	for _, probe := range all {
		// Every copy of an inline function describes the one set of counters that the linker kept.
		if _, isNew := seen.Intern(probe.CountersAt, 0); !isNew {
			continue
		}
		names = append(names, probe.Name)
		records = append(records, profraw.Record{
			NameHash:    symtab.Hash(probe.Name),
			Hash:        probe.Hash,
			CountersAt:  probe.CountersAt,
			Counters:    uint32(probe.Counters),
			BitmapAt:    probe.BitmapAt,
			BitmapBytes: uint32(probe.BitmapBytes),
		})
	}
	return records, names
}

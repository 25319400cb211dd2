package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// version1Records decodes the records of the first version, and gives their names to the collector.
// There, names are plain text, and records point at them:
//
//	u32 name size | u32 counters | u64 function hash | name* | counters*
func (r *Reader) version1Records(h *Header) ([]Record, *diag.Diagnostic) {
	r.loadWhole(h)
	c := wire.New(r.window.get(h.records), h.Order, diag.ProfileMalformed)
	text := r.window.get(h.names)
	// Records may share the text of a name, but not so often that copying it exhausts memory.
	nameBudget := maxSharing * len(text)
	var records []Record
	var names []string
	for c.Remaining() > 0 {
		nameSize := c.U32()
		record := Record{Counters: c.U32(), Hash: c.U64()}
		nameAt := c.Word(h.PointerSize) - h.fields[namesDelta]
		record.CountersAt = (c.Word(h.PointerSize) - h.fields[countersDelta]) & offsetMask

		name, found := wire.Slice(text, nameAt, uint64(nameSize))
		nameBudget -= len(name)
		if !found || nameBudget < 0 || !h.Fits(&record) {
			return nil, h.misfit(&record, len(records))
		}
		names = append(names, string(name))
		record.NameHash = symtab.Hash(string(name))
		records = append(records, record)
	}
	r.Into.Names.AddNames(names)
	return records, h.checkSharing(records)
}

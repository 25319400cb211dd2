package profraw

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// In version 1, names are plain text, and records point at them:
//
//	u32 name size | u32 counters | u64 function hash | name* | counters*
func (r *Reader) version1Records(h *Header) (records []Record, problem *diag.Diagnostic) {
	c, text := wire.New(r.window.get(h.records), h.Order, diag.ProfileMalformed), r.window.get(h.names)
	var names []string
	for unclaimed := maxSharing * len(text); c.Remaining() > 0; {
		nameSize, record := c.U32(), Record{Counters: c.U32(), Hash: c.U64()}
		name, found := wire.Slice(text, c.Word(h.PointerSize)-h.fields[namesDelta], uint64(nameSize))
		record.CountersAt = uint64(uint32(c.Word(h.PointerSize) - h.fields[countersDelta]))
		if unclaimed -= len(name); !found || unclaimed < 0 || !h.Fits(&record) {
			return nil, h.misfit(&record, len(records))
		}
		names = append(names, string(name))
		record.NameHash = symtab.Hash(string(name))
		records = append(records, record)
	}
	r.Into.Names.AddNames(names)
	return records, h.checkSharing(records)
}

package profraw

import (
	"cmp"
	"slices"
	"sort"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// recordSites is the value data of the record with that index.
type recordSites struct {
	index int
	sites [profile.ValueKinds][]profile.Site
}

type vtable struct{ nameHash, start, end uint64 }

// addressBook turns the addresses of one run into name hashes.
type addressBook struct {
	records    []Record
	functions  hashtab.Index
	vtables    []vtable
	keepsCalls bool
}

func newAddressBook(h *Header, records []Record, vtables []byte) *addressBook {
	book := &addressBook{records: records}
	for i := range records {
		if records[i].address == 0 {
			continue
		}
		// Linkers fold equal functions. The smallest hash is a choice that no order affects.
		if first, isNew := book.functions.Intern(records[i].address, i); !isNew && records[i].NameHash < records[first].NameHash {
			book.functions.Set(records[i].address, i)
		}
	}
	for entry := range slices.Chunk(vtables, int(h.vtableSize())) {
		if len(entry) == int(h.vtableSize()) {
			start := h.Order.Word(entry[8:], h.PointerSize)
			book.vtables = append(book.vtables, vtable{h.Order.U64(entry), start, start + uint64(h.Order.U32(entry[8+h.PointerSize:]))})
		}
	}
	slices.SortFunc(book.vtables, func(a, b vtable) int { return cmp.Compare(a.start, b.start) })
	return book
}

// name returns 0 for an address outside the instrumented code.
func (b *addressBook) name(kind profile.ValueKind, address uint64) uint64 {
	if kind == profile.CallTargets {
		if b.keepsCalls {
			return address
		}
		if i, found := b.functions.Get(address); found {
			return b.records[i].NameHash
		}
		return 0
	}
	if i := sort.Search(len(b.vtables), func(i int) bool { return b.vtables[i].start > address }) - 1; i >= 0 && address < b.vtables[i].end {
		return b.vtables[i].nameHash
	}
	return 0
}

const maxLostSitesPerRecord = 256

// readValues reads the value data of each record that has sites. From the first error on, sites are left empty.
func readValues(c *wire.Cursor, records []Record, book *addressBook) []recordSites {
	var all []recordSites
	// A damaged record can declare 196,605 sites, and where their data is lost, no bytes back them.
	spare := maxLostSitesPerRecord * len(records)
	for i := range records {
		if !records[i].hasSites() {
			continue
		}
		start := c.Offset()
		sites := profile.ReadSites(c)
		for kind, declared := range records[i].sites {
			if len(sites[kind]) != int(declared) {
				c.Failf(start, "record %d has %d value sites, but its value data has %d", i, declared, len(sites[kind]))
			}
		}
		if !c.OK() {
			for kind, declared := range records[i].sites {
				if sites[kind] = nil; int(declared) <= spare {
					sites[kind], spare = make([]profile.Site, declared), spare-int(declared)
				}
			}
		}
		for _, kind := range []profile.ValueKind{profile.CallTargets, profile.VTableTargets} {
			for _, site := range sites[kind] {
				for j := range site {
					site[j].Value = book.name(kind, site[j].Value)
				}
			}
		}
		all = append(all, recordSites{i, sites})
	}
	return all
}

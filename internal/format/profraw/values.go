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

// vtable is the addresses that a virtual table had in one run.
type vtable struct{ nameHash, start, end uint64 }

// addressBook turns the addresses of one run into name hashes.
type addressBook struct {
	records   []Record
	functions hashtab.Index // from an address to an index of records
	vtables   []vtable      // in order
	// keepCallAddresses leaves the targets of calls as they are.
	keepCallAddresses bool
}

func newAddressBook(h *Header, records []Record, vtableSection []byte) *addressBook {
	book := &addressBook{records: records, vtables: h.readVTables(vtableSection)}
	for i := range records {
		record := &records[i]
		if record.address == 0 {
			continue
		}
		// Linkers fold equal functions. The smallest hash is a choice that no order affects.
		earlier, isNew := book.functions.Intern(record.address, i)
		if !isNew && record.NameHash < records[earlier].NameHash {
			book.functions.Set(record.address, i)
		}
	}
	return book
}

// readVTables decodes the whole records of a section, and sorts them by address.
func (h *Header) readVTables(section []byte) (vtables []vtable) {
	stride := int(h.vtableSize())
	for ; len(section) >= stride; section = section[stride:] {
		start := h.Order.Word(section[8:], h.PointerSize)
		size := h.Order.U32(section[8+h.PointerSize:])
		vtables = append(vtables, vtable{nameHash: h.Order.U64(section), start: start, end: start + uint64(size)})
	}
	slices.SortFunc(vtables, func(a, b vtable) int { return cmp.Compare(a.start, b.start) })
	return vtables
}

// functionAt returns the name hash of the instrumented function that starts at an address, or 0.
func (b *addressBook) functionAt(address uint64) uint64 {
	if i, found := b.functions.Get(address); found {
		return b.records[i].NameHash
	}
	return 0
}

// vtableAt returns the name hash of the instrumented virtual table that contains an address, or 0.
func (b *addressBook) vtableAt(address uint64) uint64 {
	i := sort.Search(len(b.vtables), func(i int) bool { return b.vtables[i].start > address }) - 1
	if i >= 0 && address < b.vtables[i].end {
		return b.vtables[i].nameHash
	}
	return 0
}

// nameTargets replaces the addresses in the sites of one function.
func (b *addressBook) nameTargets(sites *[profile.ValueKinds][]profile.Site) {
	if !b.keepCallAddresses {
		replaceValues(sites[profile.CallTargets], b.functionAt)
	}
	replaceValues(sites[profile.VTableTargets], b.vtableAt)
}

func replaceValues(sites []profile.Site, replace func(uint64) uint64) {
	for _, site := range sites {
		for i := range site {
			site[i].Value = replace(site[i].Value)
		}
	}
}

// maxLostSitesPerRecord bounds, on average, the empty sites that stand in for missing value data.
// A damaged record can declare 196,605 sites, and where their data is lost, no bytes back them.
const maxLostSitesPerRecord = 256

// readValues reads the value data of each record that has sites, in the order of the records.
// From the first error on, which the cursor keeps, sites are left empty.
func readValues(c *wire.Cursor, records []Record, book *addressBook) []recordSites {
	var all []recordSites
	emptySitesLeft := maxLostSitesPerRecord * len(records)
	for i := range records {
		record := &records[i]
		if !record.hasSites() {
			continue
		}
		start := c.Offset()
		sites := profile.ReadSites(c)
		for kind, declared := range record.sites {
			if found := len(sites[kind]); found != int(declared) {
				c.Failf(start, "record %d has %d value sites, but its value data has %d", i, declared, found)
			}
		}
		if !c.OK() {
			sites = record.emptySites(&emptySitesLeft)
		}
		book.nameTargets(&sites)
		all = append(all, recordSites{index: i, sites: sites})
	}
	return all
}

// emptySites returns the sites that a record declares, without values, and takes their number
// from the budget. A kind that exceeds the budget gets none.
func (r *Record) emptySites(budget *int) (sites [profile.ValueKinds][]profile.Site) {
	for kind, declared := range r.sites {
		if int(declared) <= *budget {
			sites[kind] = make([]profile.Site, declared)
			*budget -= int(declared)
		}
	}
	return sites
}

package profile

import (
	"encoding/binary"

	"github.com/profcov/profcov/internal/wire"
)

// Raw and indexed profiles store a function's sites alike:
//
//	u32 total size | u32 kinds | for each kind:
//	    u32 kind | u32 sites | u8 values in each site, padded to 8 | {u64 value, u64 count}...
const (
	valueHeaderSize = 8
	storedValueSize = 16
)

// ReadSites reads the value data of one function. The cursor keeps any error.
func ReadSites(outer *wire.Cursor) (sites [ValueKinds][]Site) {
	start := outer.Offset()
	size := outer.U32()
	kinds := outer.U32()
	if size == valueHeaderSize && kinds == 0 {
		return sites
	}
	if size < valueHeaderSize || size%8 != 0 || kinds > uint32(ValueKinds) {
		outer.Failf(start, "value data claims %d bytes and %d kinds", size, kinds)
		return sites
	}
	c := outer.Sub("value data", uint64(size-valueHeaderSize))
	for range kinds {
		kindAt := c.Offset()
		kind := c.U32()
		if kind >= uint32(ValueKinds) {
			c.Failf(kindAt, "unknown value kind %d", kind)
			break
		}
		sites[kind] = readSitesOfKind(c)
	}
	outer.Adopt(c)
	return sites
}

func readSitesOfKind(c *wire.Cursor) []Site {
	lengths := c.Bytes("value sites", uint64(c.U32()))
	c.Align(8)
	sites := make([]Site, len(lengths))
	for i, length := range lengths {
		site := make(Site, c.Fit("values", uint64(length), storedValueSize))
		for j := range site {
			site[j] = Value{Value: c.U64(), Count: c.U64()}
		}
		sites[i] = site
	}
	return sites
}

// AppendSites encodes the sites of the kinds below limit, little-endian.
// No site may have more than 255 values, which Merger.Result sees to.
func AppendSites(dst []byte, sites *[ValueKinds][]Site, limit ValueKind) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint64(dst, 0) // The header is filled in below.
	var kinds uint32
	for kind, list := range sites[:limit] {
		if len(list) > 0 {
			dst = appendSitesOfKind(dst, ValueKind(kind), list)
			kinds++
		}
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start))
	binary.LittleEndian.PutUint32(dst[start+4:], kinds)
	return dst
}

func appendSitesOfKind(dst []byte, kind ValueKind, sites []Site) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(kind))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(sites)))
	for _, site := range sites {
		dst = append(dst, byte(len(site)))
	}
	dst = appendPadding(dst, len(sites))
	for _, site := range sites {
		for _, v := range site {
			dst = binary.LittleEndian.AppendUint64(dst, v.Value)
			dst = binary.LittleEndian.AppendUint64(dst, v.Count)
		}
	}
	return dst
}

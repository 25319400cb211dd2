package profile

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/wire"
)

// ValueKind is what a value site observes.
type ValueKind int

// The value kinds, numbered as in the files.
const (
	CallTargets ValueKind = iota
	MemOpSizes
	VTableTargets
	ValueKinds
)

// maxSiteValues is what the one-byte length of a stored site can express.
const maxSiteValues = 255

// maxSummedValues keeps adding linear. A site that grows past it is cut early.
const maxSummedValues = 2048

// Value is a size, or the name hash of a target (0 if unknown), and how often it was seen.
type Value struct{ Value, Count uint64 }

// Site is the values seen at one place in the code.
type Site []Value

// HasSites reports whether there is a site of any kind.
func (e *Extra) HasSites() bool {
	return len(e.Sites[CallTargets])+len(e.Sites[MemOpSizes])+len(e.Sites[VTableTargets]) > 0
}

func byValue(a, b Value) int {
	return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(b.Count, a.Count))
}

// addToValue stops at the largest number, since the counts of values have no markers.
func addToValue(sum, count, weight uint64) uint64 {
	high, low := bits.Mul64(count, weight)
	if sum, carry := bits.Add64(sum, low, 0); high|carry == 0 {
		return sum
	}
	return math.MaxUint64
}

// Plus returns the sum of two sites, ordered by value. It reuses the storage of s. Unknown
// targets all have the value 0; as in LLVM, they are paired off in turn.
func (s Site) Plus(other Site, weight uint64) Site {
	slices.SortFunc(s, byValue)
	at, own := 0, len(s)
	for _, v := range slices.SortedStableFunc(slices.Values(other), func(a, b Value) int { return cmp.Compare(a.Value, b.Value) }) {
		for at < own && s[at].Value < v.Value {
			at++
		}
		if at < own && s[at].Value == v.Value {
			s[at].Count = addToValue(s[at].Count, v.Count, weight)
			at++
		} else {
			s = append(s, Value{v.Value, addToValue(0, v.Count, weight)})
		}
	}
	if slices.SortFunc(s, byValue); len(s) > maxSummedValues {
		s = s.hottestFirst()
	}
	return s
}

// joined has each value once, in order. Unknown targets stay apart, or together they could pass for the hottest.
func (s Site) joined(kind ValueKind) Site {
	slices.SortFunc(s, byValue)
	sum := s[:0]
	for _, v := range s {
		if last := len(sum) - 1; last >= 0 && sum[last].Value == v.Value && (v.Value != 0 || kind == MemOpSizes) {
			sum[last].Count = addToValue(sum[last].Count, v.Count, 1)
		} else {
			sum = append(sum, v)
		}
	}
	return sum
}

// hottestFirst orders the site as it is stored, and keeps as much as fits.
func (s Site) hottestFirst() Site {
	slices.SortStableFunc(s, func(a, b Value) int { return cmp.Compare(b.Count, a.Count) })
	return s[:min(len(s), maxSiteValues)]
}

// Total is the number of times that the site was reached.
func (s Site) Total() uint64 {
	var total uint64
	for _, v := range s {
		total = Add(total, v.Count)
	}
	return total
}

// Raw and indexed profiles store a function's sites alike:
//
//	u32 total size | u32 kinds | for each kind:
//	    u32 kind | u32 sites | u8 values in each site, padded to 8 | {u64 value, u64 count}...

// ReadSites reads the value data of one function.
func ReadSites(outer *wire.Cursor) (sites [ValueKinds][]Site) {
	start := outer.Offset()
	size, kinds := outer.U32(), outer.U32()
	if size == 8 && kinds == 0 {
		return sites
	}
	if size < 8 || size%8 != 0 || kinds > uint32(ValueKinds) {
		outer.Failf(start, "value data claims %d bytes and %d kinds", size, kinds)
		return sites
	}
	c := outer.Sub("value data", uint64(size-8))
	defer outer.Adopt(c)
	for range kinds {
		kind := c.U32()
		if kind >= uint32(ValueKinds) {
			c.Failf(c.Offset()-4, "unknown value kind %d", kind)
			return sites
		}
		lengths := c.Bytes("value sites", uint64(c.U32()))
		c.Align(8)
		sites[kind] = make([]Site, len(lengths))
		for i, length := range lengths {
			site := make(Site, c.Fit("values", uint64(length), 16))
			for j := range site {
				site[j] = Value{c.U64(), c.U64()}
			}
			sites[kind][i] = site
		}
	}
	return sites
}

// AppendSites encodes the sites of the kinds below limit, little-endian.
func AppendSites(dst []byte, sites *[ValueKinds][]Site, limit ValueKind) []byte {
	le := binary.LittleEndian
	start, kinds := len(dst), uint32(0)
	dst = le.AppendUint64(dst, 0)
	for kind, list := range sites[:limit] {
		if len(list) == 0 {
			continue
		}
		kinds++
		dst = le.AppendUint32(le.AppendUint32(dst, uint32(kind)), uint32(len(list)))
		for _, site := range list {
			dst = append(dst, byte(len(site)))
		}
		dst = append(dst, make([]byte, -len(list)&7)...)
		for _, site := range list {
			for _, v := range site {
				dst = le.AppendUint64(le.AppendUint64(dst, v.Value), v.Count)
			}
		}
	}
	le.PutUint32(dst[start:], uint32(len(dst)-start))
	le.PutUint32(dst[start+4:], kinds)
	return dst
}

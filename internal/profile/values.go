package profile

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// ValueKind is what a value site observes.
type ValueKind int

// The value kinds, numbered as in the files.
const (
	CallTargets   ValueKind = iota // the functions that an indirect call reached
	MemOpSizes                     // the sizes given to memcpy and its like
	VTableTargets                  // the virtual tables that a call went through
	ValueKinds                     // the number of kinds
)

// unknownTarget is the value of a target outside the instrumented code.
const unknownTarget = 0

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

// byValue orders by value, and equal values with the hottest first.
func byValue(a, b Value) int {
	return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(b.Count, a.Count))
}

// addToValue returns sum + count*weight. It stops at the largest uint64, not at MaxCount,
// since the counts of values have no markers.
func addToValue(sum, count, weight uint64) uint64 {
	high, low := bits.Mul64(count, weight)
	sum, carry := bits.Add64(sum, low, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

func (v Value) times(weight uint64) Value {
	return Value{Value: v.Value, Count: addToValue(0, v.Count, weight)}
}

// Plus returns s plus weight times other, ordered by value. It reuses the storage of s, and leaves
// other as it is. Unknown targets all have the value 0; as in LLVM, they are paired off in turn.
func (s Site) Plus(other Site, weight uint64) Site {
	slices.SortFunc(s, byValue)
	incoming := slices.Clone(other)
	slices.SortStableFunc(incoming, func(a, b Value) int { return cmp.Compare(a.Value, b.Value) })
	// Both lists are in order, so one pass finds the pairs. New values go after the first ownCount.
	ownCount := len(s)
	at := 0
	for _, v := range incoming {
		for at < ownCount && s[at].Value < v.Value {
			at++
		}
		if at < ownCount && s[at].Value == v.Value {
			s[at].Count = addToValue(s[at].Count, v.Count, weight)
			at++
		} else {
			s = append(s, v.times(weight))
		}
	}
	slices.SortFunc(s, byValue)
	if len(s) > maxSummedValues {
		return s.hottestFirst()
	}
	return s
}

// withoutRepeats adds up the entries of each value, in place. Unknown targets stay apart,
// or together they could pass for the hottest.
func (s Site) withoutRepeats(kind ValueKind) Site {
	slices.SortFunc(s, byValue)
	sum := s[:0]
	for _, v := range s {
		last := len(sum) - 1
		isUnknown := kind != MemOpSizes && v.Value == unknownTarget
		if last >= 0 && sum[last].Value == v.Value && !isUnknown {
			sum[last].Count = addToValue(sum[last].Count, v.Count, 1)
		} else {
			sum = append(sum, v)
		}
	}
	return sum
}

// HasRepeats reports whether the site has several entries for one value.
func (s Site) HasRepeats() bool {
	distinct := slices.CompactFunc(slices.SortedFunc(slices.Values(s), byValue),
		func(a, b Value) bool { return a.Value == b.Value })
	return len(distinct) < len(s)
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

package heap

import (
	"math"
	"slices"
)

// Datum is a piece of static data: a variable, by its symbol, or else a string literal, by the hash of its text.
type Datum struct {
	Symbol string
	Hash   uint64
}

// Sampled is how often one datum was seen to be accessed.
type Sampled struct {
	Datum
	Count uint64
	// Places are where the source defines it.
	Places []Place
}

// DataAccesses is what sampling found out about static data, which lets the compiler put hot and cold data apart.
// The zero value is empty.
type DataAccesses struct {
	// Sampled has each datum once, in the order in which they were added.
	Sampled []Sampled
	// ColdSymbols and ColdHashes, in ascending order, are data that the program has and no sample hit.
	ColdSymbols []string
	ColdHashes  []uint64

	indexOf map[Datum]int
}

// IsEmpty reports that nothing is known about static data.
func (a *DataAccesses) IsEmpty() bool {
	return len(a.Sampled)+len(a.ColdSymbols)+len(a.ColdHashes) == 0
}

// AddSampled adds the count and places of a datum to those that it has so far.
func (a *DataAccesses) AddSampled(more Sampled) {
	if a.indexOf == nil {
		a.indexOf = map[Datum]int{}
	}
	i, isKnown := a.indexOf[more.Datum]
	if !isKnown {
		a.indexOf[more.Datum] = len(a.Sampled)
		more.Places = slices.Clip(more.Places)
		a.Sampled = append(a.Sampled, more)
		return
	}
	sum := &a.Sampled[i]
	sum.Count += min(more.Count, math.MaxUint64-sum.Count)
	for _, place := range more.Places {
		if !slices.Contains(sum.Places, place) {
			sum.Places = append(sum.Places, place)
		}
	}
}

// AddCold notes data that no sample hit. If another run hits them, the compiler goes by that.
func (a *DataAccesses) AddCold(symbols []string, hashes []uint64) {
	a.ColdSymbols = slices.Compact(slices.Sorted(slices.Values(append(a.ColdSymbols, symbols...))))
	a.ColdHashes = slices.Compact(slices.Sorted(slices.Values(append(a.ColdHashes, hashes...))))
}

// include adds all that the other knows, and leaves it as it is.
func (a *DataAccesses) include(other *DataAccesses) {
	for _, sampled := range other.Sampled {
		a.AddSampled(sampled)
	}
	a.AddCold(other.ColdSymbols, other.ColdHashes)
}

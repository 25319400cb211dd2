package cover

import (
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/profile"
)

// Value is a count in 128 bits, so that a negative difference cannot pass for a large count.
type Value struct{ low, high uint64 }

// Wrapped is the value modulo 2^64, as LLVM computes it.
func (v Value) Wrapped() uint64 { return v.low }

func (v Value) negative() bool { return int64(v.high) < 0 }

// clamped is the value as a count: 0 if it is negative, and at most profile.MaxCount.
func (v Value) clamped() uint64 {
	switch {
	case v.high == 0:
		return min(v.low, profile.MaxCount)
	case v.negative():
		return 0
	}
	return profile.MaxCount
}

// Slots is the number of values that Evaluate returns.
func (s *Shape) Slots() int { return int(s.FirstCounter) + s.Counters }

// Evaluate computes every slot from at least s.Counters counts, reusing the storage of values.
func (s *Shape) Evaluate(counts []uint64, values []Value) []Value {
	values = slices.Grow(values[:0], s.Slots())[:s.Slots()]
	clear(values[:s.FirstCounter])
	for i, count := range counts[:s.Counters] {
		values[int(s.FirstCounter)+i] = Value{low: count}
	}
	for _, step := range s.Steps {
		if step.Subtract {
			values[step.Result] = values[step.Left].minus(values[step.Right])
		} else {
			values[step.Result] = values[step.Left].plus(values[step.Right])
		}
	}
	return values
}

func (v Value) plus(other Value) Value {
	low, carry := bits.Add64(v.low, other.low, 0)
	return Value{low: low, high: v.high + other.high + carry}
}

func (v Value) minus(other Value) Value {
	low, borrow := bits.Sub64(v.low, other.low, 0)
	return Value{low: low, high: v.high - other.high - borrow}
}

// calls is how often the function was called. If its entry is a branch, that is the sum of both sides.
func (s *Shape) calls(values []Value) uint64 {
	entry := s.Entry()
	return profile.Add(values[entry.Count].clamped(), values[entry.False].clamped())
}

// dropUnknown zeroes the values that depend on a garbage counter.
func (s *Shape) dropUnknown(counts []uint64, values []Value) {
	unknown := make([]bool, len(values))
	for i, count := range counts[:s.Counters] {
		unknown[int(s.FirstCounter)+i] = count == profile.Unknown
	}
	for _, step := range s.Steps {
		unknown[step.Result] = unknown[step.Left] || unknown[step.Right]
	}
	for slot := range values {
		if unknown[slot] {
			values[slot] = Value{}
		}
	}
}

// showsNegative reports whether a region has a negative count.
// The intermediate results of expressions do not matter, since they may well be negative.
func (s *Shape) showsNegative(values []Value) bool {
	if !slices.ContainsFunc(values, Value.negative) {
		return false
	}
	return slices.ContainsFunc(s.Regions(), func(r Region) bool {
		return values[r.Count].negative() || values[r.False].negative()
	})
}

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
		left, right, result := values[step.Left], values[step.Right], &values[step.Result]
		var carry uint64
		if step.Subtract {
			result.low, carry = bits.Sub64(left.low, right.low, 0)
			result.high = left.high - right.high - carry
		} else {
			result.low, carry = bits.Add64(left.low, right.low, 0)
			result.high = left.high + right.high + carry
		}
	}
	return values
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

// showsNegative ignores the intermediate results of expressions, which may well be negative.
func (s *Shape) showsNegative(values []Value) bool {
	return slices.ContainsFunc(values, Value.negative) &&
		slices.ContainsFunc(s.Regions, func(r Region) bool { return values[r.Count].negative() || values[r.False].negative() })
}

package cover

import (
	"math"
	"slices"
)

// Claim is a condition as a statement on a quantity: that it lies from Low to High, or, if Outside is set,
// that it does not. So x != 0 is x outside 0 to 0. The zero value claims nothing.
type Claim struct {
	// Subject numbers the quantities of one decision from 1.
	Subject   int
	Low, High int64
	Outside   bool
	// Certain is set if the quantity surely has one value throughout the decision. A call may not.
	Certain bool
}

// canAllHold reports whether some value of their quantity makes all claims true.
func canAllHold(claims []Claim) bool {
	fits := func(value int64) bool {
		return !slices.ContainsFunc(claims, func(c Claim) bool { return (c.Low <= value && value <= c.High) == c.Outside })
	}
	// The least value that fits is the least of all, the start of a range, or just past the end of one.
	return fits(math.MinInt64) || slices.ContainsFunc(claims, func(c Claim) bool {
		return fits(c.Low) || c.High < math.MaxInt64 && fits(c.High+1)
	})
}

package render

// Share is what some tests did to a part of a file. Each of them has exactly these counts there.
// The shares of one test do not overlap.
type Share struct {
	// Tests has indexes into the report's tests, in order.
	Tests []int32
	// These have what ran of the file's Lines, Outcomes and Functions.
	Lines, Sides, Functions []Hit
}

// Hit is a count above zero, for the item that has that index in its list.
type Hit struct {
	Index int
	Count uint64
}

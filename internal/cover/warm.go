package cover

import "runtime"

// Functions of many files share a shape, so the shapes of one file lie all over the memory. The loops here bring
// them into the processor's cache. Each is short and waits for many at once, where using them would wait for
// each in turn.

// warmShapes fetches the shapes themselves.
func warmShapes(shapes []*Shape) {
	sum := 0
	for _, shape := range shapes {
		sum += len(shape.packed) + len(shape.Steps) + len(shape.Decisions)
	}
	runtime.KeepAlive(sum)
}

// warmRegions fetches the start, the middle and the end of the packed regions of some shapes.
func warmRegions(shapes []*Shape) {
	var sum Kind
	for _, shape := range shapes {
		if last := len(shape.packed) - 1; last >= 0 {
			sum += shape.packed[0].kind + shape.packed[last/2].kind + shape.packed[last].kind
		}
	}
	runtime.KeepAlive(sum)
}

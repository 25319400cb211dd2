package match

// demand is what a variant asks of a record. Shapes lie all over memory, and matching would wait for
// one with each record. A short loop that reads them beforehand waits for many at once.
type demand struct {
	// counters is how many the record must have.
	counters uint32
	// takesCounts is false for a placeholder, and for a variant without a shape.
	takesCounts  bool
	hasDecisions bool
}

// findDemands returns a list that is indexed by variant.
func (v variants) findDemands() []demand {
	demands := make([]demand, len(v.catalog.Functions))
	for variant := range uint32(len(demands)) {
		if shape := v.shape(variant); shape != nil {
			demands[variant] = demand{
				counters:     uint32(shape.Counters),
				takesCounts:  !v.isPlaceholder(variant),
				hasDecisions: len(shape.Decisions) > 0,
			}
		}
	}
	return demands
}

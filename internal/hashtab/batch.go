package hashtab

// GetAll stores the value of each key in values, or -1 if it has none. It is faster than Get in a large index,
// for the reason that Warm gives, and only reads.
func (x *Index) GetAll(keys []uint64, values []int) {
	if len(x.slots) > 0 {
		mask := uint64(len(x.slots) - 1)
		for i, key := range keys {
			values[i] = int(x.slots[scramble(key)&mask].value)
		}
	}
	for i, key := range keys {
		value, found := x.Get(key)
		if !found {
			value = -1
		}
		values[i] = value
	}
}

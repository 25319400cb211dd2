package gcov

// HasValueCounters reports whether the start of a .gcda has counters that only -fprofile-generate adds:
// those for values, indirect calls and the order of first calls. Their tags lie between those of arcs and conditions.
func HasValueCounters(head []byte) bool {
	if !SniffData(head) {
		return false
	}
	found := false
	newReader(head).eachRecord(func(tag uint32, _ reader, _ uint64) {
		found = found || tagArcCounts < tag && tag < tagConditionCounts
	})
	return found
}

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// prepareHeap suits Go's memory to a program that lives for a tenth of a second and keeps most of what it allocates.
func prepareHeap() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at 4 MB times this percentage, which is 192 MB.
	const percentAtFirst = 4800

	debug.SetGCPercent(percentAtFirst)
	paceAfterNextCollection()
}

// paceAfterNextCollection decides, after each collection, how far the heap may grow before the next.
func paceAfterNextCollection() {
	const (
		// In a large run, memory matters more than time.
		leastPercent = 50
		// A small heap is collected only before pages are written. This much room saves report --html
		// three more collections, and 5% of its processor time on the C++ benchmark.
		leastGrowth = 56 << 20
		// Go paces a smaller heap as if it were this large.
		leastHeap = 4 << 20
	)
	// Nothing refers to this object, so its cleanup runs after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := 100 * leastGrowth / max(live[0].Value.Uint64(), leastHeap)
		debug.SetGCPercent(max(leastPercent, int(percent)))
		paceAfterNextCollection()
	}, struct{}{})
}

package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// prepareHeap suits Go's memory to a program that lives for a tenth of a second and keeps most of what it allocates.
func prepareHeap() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at 4 MB times this percentage, which is 192 MB.
	const percentAtFirst = 4800
	// A run that gets that far is a large one, in which memory matters more than time.
	const percentAfterwards = 50

	debug.SetGCPercent(percentAtFirst)
	// Nothing refers to this object, so its cleanup runs after the first collection.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, percentAfterwards)
}

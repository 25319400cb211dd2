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
	// The first collection comes at 4 MB times this percentage. After that, memory matters more than time.
	debug.SetGCPercent(4800)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, 50)
}

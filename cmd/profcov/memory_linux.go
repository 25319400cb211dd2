package main

import (
	"runtime"
	"syscall"
)

// useHugePages saves the page faults, which in a virtual machine take a third of a run. Go has
// no setting for it, so this marks a stretch of its heap and then gives that back to the allocator.
func useHugePages() {
	// A kernel without huge pages refuses, and nothing is lost.
	_ = syscall.Madvise(make([]byte, 128<<20), syscall.MADV_HUGEPAGE)
	runtime.GC()
}

//go:build !linux

package process

import "os"

// Only Linux tells who a process is as it starts its profile, and lets a process adopt the orphans
// among its descendants. Elsewhere these functions learn nothing.

func watch(string) (stop func() map[int]Process) {
	return func() map[int]Process { return map[int]Process{} }
}

func adoptOrphans() (stop func()) { return func() {} }

func notifyOfChildren() (ended <-chan os.Signal, stop func()) { return nil, func() {} }

func reapOrphans(...int) {}

func reapAll() (anyRunning bool) { return false }

func descendants() []Process { return nil }

func endsWithChildren(int) bool { return false }

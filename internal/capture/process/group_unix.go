//go:build unix

package process

import "golang.org/x/sys/unix"

// sharesGroup reports whether a process is in the process group of this one.
func sharesGroup(id int) bool {
	own, _ := unix.Getpgid(0)
	group, err := unix.Getpgid(id)
	return err == nil && group == own
}

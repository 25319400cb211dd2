//go:build !unix

package process

// sharesGroup is false where there are no process groups.
func sharesGroup(int) bool { return false }

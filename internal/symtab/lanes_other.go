//go:build !amd64

package symtab

func hashInLanes(string, []uint64) bool { return false }

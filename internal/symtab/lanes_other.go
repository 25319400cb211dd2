//go:build !amd64

package symtab

func hashInLanes([]uint64, func() string) bool { return false }

package symtab

import (
	"crypto/md5"
	"encoding/binary"
	"strings"
	"unsafe"
)

// Hash returns the key under which profiles and mappings refer to a name: the first 8 bytes of its MD5.
func Hash(name string) uint64 {
	sum := md5.Sum(unsafe.Slice(unsafe.StringData(name), len(name)))
	return binary.LittleEndian.Uint64(sum[:])
}

// hashEach hashes the names in the text of a block.
func hashEach(text string) []uint64 {
	hashes := make([]uint64, strings.Count(text, separator)+1)
	if hashInLanes(text, hashes) {
		return hashes
	}
	for i := range hashes {
		var name string
		name, text, _ = strings.Cut(text, separator)
		hashes[i] = Hash(name)
	}
	return hashes
}

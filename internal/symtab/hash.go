package symtab

import (
	"crypto/md5"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"
)

// Hash returns the key under which profiles and mappings refer to a name: the first 8 bytes of its MD5.
func Hash(name string) uint64 {
	sum := md5.Sum(unsafe.Slice(unsafe.StringData(name), len(name)))
	return binary.LittleEndian.Uint64(sum[:])
}

// hashEach hashes the names in the text of a block. It uses the storage of buffer if that is large enough.
func hashEach(text string, buffer []uint64) []uint64 {
	count := strings.Count(text, separator) + 1
	hashes := slices.Grow(buffer[:0], count)[:count]
	hashAll(hashes, func() (name string) {
		name, text, _ = strings.Cut(text, separator)
		return name
	})
	return hashes
}

// hashAll fills a list with the hashes of the names that next gives, one after another.
func hashAll(hashes []uint64, next func() string) {
	if hashInLanes(hashes, next) {
		return
	}
	for i := range hashes {
		hashes[i] = Hash(next())
	}
}

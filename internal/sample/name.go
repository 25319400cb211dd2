package sample

import (
	"encoding/binary"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/symtab"
)

// Name is the name of a function or a virtual table: its text, or only its hash where a file has no more.
// A hash is held as a NUL and 8 big-endian bytes, so hashes sort by value and before all text. Print it with String.
type Name string

const hashedNameSize = 1 + 8

// HashedName returns the name of which only the hash is known.
func HashedName(hash uint64) Name {
	var held [hashedNameSize]byte
	binary.BigEndian.PutUint64(held[1:], hash)
	return Name(held[:])
}

// IsHashed reports whether only the hash is known.
func (n Name) IsHashed() bool { return len(n) == hashedNameSize && n[0] == 0 }

// Hash returns the first 8 bytes of the text's MD5.
func (n Name) Hash() uint64 {
	if n.IsHashed() {
		return binary.BigEndian.Uint64([]byte(n[1:]))
	}
	return symtab.Hash(string(n))
}

var keySeed = maphash.MakeSeed()

// Key returns a hash that is far cheaper than Hash, and that holds only within this process.
func (n Name) Key() uint64 { return maphash.String(keySeed, string(n)) }

// String returns the text, or else the hash in decimal.
func (n Name) String() string {
	if n.IsHashed() {
		return strconv.FormatUint(n.Hash(), 10)
	}
	return string(n)
}

// Compare gives the order of names in lists.
func (n Name) Compare(other Name) int { return strings.Compare(string(n), string(other)) }

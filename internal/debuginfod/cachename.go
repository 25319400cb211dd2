package debuginfod

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// cacheName returns the name under which LLVM's tools keep a resource, which is a path on a server.
func cacheName(resource string) string {
	if len(resource) > longestHashed {
		// No linker makes a build ID this long by itself, so its file need not be shared with LLVM.
		return fmt.Sprintf("llvmcache-%x", sha256.Sum256([]byte(resource)))
	}
	return fmt.Sprintf("llvmcache-%d", shortXXH3([]byte(resource)))
}

const longestHashed = 128

// xxh3Secret is the start of XXH3's default secret.
const xxh3Secret = "" +
	"\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe\x7c\x01\x81\x2c\xf7\x21\xad\x1c" +
	"\xde\xd4\x6d\xe9\x83\x90\x97\xdb\x72\x40\xa4\xa4\xb7\xb3\x67\x1f" +
	"\xcb\x79\xe6\x4e\xcc\xc0\xe5\x78\x82\x5a\xd0\x7d\xcc\xff\x72\x21" +
	"\xb8\x08\x46\x74\xf7\x43\x24\x8e\xe0\x35\x90\xe6\x81\x3a\x26\x4c" +
	"\x3c\x28\x52\xbb\x91\xc3\x00\xcb\x88\xd0\x65\x8b\x1b\x53\x2e\xa3" +
	"\x71\x64\x48\x97\xa2\x0d\xf9\x4e\x38\x19\xef\x46\xa9\xde\xac\xd8" +
	"\xa8\xfa\x76\x3f\xe3\x9c\x34\x3f\xf9\xdc\xbb\xc7\xc7\x0b\x4f\x1d" +
	"\x8a\x51\xe0\x4b\xcd\xb4\x59\x31\xc8\x9f\x7e\xc9\xd9\x78\x73\x64"

// shortXXH3 is the 64-bit XXH3 hash, without a seed, of 17 to 128 bytes.
// It mixes blocks of 16 bytes from both ends, until they meet.
func shortXXH3(data []byte) uint64 {
	secret := []byte(xxh3Secret)
	sum := uint64(len(data)) * 0x9e3779b185ebca87
	for at := 0; 2*at < len(data); at += 16 {
		sum += mixBlock(data[at:], secret[2*at:])
		sum += mixBlock(data[len(data)-at-16:], secret[2*at+16:])
	}
	sum ^= sum >> 37
	sum *= 0x165667919e3779f9
	return sum ^ sum>>32
}

func mixBlock(block, secret []byte) uint64 {
	word := binary.LittleEndian.Uint64
	high, low := bits.Mul64(word(block)^word(secret), word(block[8:])^word(secret[8:]))
	return high ^ low
}

package snapshot

import (
	"encoding/binary"
	"math"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/wire"
)

// The sections are made of a few kinds of value. Each has a function that appends it and one that reads it.
// A reader that meets a fault marks the cursor and returns a harmless value, so its caller checks once, at the end.

func appendNumber[N ~int | ~uint8 | ~uint32 | ~uint64](dst []byte, n N) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

// readBelow reads a number that must be less than end.
func readBelow[N ~int | ~uint8 | ~uint32 | ~uint64](c *wire.Cursor, what string, end N) N {
	n := c.ULEB()
	if n >= uint64(end) {
		c.Failf(c.Offset(), "%s %d is out of range", what, n)
		return 0
	}
	return N(n)
}

func readUint32(c *wire.Cursor) uint32 {
	return uint32(readBelow[uint64](c, "number", math.MaxUint32+1))
}

func readLine(c *wire.Cursor) uint32 { return readBelow[uint32](c, "line", cover.MaxLine+1) }

func appendFlag(dst []byte, flag bool) []byte {
	if flag {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func readFlag(c *wire.Cursor) bool { return readBelow(c, "flag", 2) == 1 }

func appendHash(dst []byte, hash uint64) []byte { return binary.LittleEndian.AppendUint64(dst, hash) }

func appendBytes(dst, data []byte) []byte { return append(appendNumber(dst, len(data)), data...) }

// readBytes returns a part of the cursor's data.
func readBytes(c *wire.Cursor, what string) []byte { return c.Bytes(what, c.ULEB()) }

func appendString(dst []byte, s string) []byte { return append(appendNumber(dst, len(s)), s...) }

func readString(c *wire.Cursor) string { return string(readBytes(c, "text")) }

func appendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = appendNumber(dst, len(items))
	for _, item := range items {
		dst = appendItem(dst, item)
	}
	return dst
}

// readList returns nil for an empty list. An item takes at least itemSize bytes.
func readList[T any](c *wire.Cursor, itemSize int, readItem func(*wire.Cursor) T) []T {
	count := c.Count("items", itemSize)
	if count == 0 {
		return nil
	}
	items := make([]T, count)
	for i := 0; i < count && c.OK(); i++ {
		items[i] = readItem(c)
	}
	return items
}

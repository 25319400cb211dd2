package object

import (
	"bytes"
	"debug/dwarf"
	"math"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// Go's library believes the header of a line table. A damaged one can make it ask for terabytes,
// which ends the process, or index a list by a negative number. So the header is checked first.

// LineReader is that of dwarf.Data, but returns an error for a header that is not sound.
func (d *Debug) LineReader(unit *dwarf.Entry) (*dwarf.LineReader, error) {
	offset, hasTable := unit.Val(dwarf.AttrStmtList).(int64)
	if !hasTable {
		return nil, nil
	}
	c := wire.New(d.lineTables, d.order, diag.ObjectMalformed)
	c.Seek("a line table", uint64(offset))
	checkLineHeader(c)
	if !c.OK() {
		return nil, c.Err()
	}
	return d.Data.LineReader(unit)
}

// checkLineHeader fails the cursor unless the header has all the directories and files that it claims.
func checkLineHeader(c *wire.Cursor) {
	offsetSize := uint64(4)
	if length := c.U32(); length == math.MaxUint32 {
		offsetSize = 8
		c.U64()
	}
	version := c.U16()
	if version >= 5 {
		c.Bytes("the sizes of addresses", 2)
	}
	c.Bytes("the length of the header", offsetSize)
	if version >= 4 {
		c.U8() // operations in an instruction
	}
	c.Bytes("the rules for addresses and lines", 4)
	c.Bytes("the lengths of opcodes", uint64(max(c.U8(), 1)-1))
	if version >= 5 {
		checkEntries(c, "directories", offsetSize)
		checkEntries(c, "files", offsetSize)
	} else {
		checkOldEntries(c)
	}
}

// checkEntries reads a list of DWARF 5: u8 fields | {content | form}... | entries | {value of each field}...
func checkEntries(c *wire.Cursor, what string, offsetSize uint64) {
	forms := make([]uint64, c.U8())
	for i := range forms {
		c.ULEB()
		forms[i] = c.ULEB()
	}
	entries := c.Count(what, max(len(forms), 1))
	for i := 0; i < entries && c.OK(); i++ {
		for _, form := range forms {
			skipValue(c, form, offsetSize)
		}
	}
}

// skipValue knows the forms that compilers use in a line table.
func skipValue(c *wire.Cursor, form, offsetSize uint64) {
	const (
		data2, data4, data8, inlineText, data1     = 0x05, 0x06, 0x07, 0x08, 0x0b
		textOffset, number, data16, lineTextOffset = 0x0e, 0x0f, 0x1e, 0x1f
	)
	switch form {
	case inlineText:
		skipText(c)
	case number:
		c.ULEB()
	case textOffset, lineTextOffset:
		c.Bytes("the offset of a name", offsetSize)
	case data1:
		c.U8()
	case data2:
		c.U16()
	case data4:
		c.U32()
	case data8:
		c.U64()
	case data16:
		c.Bytes("a digest", 16)
	default:
		c.Failf(c.Offset(), "a line table has the unknown form %#x", form)
	}
}

// checkOldEntries reads the two lists of earlier versions, which each end at an empty name:
// {directory}... | {file | index of directory | time | size}...
func checkOldEntries(c *wire.Cursor) {
	for skipText(c) > 0 {
	}
	for skipText(c) > 0 {
		if directory := c.ULEB(); directory > math.MaxInt32 {
			c.Failf(c.Offset(), "a line table has no directory %d", directory)
		}
		c.ULEB()
		c.ULEB()
	}
}

// skipText reads a string and the zero after it. It returns the length, which is 0 if the cursor fails.
func skipText(c *wire.Cursor) int {
	length := bytes.IndexByte(c.Rest(), 0)
	if length < 0 {
		c.Failf(c.Offset(), "a name in a line table has no end")
		return 0
	}
	c.Bytes("a name", uint64(length)+1)
	return length
}

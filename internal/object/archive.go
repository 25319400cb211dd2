package object

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// After its magic, an archive is a run of members, each at an even offset:
//
//	name[16] | date, owner and mode[32] | size[10] | "`\n" | data
//
// A long name is "/N", an offset into the member "//", or "#1/N", the length of a name that leads the data.
const (
	archiveMagic    = "!<arch>\n"
	thinMagic       = "!<thin>\n"
	bigArchiveMagic = "<bigaf>\n"
)

func isThinArchive(head []byte) bool { return bytes.HasPrefix(head, []byte(thinMagic)) }
func isBigArchive(head []byte) bool  { return bytes.HasPrefix(head, []byte(bigArchiveMagic)) }
func isArchive(head []byte) bool {
	return bytes.HasPrefix(head, []byte(archiveMagic)) || isThinArchive(head)
}

// decimal reads a number that is padded with spaces.
func decimal(c *wire.Cursor, what string, width uint64) uint64 {
	at := c.Offset()
	text := strings.Trim(string(c.Bytes(what, width)), " \x00")
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		c.Failf(at, "expected %s, found %q", what, text)
	}
	return n
}

// listArchive lists the members of a GNU, BSD or thin archive, without its symbol index and its table of names.
func listArchive(data []byte) (members []member, err error) {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.Bytes("the magic", uint64(len(archiveMagic)))
	var longNames []byte
	for ; c.Remaining() > 0; c.Align(2) {
		name, size := readMemberHeader(c)
		number, hasNumber := numberInName(name)
		isTable := strings.HasPrefix(name, "/") && !hasNumber
		m := member{name: name, external: isThinArchive(data) && !isTable}
		if !m.external {
			m.data = c.Bytes("a member", size)
		}
		if !c.OK() {
			return members, c.Err()
		}
		if isTable {
			if name == "//" {
				longNames = m.data
			}
			continue
		}
		switch {
		case strings.HasPrefix(name, "/"):
			m.name = longName(longNames, number)
		case strings.HasPrefix(name, "#1/") && number <= uint64(len(m.data)):
			m.name = string(wire.CString(m.data[:number], 0))
			m.data = m.data[number:]
		}
		m.name = strings.TrimSuffix(m.name, "/")
		members = append(members, m)
	}
	return members, nil
}

func readMemberHeader(c *wire.Cursor) (name string, size uint64) {
	name = strings.TrimRight(string(c.Bytes("a member's name", 16)), " ")
	c.Bytes("a member's header", 32)
	size = decimal(c, "the size of a member", 10)
	c.Bytes("a member's header", 2)
	return name, size
}

// numberInName returns the N of "/N" or "#1/N".
func numberInName(name string) (uint64, bool) {
	name = strings.TrimPrefix(name, "#1")
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), " ")
	number, err := strconv.ParseUint(digits, 10, 64)
	return number, err == nil
}

// longName returns the name at an offset of the member "//". GNU ar ends it with a newline, and Microsoft's with NUL.
func longName(table []byte, offset uint64) string {
	const longest = 4096
	name := table[min(offset, uint64(len(table))):]
	name = name[:min(len(name), longest)]
	if end := bytes.IndexAny(name, "\n\x00"); end >= 0 {
		name = name[:end]
	}
	return string(name)
}

// listBigArchive reads AIX's form, whose members are a linked list:
//
//	magic | offsets of three tables[60] | first member[20] | last member[20]
//	size[20] | next[20] | previous, date, owner and mode[68] | name size[4] | name, padded to 2 | "`\n" | data
func listBigArchive(data []byte) (members []member, err error) {
	c := wire.New(data, wire.Big, diag.ObjectMalformed)
	c.Bytes("the archive's header", uint64(len(bigArchiveMagic))+60)
	next := decimal(c, "the offset of a member", 20)
	last := decimal(c, "the offset of a member", 20)
	unclaimed := len(data) // Members cannot take more bytes than the file has, which ends any loop.
	for next != 0 && c.OK() {
		at := next
		c.Seek("a member", at)
		size := decimal(c, "the size of a member", 20)
		next = decimal(c, "the offset of a member", 20)
		c.Bytes("a member's header", 68)
		name := c.Bytes("a member's name", decimal(c, "the size of a name", 4))
		c.Align(2)
		c.Bytes("a member's header", 2)
		m := member{name: string(name), data: c.Bytes("a member", size)}
		unclaimed -= c.Offset() - int(at)
		if unclaimed < 0 {
			c.Failf(int(at), "the members overlap or form a loop")
		}
		if c.OK() {
			members = append(members, m)
		}
		if at == last {
			break
		}
	}
	return members, c.Err()
}

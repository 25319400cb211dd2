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

func listArchive(data []byte) (members []member, err error) {
	c := wire.New(data, wire.Little, diag.ObjectMalformed)
	c.Bytes("the magic", uint64(len(archiveMagic)))
	var longNames []byte
	for ; c.Remaining() > 0; c.Align(2) {
		m := member{name: strings.TrimRight(string(c.Bytes("a member's name", 16)), " ")}
		c.Bytes("a member's header", 32)
		size := decimal(c, "the size of a member", 10)
		c.Bytes("a member's header", 2)
		reference, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(m.name, "#1"), "/"), " ")
		number, notNumber := strconv.ParseUint(reference, 10, 64)
		isIndex := strings.HasPrefix(m.name, "/") && notNumber != nil
		if m.external = isThinArchive(data) && !isIndex; !m.external {
			m.data = c.Bytes("a member", size)
		}
		switch {
		case !c.OK():
			return members, c.Err()
		case m.name == "//":
			longNames = m.data
		case isIndex:
		case strings.HasPrefix(m.name, "/"):
			m.name = longName(longNames, number)
		case strings.HasPrefix(m.name, "#1/") && number <= uint64(len(m.data)):
			m.name, m.data = string(wire.CString(m.data[:number], 0)), m.data[number:]
		}
		if m.name = strings.TrimSuffix(m.name, "/"); !isIndex {
			members = append(members, m)
		}
	}
	return members, nil
}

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
	next, last := decimal(c, "the offset of a member", 20), decimal(c, "the offset of a member", 20)
	for unclaimed := len(data); next != 0 && c.OK(); {
		at := next
		c.Seek("a member", at)
		size := decimal(c, "the size of a member", 20)
		next = decimal(c, "the offset of a member", 20)
		c.Bytes("a member's header", 68)
		name := c.Bytes("a member's name", decimal(c, "the size of a name", 4))
		c.Align(2)
		c.Bytes("a member's header", 2)
		m := member{name: string(name), data: c.Bytes("a member", size)}
		if unclaimed -= c.Offset() - int(at); unclaimed < 0 {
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

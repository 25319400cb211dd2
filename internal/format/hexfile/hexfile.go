// Package hexfile reads memory that a debugger or a flash tool saved as text: Intel HEX or Motorola S-records.
//
// Both have one record on a line: a mark, and then bytes as pairs of hexadecimal digits, of which the last is a
// checksum. [Sniff] tells such a file from raw memory, and [Read] returns its bytes with their addresses.
package hexfile

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// Block is a stretch of memory without gaps. The caller of Read owns it.
type Block struct {
	Address uint64
	Data    []byte
}

func (b Block) end() uint64 { return b.Address + uint64(len(b.Data)) }

// recordStart matches the start of a line of either format.
var recordStart = regexp.MustCompile(`(?i)(^|[\r\n])\s*(:|S[0-9])[0-9A-F]{8}`)

// Sniff reports whether a file starts as text with a record in it. Raw memory may hold
// a record too, as that of a boot loader does, but has other bytes than text around it.
func Sniff(data []byte) bool {
	const enough = 4096
	head := fileio.Text(data[:min(len(data), enough)])
	return !strings.Contains(head, "\x00") && recordStart.MatchString(head)
}

// Read returns the memory in a file, in the order of its addresses. The blocks are never larger than the file.
// Blank lines and comments are passed over. Any other line must be a sound record, and no address may come twice.
// The record that ends a file may be absent, since each line is checked and memory that is missing stays a gap.
func Read(data []byte) ([]Block, error) {
	var r reader
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(fileio.Text(data))
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := r.readLine(line); err != nil {
			return nil, diag.Errorf(diag.MemoryUnusable, "line %d: %v", number, err).
				WithFix("save the memory again, as Intel HEX, S-records or raw bytes")
		}
	}
	return inOrder(r.blocks)
}

// reader is the state of one call of Read.
type reader struct {
	blocks []Block
	// base is added to the addresses of Intel HEX. If isSegment is set, they wrap around 64 KiB above it.
	base      uint64
	isSegment bool
	// dataRecords counts the S-records with data since the last one without.
	dataRecords uint64
}

func (r *reader) readLine(line string) error {
	const endOfFileInDOS = "\x1a"
	line = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line), endOfFileInDOS))
	switch {
	case line == "" || line[0] == '#' || line[0] == ';' || strings.HasPrefix(line, "//"):
		return nil
	case line[0] == ':':
		return r.readIntel(line[1:])
	case len(line) > 1 && (line[0] == 'S' || line[0] == 's'):
		return r.readMotorola(line[1], line[2:])
	}
	return fmt.Errorf("expected a record that starts with : or S, found %.20q", line)
}

// decodeRecord returns the bytes between a record's length and its checksum. The length leaves
// out a number of uncounted bytes, and all bytes together add up to wantedSum.
func decodeRecord(digits string, uncounted int, wantedSum byte) ([]byte, error) {
	record, err := hex.DecodeString(digits)
	if err != nil || len(record) < 2 {
		return nil, errors.New("the record is cut short, or has something other than pairs of hexadecimal digits")
	}
	if size := int(record[0]) + uncounted; len(record) != size {
		return nil, fmt.Errorf("the record should have %d bytes, but has %d", size, len(record))
	}
	last := len(record) - 1
	checksum := wantedSum
	for _, b := range record[:last] {
		checksum -= b
	}
	if record[last] != checksum {
		return nil, fmt.Errorf("the checksum is %02X, but the record's bytes give %02X", record[last], checksum)
	}
	return record[1:last], nil
}

func bigEndian(data []byte) (value uint64) {
	for _, b := range data {
		value = value<<8 | uint64(b)
	}
	return value
}

// add copies the data of a record.
func (r *reader) add(address uint64, data []byte) {
	if len(data) == 0 {
		return
	}
	if len(r.blocks) == 0 || r.blocks[len(r.blocks)-1].end() != address {
		r.blocks = append(r.blocks, Block{Address: address})
	}
	last := &r.blocks[len(r.blocks)-1]
	last.Data = append(last.Data, data...)
}

// inOrder sorts blocks, and joins those that touch. It takes over the slice.
func inOrder(blocks []Block) ([]Block, error) {
	if len(blocks) == 0 {
		return nil, diag.Errorf(diag.MemoryUnusable, "none of its records has data").WithFix("save the memory again")
	}
	slices.SortFunc(blocks, func(a, b Block) int { return cmp.Compare(a.Address, b.Address) })
	joined := blocks[:1]
	for _, block := range blocks[1:] {
		last := &joined[len(joined)-1]
		switch {
		case block.Address < last.end():
			return nil, diag.Errorf(diag.MemoryUnusable, "it has the address %#x twice", block.Address).
				WithFix("save each dump in a file of its own")
		case block.Address == last.end():
			last.Data = append(last.Data, block.Data...)
		default:
			joined = append(joined, block)
		}
	}
	return joined, nil
}

package hexfile

import "fmt"

// The types of Intel HEX records.
const (
	intelData         = 0
	intelEnd          = 1
	intelSegment      = 2 // bits 4 to 19 of the addresses that follow
	intelSegmentEntry = 3
	intelLinear       = 4 // bits 16 to 31 of the addresses that follow
	intelLinearEntry  = 5
)

// readIntel reads what follows the colon:
//
//	u8 size of data | u16 address | u8 type | data | u8 checksum
func (r *reader) readIntel(digits string) error {
	const allButData = 5
	record, err := decodeRecord(digits, allButData, 0)
	if err != nil {
		return err
	}
	offset, kind, data := bigEndian(record[:2]), record[2], record[3:]
	switch kind {
	case intelData:
		r.addIntel(offset, data)
	case intelEnd:
		// Another file may follow, as when the dumps of two regions are joined.
		r.base = 0
		r.isSegment = false
	case intelSegment, intelLinear:
		if len(data) != 2 {
			return fmt.Errorf("a record of type %02X should have an address of 2 bytes, but has %d", kind, len(data))
		}
		r.isSegment = kind == intelSegment
		r.base = bigEndian(data) << 16
		if r.isSegment {
			r.base = bigEndian(data) << 4
		}
	case intelSegmentEntry, intelLinearEntry:
		// Where a program starts says nothing of its memory.
	default:
		return fmt.Errorf("there is no record of type %02X in Intel HEX", kind)
	}
	return nil
}

func (r *reader) addIntel(offset uint64, data []byte) {
	const segmentSize = 1 << 16
	beforeWrap := uint64(len(data))
	if r.isSegment {
		beforeWrap = min(beforeWrap, segmentSize-offset)
	}
	r.add(r.base+offset, data[:beforeWrap])
	r.add(r.base, data[beforeWrap:])
}

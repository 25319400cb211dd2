package hexfile

import "fmt"

// addressSizes has the size of the address for each type of S-record.
var addressSizes = map[byte]int{
	'0': 2,                 // a title
	'1': 2, '2': 3, '3': 4, // data
	'5': 2, '6': 3, // the number of records with data, in place of an address
	'7': 4, '8': 3, '9': 2, // the end, with the address where the program starts
}

// readMotorola reads what follows the S and the digit of the type:
//
//	u8 size of the rest | address | data | u8 checksum
func (r *reader) readMotorola(kind byte, digits string) error {
	addressSize, isKnown := addressSizes[kind]
	if !isKnown {
		return fmt.Errorf("expected the type of an S-record after S, found %q", kind)
	}
	record, err := decodeRecord(digits, 1, 0xff)
	if err != nil {
		return err
	}
	if len(record) < addressSize {
		return fmt.Errorf("an S%c record should have an address of %d bytes, but has %d", kind, addressSize, len(record))
	}
	address := bigEndian(record[:addressSize])
	switch kind {
	case '1', '2', '3':
		r.add(address, record[addressSize:])
		r.dataRecords++
		return nil
	case '5', '6':
		if address != r.dataRecords {
			return fmt.Errorf("it says that %d records with data came before, but there are %d", address, r.dataRecords)
		}
	}
	r.dataRecords = 0
	return nil
}

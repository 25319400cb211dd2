package memprof

import (
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// The accesses to static data follow the record table:
//
//	u64 strings | u64 cold symbols | u64 size | both as a section of names, padded to a multiple of 8
//	u64 cold hashes | hashes | u64 records | records
//
//	record: u64 symbol or hash | u8 is a hash | u64 count | u64 places | {u64 file | u32 line}...
//
// A symbol or file is an index into the strings.
const (
	accessRecordSize = 25
	accessPlaceSize  = 12
)

// readAccesses reads them at the cursor, which keeps any error.
func readAccesses(c *wire.Cursor) (accesses heap.DataAccesses) {
	start := c.Offset()
	stringCount := c.U64()
	c.U64() // The cold symbols are all names after the strings.
	size := c.U64()
	names, err := symtab.ReadSection(c.Bytes("the names of static data", size))
	if err != nil || stringCount > uint64(len(names)) {
		c.Failf(start, "the %d names of static data are damaged", stringCount)
		return accesses
	}
	c.Bytes("padding", wire.AlignUp(size, 8)-size)
	accesses.AddCold(names[stringCount:], readWords(c, "hashes of cold data"))

	stringAt := func(index uint64) string {
		if index >= stringCount {
			c.Failf(c.Offset(), "static data refers to name %d of %d", index, stringCount)
			return ""
		}
		return names[index]
	}
	for range c.Fit("records of static data", c.U64(), accessRecordSize) {
		var sampled heap.Sampled
		id := c.U64()
		if isHash := c.U8() != 0; isHash {
			sampled.Hash = id
		} else {
			sampled.Symbol = stringAt(id)
		}
		sampled.Count = c.U64()
		for range c.Fit("places of static data", c.U64(), accessPlaceSize) {
			sampled.Places = append(sampled.Places, heap.Place{File: stringAt(c.U64()), Line: c.U32()})
		}
		accesses.AddSampled(sampled)
	}
	return accesses
}

func encodeAccesses(accesses *heap.DataAccesses) []byte {
	var strings []string
	indexes := map[string]uint64{}
	indexOf := func(text string) uint64 {
		if _, isKnown := indexes[text]; !isKnown {
			indexes[text] = uint64(len(strings))
			strings = append(strings, text)
		}
		return indexes[text]
	}
	records := appendWords(nil, uint64(len(accesses.Sampled)))
	for _, sampled := range accesses.Sampled {
		id := sampled.Hash
		if sampled.Symbol != "" {
			id = indexOf(sampled.Symbol)
		}
		records = appendWords(records, id)
		records = append(records, oneIf(sampled.Symbol == ""))
		records = appendWords(records, sampled.Count, uint64(len(sampled.Places)))
		for _, place := range sampled.Places {
			records = appendWords(records, indexOf(place.File))
			records = le.AppendUint32(records, place.Line)
		}
	}

	var names []byte
	if all := append(strings, accesses.ColdSymbols...); len(all) > 0 {
		names = symtab.AppendSection(nil, all)
	}
	data := appendWords(nil, uint64(len(strings)), uint64(len(accesses.ColdSymbols)), uint64(len(names)))
	data = append(data, names...)
	data = append(data, make([]byte, wire.AlignUp(len(names), 8)-len(names))...)
	data = appendWords(data, uint64(len(accesses.ColdHashes)))
	data = appendWords(data, accesses.ColdHashes...)
	return append(data, records...)
}

// Package memory takes counters from the memory of a program, without the help of a runtime.
package memory

import (
	"bytes"
	"sort"

	"github.com/profcov/profcov/internal/object"
)

// Image is some of the memory of a process or device. It borrows its bytes.
type Image struct {
	pieces []object.Section
	// placed is set if the addresses of the pieces are known.
	placed bool
	// Modules are the executable and the libraries of a core.
	Modules []Module
	// Signal ended the process of a core, or is 0.
	Signal int
	isCore bool
}

// Module is a binary in a process.
type Module struct {
	Path, BuildID string
	// shift is added to the addresses in the file.
	shift uint64
}

// Flat returns an image of one range, whose address may be unknown.
func Flat(data []byte, address uint64, placed bool) *Image {
	return &Image{pieces: []object.Section{{Data: data, Address: address}}, placed: placed}
}

// read returns nil unless the image has the whole range.
func (m *Image) read(address, size uint64) (data []byte) {
	first := sort.Search(len(m.pieces), func(i int) bool { return m.pieces[i].Address > address }) - 1
	for i := first; i >= 0 && i < len(m.pieces); i++ {
		offset, piece := address+uint64(len(data))-m.pieces[i].Address, m.pieces[i].Data
		if offset >= uint64(len(piece)) {
			break
		}
		if data = append(data, piece[offset:][:min(size-uint64(len(data)), uint64(len(piece))-offset)]...); uint64(len(data)) == size {
			return data
		}
	}
	return nil
}

// search returns the addresses of the first few copies of some bytes.
func (m *Image) search(wanted []byte) (addresses []uint64) {
	const plenty = 16
	for _, piece := range m.pieces {
		for at := 0; len(addresses) < plenty; at++ {
			found := bytes.Index(piece.Data[at:], wanted)
			if found < 0 {
				break
			}
			at += found
			addresses = append(addresses, piece.Address+uint64(at))
		}
	}
	return addresses
}

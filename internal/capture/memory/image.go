// Package memory takes counters from the memory of a program, without the help of a runtime.
//
// ReadCore, ReadDump or Flat makes an Image, and its Take makes a raw profile for each binary that ran there.
// FindProcess and its Take do the same for a process that is still running.
package memory

import (
	"bytes"
	"sort"

	"github.com/profcov/profcov/internal/object"
)

// Image is some of the memory of a process or device. It borrows its bytes, and does not change once it is made.
type Image struct {
	// Modules are the executable and the libraries of a core.
	Modules []Module
	// Signal ended the process of a core. It is 0 for a snapshot, such as gcore takes.
	Signal int

	// pieces are in the order of their addresses.
	pieces []object.Section
	// placed is set if those addresses are known.
	placed bool
	isCore bool
	// mappings are the files that the process of a core had mapped.
	mappings []Mapping
}

// Module is a binary in a process.
type Module struct {
	Path, BuildID string
	// shift is added to the addresses in the file.
	shift uint64
}

// Flat returns an image of one range. If placed is not set, its address is unknown and Take searches for it.
func Flat(data []byte, address uint64, placed bool) *Image {
	return &Image{pieces: []object.Section{{Data: data, Address: address}}, placed: placed}
}

// read copies a range, which may span adjacent pieces. It returns nil unless the image has all of it.
func (m *Image) read(address, size uint64) (data []byte) {
	first := sort.Search(len(m.pieces), func(i int) bool { return m.pieces[i].Address > address }) - 1
	if first < 0 {
		return nil
	}
	for _, piece := range m.pieces[first:] {
		offset := address + uint64(len(data)) - piece.Address
		if offset >= uint64(len(piece.Data)) {
			break
		}
		available := piece.Data[offset:]
		missing := size - uint64(len(data))
		if missing <= uint64(len(available)) {
			return append(data, available[:missing]...)
		}
		data = append(data, available...)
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

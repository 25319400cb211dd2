package sampleprof

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// DescriptorSection is where a binary with pseudo-probes lists its functions, inlined ones too.
const DescriptorSection = ".pseudo_probe_desc"

// Descriptor is a function with the checksum that its samples must have.
type Descriptor struct {
	NameHash, Checksum uint64
	Name               string
}

// ReadDescriptors decodes that section, and keeps none of its bytes. Each entry is
//
//	u64 name hash | u64 checksum | LEB128 length | name
func ReadDescriptors(section []byte, order wire.Order) ([]Descriptor, error) {
	c := wire.New(section, order, diag.ObjectMalformed)
	var all []Descriptor
	for c.Remaining() > 0 && c.OK() {
		d := Descriptor{NameHash: c.U64(), Checksum: c.U64()}
		d.Name = string(c.Bytes("a name", c.ULEB()))
		all = append(all, d)
	}
	if !c.OK() {
		return nil, c.Err()
	}
	return all, nil
}

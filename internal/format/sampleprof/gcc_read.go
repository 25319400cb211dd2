package sampleprof

import (
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/wire"
)

// GCC's encoding is made of little-endian words of 4 bytes, in tagged parts like those of its coverage data.
const (
	gccNamesTag     = 0xaa000000
	gccFunctionsTag = 0xac000000
	// gccCallTargets is the only kind of histogram that a line may have.
	gccCallTargets = 7
)

type gccReader struct {
	*decoder
}

func readGCC(data []byte, p *sample.Profile) error {
	r := gccReader{newDecoder(data)}
	r.Bytes("the header", uint64(len(gccMagic))+4)
	r.names = make([]sample.Name, r.startPart(gccNamesTag, "names", 4))
	for i := range r.names {
		padded := r.Bytes("a name", 4*uint64(r.U32()))
		r.names[i] = sample.Name(wire.CString(padded, 0))
	}
	hasSamples := map[sample.Name]bool{}
	for range r.startPart(gccFunctionsTag, "functions", 20) {
		head := r.U64()
		f := r.Open(r.nameAt(uint64(r.U32())), sample.Location{})
		r.readBody(f)
		// Each alias of a function repeats its body under the same name. Only their calls add up.
		if hasSamples[f.Name] {
			*f = sample.Function{Name: f.Name}
		}
		hasSamples[f.Name] = hasSamples[f.Name] || f.Total > 0
		f.Head = head
		r.CloseTo(0)
	}
	p.Functions = r.Functions()
	return r.failure()
}

// startPart returns the number of items in the part that must come next.
func (r gccReader) startPart(tag uint32, what string, itemSize int) int {
	if found := r.U32(); found != tag {
		r.reject("expected the tag %#x of the %s, found %#x", tag, what, found)
	}
	r.U32() // The length, which writers do not fill in.
	return r.Fit(what, uint64(r.U32()), itemSize)
}

func (r gccReader) location() sample.Location {
	word := r.U32()
	return sample.Location{Offset: word >> 16, Discriminator: word & 0xffff}
}

// readBody fills the current function. The file has no totals, so they are added up here.
func (r gccReader) readBody(f *sample.Function) {
	lines, inlined := uint64(r.U32()), uint64(r.U32())
	for range r.Fit("lines", lines, 16) {
		at, targets, count := r.location(), r.U32(), r.U64()
		r.calls = r.calls[:0]
		for range r.Fit("targets", uint64(targets), 20) {
			if kind := r.U32(); kind != gccCallTargets {
				r.reject("expected the targets of a call, found a histogram of kind %d", kind)
			}
			r.calls = append(r.calls, sample.Target{Name: r.nameAt(r.U64()), Count: r.U64()})
		}
		r.AddLine(at, count, r.calls)
		f.Add(&sample.Function{Total: count}, 1)
	}
	for n := r.Fit("inlined functions", inlined, 16); n > 0 && r.mayNest(r.Depth()); n-- {
		at := r.location()
		callee := r.Open(r.nameAt(uint64(r.U32())), at)
		r.readBody(callee)
		f.Add(&sample.Function{Total: callee.Total}, 1)
		r.CloseTo(r.Depth() - 1)
	}
}

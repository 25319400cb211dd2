package input

import (
	"bytes"

	"github.com/profcov/profcov/internal/format/sampleprof"
)

// sampleHeadSize is how much of a text may be needed to know it for a sample profile:
// one context of C++ names is often longer than the usual head.
const sampleHeadSize = 256 << 10

// settleSample returns the kind that a file has for the request. A search takes
// text for a sample profile only if it is certain, since a time of day reads like a function's header.
func (f *finder) settleSample(file *File, kind Kind, head []byte) Kind {
	if !kind.Is(SampleProfile | TextProfile | Unknown) {
		return kind
	}
	mayStartLater := file.Named || bytes.Count(head, []byte("\n")) < 2 && bytes.IndexByte(head, 0) < 0
	if f.request.Samples && len(head) == headSize && mayStartLater {
		// If it cannot be read now, reading it for its counts will say why.
		head, _ = file.Head(sampleHeadSize)
		if sampleprof.Sniff(head) {
			kind = SampleProfile
		}
	}
	isTaken := f.request.Samples && (file.Named || sampleprof.IsCertain(head))
	if kind == SampleProfile && !isTaken {
		return Unknown
	}
	return kind
}

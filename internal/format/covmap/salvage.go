package covmap

import "github.com/profcov/profcov/internal/cover"

// salvage returns a stand-in for the mapping that decode has just refused, so that the function stays in
// the totals. It has the regions of the function's own text that came before the fault, and they never run.
// It is nil if there are none, since nothing then says where the function is.
func (d *decoder) salvage() *cover.Shape {
	// No step computes this expression, so it is 0. Slot 0 would mean that a branch was folded away.
	const neverRuns cover.Slot = 1

	shape := &cover.Shape{FirstCounter: neverRuns + 1, Parts: make([]cover.Part, len(d.shape.Parts))}
	for _, r := range d.regions[:d.soundRegions] {
		if r.Part != 0 || r.Kind == cover.MCDCDecision {
			continue
		}
		kept := cover.Region{Span: r.Span, Kind: r.Kind, Count: neverRuns}
		switch {
		case r.Kind == cover.Expansion:
			kept.Kind = cover.Code
		case r.Kind.IsBranch():
			kept.Kind = cover.Branch
			kept.Count = min(r.Count, neverRuns)
			kept.False = min(r.False, neverRuns)
		}
		shape.Unpacked = append(shape.Unpacked, kept)
	}
	if len(shape.Unpacked) == 0 {
		return nil
	}
	end := uint32(len(shape.Unpacked))
	for i := range shape.Parts {
		shape.Parts[i] = cover.Part{First: end, End: end, Parent: cover.None, Site: cover.None, Next: cover.None}
	}
	shape.Parts[0].First = 0
	return shape
}

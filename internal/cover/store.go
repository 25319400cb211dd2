package cover

import (
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
)

// ShapeStore keeps many shapes in few allocations. It belongs to one goroutine. The zero value is ready.
type ShapeStore struct {
	// Packs keeps the regions of plain functions in a third of the room. It suits shapes that
	// are read mostly through a Viewer, since every other reader unpacks them anew.
	Packs bool

	shapes  bulk.Slab[Shape]
	parts   bulk.Slab[Part]
	steps   bulk.Slab[Step]
	regions bulk.Slab[Region]
	packed  bulk.Slab[packedRegion]
	// loneParts has the lists of one part, which packed shapes share.
	loneParts map[Part][]Part
	// recentSteps has the latest list of each hash. Functions of like control flow have the same steps.
	recentSteps [][]Step
}

// Keep copies a shape, which must not be packed. The copy shares only its decisions with it, and outlives the store.
func (s *ShapeStore) Keep(shape *Shape) *Shape {
	kept := &s.shapes.Make(1)[0]
	*kept = *shape
	kept.Steps = s.stepsLike(shape.Steps)
	if !s.Packs || !shape.canBePacked() {
		kept.Parts = s.parts.Clone(shape.Parts)
		kept.Unpacked = s.regions.Clone(shape.Unpacked)
		return kept
	}
	kept.Parts = s.listOf(shape.Parts[0])
	kept.Unpacked = nil
	kept.packed = s.packed.Make(len(shape.Unpacked))
	for i := range shape.Unpacked {
		kept.packed[i].set(&shape.Unpacked[i])
	}
	return kept
}

// stepsLike returns an equal list, which other shapes may share. That saves 2% of a large report's memory.
func (s *ShapeStore) stepsLike(steps []Step) []Step {
	const hashes = 4096
	if s.recentSteps == nil {
		s.recentSteps = make([][]Step, hashes)
	}
	var key uint64
	for _, step := range steps {
		key = hashtab.Mix(key, uint64(step.Left)<<32|uint64(step.Right))
	}
	recent := &s.recentSteps[key%hashes]
	if !slices.Equal(*recent, steps) {
		*recent = s.steps.Clone(steps)
	}
	return *recent
}

func (s *ShapeStore) listOf(part Part) []Part {
	list, isKnown := s.loneParts[part]
	if !isKnown {
		if s.loneParts == nil {
			s.loneParts = map[Part][]Part{}
		}
		list = []Part{part}
		s.loneParts[part] = list
	}
	return list
}

package covmap

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// linkParts builds the trees of macro expansions, and gives each expansion the count of the text that it leads to.
func linkParts(shape *cover.Shape) error {
	parts := shape.Parts
	if shape.Main = cover.None; len(parts) == 1 && !slices.ContainsFunc(shape.Regions, isExpansion) {
		shape.Main = 0
		return nil
	}
	for i := range shape.Regions {
		if r := &shape.Regions[i]; r.Kind == cover.Expansion {
			if parts[r.Target].Parent != cover.None {
				return fmt.Errorf("two macros expand to file %d", r.Target)
			}
			parts[r.Target].Parent = int32(i)
		}
	}
	order := make([]int32, 0, len(parts))
	for root := range parts {
		if parts[root].Parent == cover.None {
			if shape.Main == cover.None {
				shape.Main = int32(root)
			}
			order = appendTree(order, shape, int32(root))
		}
	}
	if len(order) != len(parts) {
		return errors.New("a macro expands to itself")
	}
	if len(parts) > cover.MaxMacroDepth && depthOf(shape, order) > cover.MaxMacroDepth {
		return fmt.Errorf("its macros nest past the limit of %d", cover.MaxMacroDepth)
	}
	for _, part := range slices.Backward(order) {
		if regions := shape.In(part); parts[part].Parent != cover.None && len(regions) > 0 {
			shape.Regions[parts[part].Parent].Count = regions[0].Count
		}
	}
	return nil
}

func depthOf(shape *cover.Shape, order []int32) int {
	depths := make([]int, len(order))
	for _, part := range order {
		if parent := shape.Parts[part].Parent; parent != cover.None {
			depths[part] = depths[shape.Regions[parent].Part] + 1
		}
	}
	return slices.Max(depths)
}

func isExpansion(r cover.Region) bool { return r.Kind == cover.Expansion }

func appendTree(order []int32, shape *cover.Shape, root int32) []int32 {
	parts := shape.Parts
	next := len(order)
	for order = append(order, root); next < len(order); next++ {
		outer := &parts[order[next]]
		for _, r := range shape.In(order[next]) {
			if r.Kind != cover.Expansion {
				continue
			}
			inner := &parts[r.Target]
			if inner.Chain, inner.Site = r.Span.Key(outer.Chain), outer.Site; inner.Site == cover.None {
				inner.Site = inner.Parent
			}
			parts[order[len(order)-1]].Next = int32(r.Target)
			order = append(order, int32(r.Target))
		}
	}
	return order
}

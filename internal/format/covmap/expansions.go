package covmap

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// linkParts builds the trees of macro expansions: it sets shape.Main, and the Parent, Site, Next and Chain of
// each part. It also gives each expansion the count of the text that it leads to.
func linkParts(shape *cover.Shape) error {
	if len(shape.Parts) == 1 && !slices.ContainsFunc(shape.Unpacked, isExpansion) {
		shape.Main = 0
		return nil
	}
	if err := setParents(shape); err != nil {
		return err
	}

	// order has each part after its parent. A part on a cycle is below no root, and so is missing.
	order := make([]int32, 0, len(shape.Parts))
	for root := range shape.Parts {
		if shape.Parts[root].Parent == cover.None {
			order = appendTree(order, shape, int32(root))
		}
	}
	if len(order) != len(shape.Parts) {
		return errors.New("a macro expands to itself")
	}
	if len(order) > cover.MaxMacroDepth && depthOf(shape, order) > cover.MaxMacroDepth {
		return fmt.Errorf("its macros nest past the limit of %d", cover.MaxMacroDepth)
	}
	shape.Main = order[0]

	// Inner macros go first, since a macro may start with another.
	for _, part := range slices.Backward(order) {
		parent := shape.Parts[part].Parent
		regions := shape.In(part)
		if parent != cover.None && len(regions) > 0 {
			shape.Unpacked[parent].Count = regions[0].Count
		}
	}
	return nil
}

func isExpansion(r cover.Region) bool { return r.Kind == cover.Expansion }

// setParents ties each part to the expansion region that leads to it.
func setParents(shape *cover.Shape) error {
	for i := range shape.Unpacked {
		r := &shape.Unpacked[i]
		if r.Kind != cover.Expansion {
			continue
		}
		if shape.Parts[r.Target].Parent != cover.None {
			return fmt.Errorf("two macros expand to file %d", r.Target)
		}
		shape.Parts[r.Target].Parent = int32(i)
	}
	return nil
}

// appendTree adds a root and the parts below it, breadth first, and sets their Site, Next and Chain.
func appendTree(order []int32, shape *cover.Shape, root int32) []int32 {
	parts := shape.Parts
	order = append(order, root)
	for next := len(order) - 1; next < len(order); next++ {
		outer := &parts[order[next]]
		for _, r := range shape.In(order[next]) {
			if r.Kind != cover.Expansion {
				continue
			}
			inner := &parts[r.Target]
			inner.Chain = r.Span.Key(outer.Chain)
			inner.Site = outer.Site
			if outer.Site == cover.None {
				inner.Site = inner.Parent
			}
			previous := order[len(order)-1]
			parts[previous].Next = int32(r.Target)
			order = append(order, int32(r.Target))
		}
	}
	return order
}

// depthOf returns how deep macros nest, given the parts with each after its parent.
func depthOf(shape *cover.Shape, order []int32) int {
	depths := make([]int, len(order))
	for _, part := range order {
		if parent := shape.Parts[part].Parent; parent != cover.None {
			depths[part] = depths[shape.Unpacked[parent].Part] + 1
		}
	}
	return slices.Max(depths)
}

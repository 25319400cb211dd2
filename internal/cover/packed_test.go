package cover

import (
	"slices"
	"testing"
)

func TestPackingLosesNothing(t *testing.T) {
	body := Region{Span: Span{Start: At(3, 9), End: At(70, 2)}, Count: 1}
	for name, c := range map[string]struct {
		second  Region
		canPack bool
	}{
		"a branch":         {Region{Span: Span{At(4, 7), At(4, 12)}, Kind: Branch, Count: 2, False: 255}, true},
		"whole lines":      {Region{Span: Span{At(5, 1), At(8, EndOfLine)}, Kind: Skipped}, true},
		"a distant column": {Region{Span: Span{At(5, 1), At(5, 65535)}}, false},
		"a distant line":   {Region{Span: Span{At(5, 1), At(65536, 1)}}, false},
		"a high slot":      {Region{Span: Span{At(5, 1), At(5, 2)}, Count: 256}, false},
	} {
		want := []Region{body, c.second}
		store := ShapeStore{Packs: true}
		shape := store.Keep(&Shape{Unpacked: slices.Clone(want), Parts: []Part{{End: 2}}})
		if isPacked := shape.packed != nil; isPacked != c.canPack {
			t.Errorf("%s: packed is %v", name, isPacked)
		}
		if !slices.Equal(shape.In(0), want) || shape.EntrySpan() != body.Span {
			t.Errorf("%s: got %+v", name, shape.Regions())
		}
	}
}

package snapshot

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/wire"
)

// Cut is what an exclusion rule would leave out of a text. It serves where the text itself is gone.
type Cut struct {
	// Rule is "markers", or a value of --ignore.
	Rule string
	// Lines lose all that starts on them, and BranchLines their branches and decisions. Both are in order.
	Lines, BranchLines []uint32
	// Items are what the rule takes from other lines, such as the failing side of an assertion.
	Items []Item
}

// Item stands for all of a file's functions, regions, sides of branches or decisions that have one place.
type Item struct {
	Kind ItemKind
	cover.Span
	InMacro bool
	// Side is 0 unless the kind is SideItem.
	Side cover.Side
}

// ItemKind says which of a file's lists an item is of.
type ItemKind uint8

// The kinds. Files hold their numbers.
const (
	FunctionItem ItemKind = iota
	RegionItem
	SideItem
	DecisionItem
	itemKinds
)

// form holds the kind and InMacro in one number.
func (i Item) form() int {
	if i.InMacro {
		return 2*int(i.Kind) + 1
	}
	return 2 * int(i.Kind)
}

func (i Item) compare(other Item) int {
	return cmp.Or(i.Span.Compare(other.Span), cmp.Compare(i.form(), other.form()), cmp.Compare(i.Side, other.Side))
}

// joinCuts sorts some cuts, and makes one of those of each rule. Its lists are new, in order and without repeats.
func joinCuts(cuts []Cut) (joined []Cut) {
	union := func(a, b []uint32) []uint32 { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	slices.SortFunc(cuts, func(a, b Cut) int { return cmp.Compare(a.Rule, b.Rule) })
	for _, cut := range cuts {
		if len(joined) == 0 || joined[len(joined)-1].Rule != cut.Rule {
			joined = append(joined, Cut{Rule: cut.Rule})
		}
		sum := &joined[len(joined)-1]
		sum.Lines = union(sum.Lines, cut.Lines)
		sum.BranchLines = union(sum.BranchLines, cut.BranchLines)
		sum.Items = append(sum.Items, cut.Items...)
		slices.SortFunc(sum.Items, Item.compare)
		sum.Items = slices.Compact(sum.Items)
	}
	return joined
}

func appendCut(dst []byte, cut Cut) []byte {
	dst = appendString(dst, cut.Rule)
	dst = appendLineNumbers(dst, cut.Lines)
	dst = appendLineNumbers(dst, cut.BranchLines)
	return appendItems(dst, cut.Items)
}

func readCut(c *wire.Cursor) Cut {
	return Cut{Rule: readString(c), Lines: readLineNumbers(c), BranchLines: readLineNumbers(c), Items: readItems(c)}
}

// appendItems writes lines as distances, which repeat and so compress well.
func appendItems(dst []byte, items []Item) []byte {
	var previous uint32
	return appendList(dst, items, func(dst []byte, item Item) []byte {
		line := item.Start.Line()
		dst = appendNumber(dst, line-previous)
		dst = appendNumber(dst, item.Start.Column())
		dst = appendNumber(dst, item.End.Line()-line)
		dst = appendNumber(dst, item.End.Column())
		dst = appendNumber(dst, item.form())
		previous = line
		return appendNumber(dst, item.Side)
	})
}

func readItems(c *wire.Cursor) []Item {
	const itemSize = 6
	var line uint32
	return readList(c, itemSize, func(c *wire.Cursor) (item Item) {
		line += readUint32(c)
		item.Start = cover.At(line, readUint32(c))
		item.End = cover.At(line+readUint32(c), readUint32(c))
		form := readBelow(c, "kind of item", 2*itemKinds)
		item.Kind = form / 2
		item.InMacro = form%2 == 1
		item.Side = cover.Side(readUint32(c))
		return item
	})
}

// appendLineNumbers writes each as its distance from the one before.
func appendLineNumbers(dst []byte, numbers []uint32) []byte {
	var previous uint32
	return appendList(dst, numbers, func(dst []byte, number uint32) []byte {
		distance := number - previous
		previous = number
		return appendNumber(dst, distance)
	})
}

func readLineNumbers(c *wire.Cursor) []uint32 {
	var number uint32
	return readList(c, 1, func(c *wire.Cursor) uint32 {
		number += readBelow(c, "distance between lines", cover.MaxLine+1-number)
		return number
	})
}

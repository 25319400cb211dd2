package snapshot

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/wire"
)

// Source is what a snapshot keeps of a source file in place of its text.
type Source struct {
	Path string
	// Texts has more than one if shards were built from different versions of the file.
	Texts []Text
}

// Text stands for one version of a source file. Nothing changes one once it is made.
type Text struct {
	Digest
	// Cuts is in the order of its rules. It has only those that take something.
	Cuts []Cut
}

// Digest tells a text from others, and its lines from each other. source.File.Digest says how it is made.
type Digest struct {
	Sum [16]byte
	// Lines has one for each line, from the first. It is 0 for a line without code.
	Lines []uint32
}

// Line returns the digest of a line, or 0 if there is no such line.
func (d *Digest) Line(number uint32) uint32 {
	if number == 0 || int(number) > len(d.Lines) {
		return 0
	}
	return d.Lines[number-1]
}

// Cut is what an exclusion rule would leave out of a text. It serves where the text itself is gone.
type Cut struct {
	// Rule is "markers", or a value of --ignore.
	Rule string
	// Lines lose all that starts on them, and BranchLines their branches and decisions. Both are in order.
	Lines, BranchLines []uint32
}

// AddText returns the texts of a file with one more, in the order of their sums. If they have it already, it
// gains the other's cuts: shards may have different parts of a file. The list that it is given is not changed.
func AddText(texts []Text, text Text) []Text {
	at, isKnown := slices.BinarySearchFunc(texts, text, func(a, b Text) int { return bytes.Compare(a.Sum[:], b.Sum[:]) })
	texts = slices.Clone(texts)
	if !isKnown {
		return slices.Insert(texts, at, text)
	}
	texts[at].Cuts = joinCuts(slices.Concat(texts[at].Cuts, text.Cuts))
	return texts
}

// joinCuts sorts some cuts, and makes one of those of each rule.
func joinCuts(cuts []Cut) (joined []Cut) {
	union := func(a, b []uint32) []uint32 { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	slices.SortFunc(cuts, func(a, b Cut) int { return cmp.Compare(a.Rule, b.Rule) })
	for _, cut := range cuts {
		last := len(joined) - 1
		if last < 0 || joined[last].Rule != cut.Rule {
			joined = append(joined, cut)
			continue
		}
		joined[last].Lines = union(joined[last].Lines, cut.Lines)
		joined[last].BranchLines = union(joined[last].BranchLines, cut.BranchLines)
	}
	return joined
}

func appendSource(dst []byte, source Source) []byte {
	return appendList(appendString(dst, source.Path), source.Texts, appendText)
}

// Sources decodes the digests of the source files.
func (r *Reader) Sources() (sources []Source, err error) {
	const sourceSize, textSize = 2, 18
	err = r.decode(sourcesSection, func(c *wire.Cursor) {
		sources = readList(c, sourceSize, func(c *wire.Cursor) Source {
			return Source{Path: readString(c), Texts: readList(c, textSize, readText)}
		})
	})
	return sources, err
}

func appendText(dst []byte, text Text) []byte {
	dst = append(dst, text.Sum[:]...)
	dst = appendList(dst, text.Lines, binary.LittleEndian.AppendUint32)
	return appendList(dst, joinCuts(slices.Clone(text.Cuts)), func(dst []byte, cut Cut) []byte {
		dst = appendString(dst, cut.Rule)
		return appendLineNumbers(appendLineNumbers(dst, cut.Lines), cut.BranchLines)
	})
}

func readText(c *wire.Cursor) (text Text) {
	const digestSize, cutSize = 4, 3
	copy(text.Sum[:], c.Bytes("digest", uint64(len(text.Sum))))
	text.Lines = readList(c, digestSize, (*wire.Cursor).U32)
	text.Cuts = readList(c, cutSize, func(c *wire.Cursor) Cut {
		return Cut{Rule: readString(c), Lines: readLineNumbers(c), BranchLines: readLineNumbers(c)}
	})
	return text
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

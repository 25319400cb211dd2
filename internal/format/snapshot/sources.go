package snapshot

import (
	"bytes"
	"encoding/binary"
	"slices"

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
	return appendList(dst, joinCuts(slices.Clone(text.Cuts)), appendCut)
}

func readText(c *wire.Cursor) (text Text) {
	const digestSize, cutSize = 4, 4
	copy(text.Sum[:], c.Bytes("digest", uint64(len(text.Sum))))
	text.Lines = readList(c, digestSize, (*wire.Cursor).U32)
	text.Cuts = readList(c, cutSize, readCut)
	return text
}

package source

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/fileio"
)

const byteOrderMark = "\xef\xbb\xbf"

// File is the text of a source file, in the bytes that a compiler's columns count.
// The zero value is empty. Read reuses a File's storage, so a slice of its text lasts
// until the next Read. It belongs to one goroutine, since it finds its tokens when they are first needed.
//
// Lines are numbered from 1. Start, Line and Offset need a line that the file has.
type File struct {
	// Text has no byte-order mark.
	Text     []byte
	Language Language
	path     string
	// starts has the offset of each line, and then that of the end.
	starts []int32
	// hidden is the size of a byte-order mark that the columns of the first line include.
	hidden int
	buffer []byte

	tokens  []Token
	isLexed bool
}

// Read replaces the text with that of a file, reusing its storage.
func (s *File) Read(path string) error {
	var err error
	s.buffer, err = fileio.ReadRegular(path, s.buffer)
	if err != nil {
		return err
	}
	s.Set(path, s.buffer)
	return nil
}

// Set replaces the text with what a file once held. It keeps the contents, and does not change them.
func (s *File) Set(path string, contents []byte) {
	var hasMark bool
	s.Text, hasMark = bytes.CutPrefix(contents, []byte(byteOrderMark))
	s.Language = LanguageOf(path)
	s.path = path
	s.isLexed = false
	s.hidden = 0
	// rustc removes the mark before it counts columns, and clang does not.
	if hasMark && s.Language != Rust {
		s.hidden = len(byteOrderMark)
	}
	s.findLines()
}

// Earlier has, by path, what some files held when the coverage was made. It may be nil.
type Earlier map[string][]byte

// Read gives a file its earlier text or, if there is none, today's.
func (e Earlier) Read(file *File, path string) error {
	if contents, isKnown := e[path]; isKnown {
		file.Set(path, contents)
		return nil
	}
	return file.Read(path)
}

// findLines looks at eight bytes at a time. Lines of code are too short for a call of bytes.IndexByte to pay.
func (s *File) findLines() {
	const usualLineSize = 32
	starts := slices.Grow(s.starts[:0], len(s.Text)/usualLineSize)
	starts = append(starts, 0)
	at := 0
	for ; at+8 <= len(s.Text); at += 8 {
		for marks := newlinesIn(s.Text[at : at+8]); marks != 0; marks &= marks - 1 {
			starts = append(starts, int32(at+bits.TrailingZeros64(marks)/8+1))
		}
	}
	for ; at < len(s.Text); at++ {
		if s.Text[at] == '\n' {
			starts = append(starts, int32(at+1))
		}
	}
	if int(starts[len(starts)-1]) < len(s.Text) {
		starts = append(starts, int32(len(s.Text)))
	}
	s.starts = starts
}

// newlinesIn returns a word that has the top bit set of each of eight bytes that is LF, and no other bit.
func newlinesIn(text []byte) uint64 {
	const eachByte = 0x0101010101010101
	const lowBits = 0x7f * eachByte
	zeroed := binary.LittleEndian.Uint64(text) ^ '\n'*eachByte
	// Adding to its low bits sets the top bit of every byte that has one of them.
	return ^((zeroed&lowBits + lowBits) | zeroed | lowBits)
}

// Len is the number of lines.
func (s *File) Len() int { return max(0, len(s.starts)-1) }

// Start returns the offset of a line in Text.
func (s *File) Start(line uint32) int { return int(s.starts[line-1]) }

// Line returns the text of a line, without its LF or CRLF.
func (s *File) Line(line uint32) []byte {
	text := s.Text[s.starts[line-1]:s.starts[line]]
	if len(text) > 0 && text[len(text)-1] == '\n' {
		text = text[:len(text)-1]
	}
	if len(text) > 0 && text[len(text)-1] == '\r' {
		text = text[:len(text)-1]
	}
	return text
}

// Offset returns where in a line a position is, or the nearer end if it is on another line.
func (s *File) Offset(line uint32, p cover.Position) int {
	length := len(s.Line(line))
	column := int64(p.Column()) - 1
	switch {
	case p.Line() < line:
		return 0
	case p.Line() > line:
		return length
	case line == 1:
		column -= int64(s.hidden)
	}
	return int(max(0, min(column, int64(length))))
}

// Excerpt returns the start of a span's text, on one line, with "…" if there is more.
// It returns "" for a span that starts outside the file.
func (s *File) Excerpt(span cover.Span) string {
	const mostRunes = 60
	line := span.Start.Line()
	if line == 0 || int(line) > s.Len() {
		return ""
	}
	from := s.Offset(line, span.Start)
	to := max(from, s.Offset(line, span.End))
	// These bytes hold more than mostRunes, so the rest of a huge line need not be decoded.
	to = min(to, from+mostRunes*(utf8.UTFMax+1))
	text := s.Line(line)[from:to]
	if utf8.RuneCount(text) <= mostRunes && span.End.Line() <= line {
		return string(text)
	}
	runes := bytes.Runes(text)
	return string(runes[:min(len(runes), mostRunes)]) + "…"
}

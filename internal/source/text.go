package source

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/fileio"
)

const byteOrderMark = "\xef\xbb\xbf"

// File is the text of a source file, in the bytes that columns count. The zero value is empty.
type File struct {
	// Text has no byte-order mark.
	Text []byte
	// starts has the offset of each line, and then that of the end.
	starts []int32
	// hidden is the size of a byte-order mark that the columns of the first line include.
	hidden int
	buffer []byte
}

// Read replaces the text with that of a file, reusing its storage.
func (s *File) Read(path string) (err error) {
	if s.buffer, err = fileio.ReadRegular(path, s.buffer); err != nil {
		return err
	}
	var marked bool
	s.Text, marked = bytes.CutPrefix(s.buffer, []byte(byteOrderMark))
	// rustc removes the mark before it counts columns, and clang does not.
	if s.hidden = 0; marked && !strings.HasSuffix(path, ".rs") {
		s.hidden = len(byteOrderMark)
	}
	starts, end := append(bulk.Grow(s.starts[:0], len(s.Text)/32), 0), int32(0)
	for line := range bytes.Lines(s.Text) {
		end += int32(len(line))
		starts = append(starts, end)
	}
	s.starts = starts
	return nil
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

// Misfit returns a line that shows that this is not the text that was compiled, or 0.
func (s *File) Misfit(file *cover.File) (last uint32) {
	if n := len(file.Lines); n > 0 && int(file.Lines[n-1].Number) > s.Len() {
		return file.Lines[n-1].Number
	}
	for i := range file.Regions {
		for _, p := range [...]cover.Position{file.Regions[i].Start, file.Regions[i].End} {
			// An empty region is widened by a column, which can take it past the end of its line.
			if line := p.Line(); line > 0 && int(line) <= s.Len() && int64(p.Column()) > int64(s.starts[line]-s.starts[line-1]) && int64(p.Column()) > int64(len(s.Line(line))+s.hidden)+2 {
				last = max(last, line)
			}
		}
	}
	return last
}

// Offset returns where in a line a position is, or the nearer end if it is on another line.
func (s *File) Offset(line uint32, p cover.Position) int {
	length, column := len(s.Line(line)), int64(p.Column())-1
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

// Excerpt returns the start of a span's text, on one line.
func (s *File) Excerpt(span cover.Span) string {
	const longest = 60
	line := span.Start.Line()
	if line == 0 || int(line) > s.Len() {
		return ""
	}
	from := s.Offset(line, span.Start)
	text := s.Line(line)[from:max(from, s.Offset(line, span.End))]
	if text = text[:min(len(text), 5*longest)]; utf8.RuneCount(text) > longest || span.End.Line() > line {
		runes := bytes.Runes(text)
		return string(runes[:min(len(runes), longest)]) + "…"
	}
	return string(text)
}

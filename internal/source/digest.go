package source

import (
	"bytes"
	"crypto/sha256"
	"hash/crc32"

	"github.com/profcov/profcov/internal/format/snapshot"
)

// Digest returns what a snapshot keeps of the text. Snapshots are stored, so how it is made must not change.
//
// A line's digest is that of its tokens. So its comments and its indentation do not show, but the spaces in a string do.
func (s *File) Digest() snapshot.Digest {
	digest := snapshot.Digest{Sum: s.Sum(), Lines: make([]uint32, s.Len())}
	if s.Language == Unlexed {
		for i := range digest.Lines {
			digest.Lines[i] = crc32.ChecksumIEEE(bytes.TrimSpace(s.Line(uint32(i + 1))))
		}
		return digest
	}
	var code []byte
	line := 0
	endLine := func() {
		digest.Lines[line] = crc32.ChecksumIEEE(code)
		code = code[:0]
	}
	var previous Token
	for _, token := range s.Tokens() {
		if token.Kind == Comment {
			continue
		}
		// A token that spans lines, such as a raw string, gives each its part.
		for start := token.Start; start < token.End; start = s.starts[line+1] {
			for ; s.starts[line+1] <= start; line++ {
				endLine()
			}
			if len(code) > 0 && areApart(previous, token) {
				code = append(code, ' ')
			}
			part := s.Text[start:min(token.End, s.starts[line+1])]
			code = append(code, bytes.TrimRight(part, "\r\n")...)
			if bytes.HasSuffix(part, []byte("\n")) {
				code = append(code, '\n')
			}
		}
		previous = token
	}
	if len(code) > 0 {
		endLine()
	}
	return digest
}

// areApart reports a space that matters, as in "a b", "- -" and "#define F (x)". That in "a + b" does not.
func areApart(previous, token Token) bool {
	areAlike := (previous.Kind == Punctuation) == (token.Kind == Punctuation)
	return previous.End < token.Start && (areAlike || token.InDirective)
}

// Sum is a digest of the whole text. A byte-order mark and the ends of lines do not show, since checkouts differ in those.
func (s *File) Sum() (sum [16]byte) {
	text := s.Text
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	whole := sha256.Sum256(text)
	copy(sum[:], whole[:])
	return sum
}

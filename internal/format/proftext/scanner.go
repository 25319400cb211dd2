package proftext

import (
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// The bases of numbers. anyBase takes prefixes such as 0x.
const (
	anyBase = 0
	decimal = 10
)

// scanner steps through the lines that mean something. It keeps its first error and is at the end
// of the text after it, so callers check once, when they are done.
type scanner struct {
	line       string // the current line, which is not taken yet; empty at the end
	rest       string // the text after it
	lineNumber int
	err        *diag.Diagnostic
}

func newScanner(data []byte) *scanner {
	s := &scanner{rest: fileio.Text(data)}
	s.advance()
	return s
}

func (s *scanner) atEnd() bool { return s.line == "" }

// advance moves to the next line that is neither blank nor a comment.
func (s *scanner) advance() {
	for s.rest != "" {
		s.line, s.rest, _ = strings.Cut(s.rest, "\n")
		s.line = strings.TrimRight(s.line, "\r \t")
		s.lineNumber++
		if s.line != "" && s.line[0] != '#' {
			return
		}
	}
	s.line = ""
}

// failExpecting records that the current line is not what it should be, and ends the text.
func (s *scanner) failExpecting(what string) {
	switch {
	case s.err != nil:
		// The first error stays.
	case s.atEnd():
		s.err = diag.Errorf(diag.ProfileTruncated, "truncated after line %d: expected %s", s.lineNumber, what)
	default:
		s.err = diag.Errorf(diag.ProfileMalformed, "line %d: expected %s, found %.60q", s.lineNumber, what, s.line)
	}
	s.line, s.rest = "", ""
}

// take returns the current line and moves past it.
func (s *scanner) take(what string) string {
	line := s.line
	if s.atEnd() {
		s.failExpecting(what)
	}
	s.advance()
	return line
}

// takeNumber is take for a line that must be a number.
func (s *scanner) takeNumber(what string, base int) uint64 {
	n := s.parseNumber(what, s.line, base)
	s.advance()
	return n
}

// parseNumber reads text, a part of the current line, and stays on that line.
func (s *scanner) parseNumber(what, text string, base int) uint64 {
	n, err := strconv.ParseUint(strings.TrimSpace(text), base, 64)
	if err != nil {
		s.failExpecting(what)
	}
	return n
}

// repeat calls read n times, or until an error. So a huge n in a short file costs nothing.
func (s *scanner) repeat(n uint64, read func()) {
	for ; n > 0 && s.err == nil; n-- {
		read()
	}
}

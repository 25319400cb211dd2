package proftext

import (
	"bytes"
	"strings"
)

// Sniff reports whether a file starts like a text profile: with a flag, with a name and a number,
// or with nothing but comments. The format has no magic number, so other text can pass.
func Sniff(head []byte) bool {
	s := newScanner(head)
	_, isFlag := flagKind(s.line)
	onlyComments := s.atEnd() && s.lineNumber > 0
	if isFlag || onlyComments {
		return true
	}
	s.take("a name")
	s.takeNumber("a hash", anyBase)
	return s.err == nil
}

// IsCertain is the stricter test for files that nobody named: they must have a flag or a comment that LLVM writes.
func IsCertain(head []byte) bool {
	const hashComment = "# Func Hash:"
	// This runs for every file of a search, so most are turned away before they are decoded as text.
	mayHaveFlag := bytes.HasPrefix(head, []byte(":")) || bytes.Contains(head, []byte("\n:"))
	if !mayHaveFlag && !bytes.Contains(head, []byte("\n"+hashComment)) {
		return false
	}
	s := newScanner(head)
	_, isFlag := flagKind(s.line)
	return isFlag || strings.HasPrefix(s.rest, hashComment)
}

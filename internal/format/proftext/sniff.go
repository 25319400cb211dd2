package proftext

import (
	"bytes"
	"encoding/binary"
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

// IsSample recognises the profiles of sampling profilers, which this package does not read:
// LLVM's binary form, GCC's, or text that starts with name:total:head.
func IsSample(head []byte) bool {
	const (
		llvmMagic = 0x5350524f463432 // "SPROF42", which a byte for the variant follows
		gccMagic  = "adcg*704"
	)
	first, _ := binary.Uvarint(head)
	if first>>8 == llvmMagic || bytes.HasPrefix(head, []byte(gccMagic)) {
		return true
	}
	s := newScanner(head)
	fields := strings.Split(s.take("a name"), ":")
	last := len(fields) - 1
	endsInTwoNumbers := last >= 2 && isDecimal(fields[last]) && isDecimal(fields[last-1])
	// An instrumented function can have such a name too, but then its hash comes next.
	return endsInTwoNumbers && !isDecimal(s.line)
}

func isDecimal(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

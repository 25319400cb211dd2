package sampleprof

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
)

// Identify returns the encoding that the start of a file suggests. Text has no magic number, so other text can pass.
func Identify(head []byte) Encoding {
	encoding, _ := identify(head)
	return encoding
}

// Sniff reports whether a file starts like a sample profile, and not like the text form of an instrumented one:
// a function there can have a name like a header, but then its hash comes next.
func Sniff(head []byte) bool {
	encoding, next := identify(head)
	return encoding != Unknown && (next == "" || strings.Trim(next, "0123456789") != "")
}

// IsCertain is the stricter test for files that nobody named: text must have a sound line below its first header.
func IsCertain(head []byte) bool {
	encoding, next := identify(head)
	if encoding != Text {
		return encoding != Unknown
	}
	content, indent := contentOf(next)
	var r textReader
	r.readHeader("name:0:0")
	return indent == 1 && r.readLine(content, indent) == ""
}

// identify also returns, for text, the first line with content that is not a header.
func identify(head []byte) (encoding Encoding, next string) {
	magic, _ := binary.Uvarint(head)
	switch {
	case magic == binaryMagic:
		return Binary, ""
	case magic == extensibleMagic:
		return Extensible, ""
	case bytes.HasPrefix(head, []byte(gccMagic)):
		return GCC, ""
	}
	const enough = 1 << 20
	head = head[:min(len(head), enough)]
	// This runs for every file of a search, so most are turned away before they are decoded as text.
	if bytes.Count(head, []byte(":")) < 2 {
		return Unknown, ""
	}
	for line := range strings.Lines(fileio.Text(head)) {
		content, indent := contentOf(line)
		if content == "" {
			continue
		}
		if _, _, _, isHeader := parseHeader(content); !isHeader || indent > 0 {
			return encoding, line[:indent+len(content)]
		}
		encoding = Text
	}
	return encoding, ""
}

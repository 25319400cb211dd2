// Package markers finds the comments that take lines out of coverage.
package markers

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Set is what the markers of one file say.
type Set struct {
	Lines, Branches cover.LineSet
	// Unpaired describes each START without a STOP, and each STOP without a START. They exclude nothing.
	Unpaired []string
}

type marker struct {
	line uint32
	text string
}

const infix = "_EXCL_"

// Find reads LCOV_EXCL_LINE, _START and _STOP, their _BR_ forms, and the same with GCOVR or GRCOV.
// As in lcov, the line of a START is excluded and that of a STOP is not.
func Find(text []byte) (s Set) {
	var open [2][]marker
	line, counted := uint32(1), 0
	for at := 0; ; {
		// The X is rare in source text, so the search starts from it.
		found := bytes.Index(text[at:], []byte(infix[2:]))
		if found < 0 {
			break
		}
		at += found + len(infix[2:])
		name, kind, branchesOnly := parse(text, at)
		if name == "" {
			continue
		}
		line, counted = line+uint32(bytes.Count(text[counted:at], []byte("\n"))), at
		set, starts := &s.Lines, &open[0]
		if branchesOnly {
			set, starts = &s.Branches, &open[1]
		}
		switch last := len(*starts) - 1; {
		case kind == "LINE":
			set.Add(line, line+1)
		case kind == "START":
			*starts = append(*starts, marker{line, name})
		case last < 0:
			s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s has no START", line, name))
		default:
			set.Add((*starts)[last].line, max(line, (*starts)[last].line+1))
			*starts = (*starts)[:last]
		}
	}
	for _, start := range slices.Concat(open[:]...) {
		s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s is never closed", start.line, start.text))
	}
	return s
}

// parse looks around an infix that ends at an offset. The name is empty if it is no marker.
func parse(text []byte, at int) (name, kind string, branchesOnly bool) {
	for _, tool := range []string{"LCOV", "GCOVR", "GRCOV"} {
		if !bytes.HasSuffix(text[:at], []byte(tool+infix)) {
			continue
		}
		rest, branchesOnly := bytes.CutPrefix(text[at:], []byte("BR_"))
		for _, kind := range []string{"LINE", "START", "STOP"} {
			if after, has := bytes.CutPrefix(rest, []byte(kind)); has {
				return string(text[at-len(tool+infix) : len(text)-len(after)]), kind, branchesOnly
			}
		}
	}
	return "", "", false
}

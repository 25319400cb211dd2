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
	// Lines are left out altogether. Of those in Branches, only the branches are.
	Lines, Branches cover.LineSet
	// Unpaired describes each START without a STOP, and each STOP without a START. They exclude nothing.
	Unpaired []string
}

// marker is one comment, such as LCOV_EXCL_BR_START.
type marker struct {
	line         uint32
	name         string // the whole of it
	kind         string // LINE, START or STOP
	branchesOnly bool
}

const infix = "_EXCL_"

// Find reads LCOV_EXCL_LINE, _START and _STOP, their _BR_ forms, and the same with GCOVR or GRCOV.
// As in lcov, the line of a START is excluded and that of a STOP is not.
func Find(text []byte) (s Set) {
	var lineStarts, branchStarts []marker // those that wait for a STOP
	for _, m := range scan(text) {
		set, starts := &s.Lines, &lineStarts
		if m.branchesOnly {
			set, starts = &s.Branches, &branchStarts
		}
		switch {
		case m.kind == "LINE":
			set.Add(m.line, m.line+1)
		case m.kind == "START":
			*starts = append(*starts, m)
		case len(*starts) == 0:
			s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s has no START", m.line, m.name))
		default:
			last := len(*starts) - 1
			first := (*starts)[last].line
			set.Add(first, max(m.line, first+1))
			*starts = (*starts)[:last]
		}
	}
	for _, start := range slices.Concat(lineStarts, branchStarts) {
		s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s is never closed", start.line, start.name))
	}
	return s
}

// scan lists the markers of a text in order.
func scan(text []byte) (all []marker) {
	// The X is rare in source text, so the search starts from it.
	needle := []byte(infix[2:])
	line := uint32(1)
	counted := 0 // the offset that line was counted up to
	for at := 0; ; {
		found := bytes.Index(text[at:], needle)
		if found < 0 {
			return all
		}
		at += found + len(needle)
		if m, isMarker := parse(text, at); isMarker {
			line += uint32(bytes.Count(text[counted:at], []byte("\n")))
			counted = at
			m.line = line
			all = append(all, m)
		}
	}
}

// parse reads the marker around an infix that ends at an offset, if there is one. It leaves the line unset.
func parse(text []byte, at int) (m marker, isMarker bool) {
	for _, tool := range []string{"LCOV", "GCOVR", "GRCOV"} {
		if !bytes.HasSuffix(text[:at], []byte(tool+infix)) {
			continue
		}
		rest, branchesOnly := bytes.CutPrefix(text[at:], []byte("BR_"))
		for _, kind := range []string{"LINE", "START", "STOP"} {
			if after, has := bytes.CutPrefix(rest, []byte(kind)); has {
				name := text[at-len(tool+infix) : len(text)-len(after)]
				return marker{name: string(name), kind: kind, branchesOnly: branchesOnly}, true
			}
		}
	}
	return marker{}, false
}

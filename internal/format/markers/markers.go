// Package markers finds the comments that take lines out of coverage.
package markers

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Set is what the markers of one file say.
type Set struct {
	// Lines are left out altogether. Those in Unreachable are among them, and are said never to run.
	Lines, Unreachable cover.LineSet
	// Branches lose only their branches, and ExceptionBranches only those for exceptions.
	Branches, ExceptionBranches cover.LineSet
	// Functions are the lines that leave out the whole function around them.
	Functions []uint32
	// Unpaired describes each START without a STOP, and each STOP without a START. They exclude nothing.
	Unpaired []string
}

// marker is one comment. In LCOV_EXCL_BR_START, the subject is EXCL_BR and the kind is START.
type marker struct {
	line                uint32
	name, subject, kind string
}

var pattern = regexp.MustCompile(
	`(?:LCOV|GCOVR|GRCOV)_(EXCL_EXCEPTION_BR|EXCL_BR|EXCL|UNREACHABLE)_(LINE|START|STOP|FUNCTION)`)

// Find reads the markers of lcov, gcovr and grcov. As in lcov, the line of a START is excluded and that of a STOP is not.
func Find(text []byte) (s Set) {
	// starts has, by subject, the markers that wait for a STOP.
	starts := map[string][]marker{}
	for _, m := range scan(text) {
		open := starts[m.subject]
		switch {
		case m.kind == "FUNCTION" && m.subject == "EXCL":
			s.Functions = append(s.Functions, m.line)
		case m.kind == "LINE":
			s.add(m.subject, m.line, m.line+1)
		case m.kind == "START":
			starts[m.subject] = append(open, m)
		case m.kind == "STOP" && len(open) == 0:
			s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s has no START", m.line, m.name))
		case m.kind == "STOP":
			first := open[len(open)-1].line
			s.add(m.subject, first, max(m.line, first+1))
			starts[m.subject] = open[:len(open)-1]
		}
	}
	for _, open := range starts {
		for _, start := range open {
			s.Unpaired = append(s.Unpaired, fmt.Sprintf("line %d: %s is never closed", start.line, start.name))
		}
	}
	slices.Sort(s.Unpaired)
	return s
}

// add includes the lines from first up to, and not including, end.
func (s *Set) add(subject string, first, end uint32) {
	switch subject {
	case "EXCL_BR":
		s.Branches.Add(first, end)
	case "EXCL_EXCEPTION_BR":
		s.ExceptionBranches.Add(first, end)
	case "UNREACHABLE":
		s.Unreachable.Add(first, end)
		s.Lines.Add(first, end)
	default:
		s.Lines.Add(first, end)
	}
}

// scan lists the markers of a text in order.
func scan(text []byte) []marker {
	// Most files have no marker. The search is fastest from a letter that is rare in source text.
	if !bytes.Contains(text, []byte("XCL_")) && !bytes.Contains(text, []byte("V_UNREACHABLE_")) {
		return nil
	}
	var all []marker
	number := uint32(0)
	for line := range bytes.Lines(text) {
		number++
		if !bytes.Contains(line, []byte("COV")) {
			continue
		}
		for _, match := range pattern.FindAllStringSubmatch(string(line), -1) {
			all = append(all, marker{line: number, name: match[0], subject: match[1], kind: match[2]})
		}
	}
	return all
}

package services

import (
	"bytes"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// Codecov writes Codecov's custom JSON, in which a line has either a count or a fraction of its branches.
type Codecov struct {
	Out     io.Writer
	started bool
}

// AppendFile renders a file's member.
func (*Codecov) AppendFile(dst []byte, file *render.File) []byte {
	dst = append(jsonout.Append(dst, file.Relative), ":{"...)
	for line, branches := range render.CodeLines(file.File) {
		// A fraction also says whether the line ran, so it serves only where the two agree.
		if branches.Total > 0 && (branches.Covered > 0) == (line.Count > 0) {
			dst = fmt.Appendf(dst, `"%d":"%s",`, line.Number, render.Fraction(branches))
		} else {
			dst = fmt.Appendf(dst, `"%d":%d,`, line.Number, line.Count)
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}

// WriteFile writes a file's member.
func (c *Codecov) WriteFile(member []byte) error {
	before := ","
	if !c.started {
		before = `{"coverage":{`
		c.started = true
	}
	_, err := fmt.Fprintf(c.Out, "%s\n%s", before, member)
	return err
}

// Finish ends the document. A report always has a file.
func (c *Codecov) Finish(*render.Summary) error {
	_, err := io.WriteString(c.Out, "\n}}\n")
	return err
}

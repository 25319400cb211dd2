package services

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/render"
)

// Sonar writes SonarQube's generic test coverage format.
type Sonar struct {
	Out     io.Writer
	started bool
}

// AppendFile renders a file element.
func (*Sonar) AppendFile(dst []byte, file *render.File) []byte {
	dst = fmt.Appendf(dst, "  <file path=\"%s\">\n", escaped(file.Relative))
	for line, branches := range render.CodeLines(file.File) {
		dst = fmt.Appendf(dst, `    <lineToCover lineNumber="%d" covered="%t"`, line.Number, line.Count > 0)
		if branches.Total > 0 {
			dst = fmt.Appendf(dst, ` branchesToCover="%d" coveredBranches="%d"`, branches.Total, branches.Covered)
		}
		dst = append(dst, "/>\n"...)
	}
	return append(dst, "  </file>\n"...)
}

// WriteFile writes a file element.
func (s *Sonar) WriteFile(element []byte) error {
	before := ""
	if !s.started {
		before = xml.Header + "<coverage version=\"1\">\n"
		s.started = true
	}
	_, err := fmt.Fprintf(s.Out, "%s%s", before, element)
	return err
}

// Finish ends the document. A report always has a file.
func (s *Sonar) Finish(summary *render.Summary) error {
	_, err := io.WriteString(s.Out, "</coverage>\n"+exclusionNotes(summary))
	return err
}

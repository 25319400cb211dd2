package gaps

import (
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// WriteText writes a line for each gap, in the form that editors know from compilers.
func WriteText(out io.Writer, gaps []Gap) error {
	for _, g := range gaps {
		line := fmt.Sprintf("%s:%d:%d: %s", g.Path, g.Line, g.Column, g.Message)
		if _, err := fmt.Fprintln(out, diag.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// document is the whole of the JSON.
type document struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Total counts the gaps before --limit.
	Total       int                  `json:"total"`
	Gaps        []Gap                `json:"gaps"`
	Diagnostics []jsonout.Diagnostic `json:"diagnostics"`
}

// WriteJSON writes one document, with some gaps out of a total.
func WriteJSON(out io.Writer, gaps []Gap, total int, problems diag.List) error {
	encoded := jsonout.Append(nil, document{
		Format:      "profcov-gaps",
		Version:     1,
		Total:       total,
		Gaps:        append([]Gap{}, gaps...),
		Diagnostics: jsonout.Diagnostics(problems),
	})
	_, err := fmt.Fprintf(out, "%s\n", encoded)
	return err
}

// Package jsonout writes profcov's own JSON, which docs/json.md describes. Fields may be added,
// but never changed. schema.go has a type for each object of the document.
package jsonout

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Version changes only if a field must change its meaning.
const Version = 1

// Renderer is a render.Renderer that streams the document, one file to a line.
type Renderer struct {
	Out     io.Writer
	Names   *symtab.Table
	started bool
}

// AppendFile renders a file's object.
func (r *Renderer) AppendFile(dst []byte, f *render.File) []byte { return Append(dst, r.fileOf(f)) }

// Append encodes a value that is known to be encodable, leaving the angle brackets of C++ names readable.
func Append(dst []byte, value any) []byte {
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// WriteFile writes a file's object.
func (r *Renderer) WriteFile(object []byte) error {
	before := ","
	if !r.started {
		before = fmt.Sprintf(`{"format":"profcov-report","version":%d,"files":[`, Version)
		r.started = true
	}
	_, err := fmt.Fprintf(r.Out, "%s\n%s", before, object)
	return err
}

// Finish ends the document. A report always has a file.
func (r *Renderer) Finish(s *render.Summary) error {
	var optional string
	if len(s.Components) > 0 {
		optional = `"components":` + string(Append(nil, each(s.Components, componentOf))) + ","
	}
	if s.Baseline != nil {
		optional += `"baseline":` + string(Append(nil, baselineOf(s))) + ","
	}
	_, err := fmt.Fprintf(r.Out, "\n],%s\"totals\":%s,\"thresholds\":%s,\"used\":%s,\"diagnostics\":%s}\n",
		optional,
		Append(nil, totalsOf(&s.Totals, s.Patch)),
		Append(nil, each(s.Checks, thresholdOf)),
		Append(nil, s.Used),
		Append(nil, Diagnostics(s.Problems)))
	return err
}

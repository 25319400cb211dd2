package llvmprof

import (
	"encoding/json"
	"io"

	"github.com/profcov/profcov/internal/sample"
)

type jsonFunction struct {
	Name  string `json:"name"`
	Total uint64 `json:"total"`
	// Head is nil for an inlined function.
	Head      *uint64        `json:"head,omitempty"`
	Body      []jsonLine     `json:"body,omitempty"`
	Callsites []jsonCallsite `json:"callsites,omitempty"`
}

type jsonLocation struct {
	Offset        uint32 `json:"line"`
	Discriminator uint32 `json:"discriminator,omitempty"`
}

type jsonLine struct {
	jsonLocation
	Samples uint64     `json:"samples"`
	Calls   []jsonCall `json:"calls,omitempty"`
}

type jsonCall struct {
	Function string `json:"function"`
	Samples  uint64 `json:"samples"`
}

// jsonCallsite is one inlined function. A location is repeated if it has several.
type jsonCallsite struct {
	jsonLocation
	Samples [1]jsonFunction `json:"samples"`
}

// writeSampleJSON writes an array of the functions. It has no place for contexts, checksums or virtual tables.
func writeSampleJSON(out io.Writer, functions []*sample.Function) error {
	all := make([]jsonFunction, len(functions))
	for i, f := range functions {
		all[i] = newJSONFunction(f)
		all[i].Head = &f.Head
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(all)
}

func newJSONFunction(f *sample.Function) jsonFunction {
	result := jsonFunction{Name: f.Name.String(), Total: f.Total}
	for _, line := range f.Lines {
		var calls []jsonCall
		for _, target := range sample.AppendHottestFirst(nil, line.Calls) {
			calls = append(calls, jsonCall{target.Name.String(), target.Count})
		}
		result.Body = append(result.Body, jsonLine{jsonLocation(line.Location), line.Count, calls})
	}
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		samples := [1]jsonFunction{newJSONFunction(&callee.Function)}
		result.Callsites = append(result.Callsites, jsonCallsite{jsonLocation(callee.At), samples})
	}
	return result
}

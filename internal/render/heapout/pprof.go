package heapout

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/profcov/profcov/internal/heap"
)

// WritePprof writes a sample for each context, labelled with its kind.
func (w *Writer) WritePprof(out io.Writer) error {
	p := &pprof.Profile{DefaultSampleType: "alloc_space", SampleType: []*pprof.ValueType{
		{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"}, {Type: "cold_space", Unit: "bytes"}, {Type: "lifetime", Unit: "milliseconds"}},
		Mapping: []*pprof.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}}
	functions, locations := map[uint64]*pprof.Function{}, map[heap.Frame]*pprof.Location{}
	locate := func(f heap.Frame) *pprof.Location {
		place, known := w.Places[f]
		if !known {
			place.Line = f.LineOffset
		}
		if functions[f.Function] == nil {
			functions[f.Function] = &pprof.Function{ID: uint64(len(functions) + 1), Name: w.Names.Display(f.Function), SystemName: w.Names.Name(f.Function), Filename: place.File}
			p.Function = append(p.Function, functions[f.Function])
		}
		if locations[f] == nil {
			locations[f] = &pprof.Location{ID: uint64(len(locations) + 1), Mapping: p.Mapping[0],
				Line: []pprof.Line{{Function: functions[f.Function], Line: int64(place.Line), Column: int64(f.Column)}}}
			p.Location = append(p.Location, locations[f])
		}
		return locations[f]
	}
	for _, c := range w.Contexts() {
		sample := &pprof.Sample{Value: []int64{int64(c.Stats[heap.Count]), int64(c.Stats[heap.Bytes]), 0, int64(c.Stats[heap.Lifetime])},
			Label: map[string][]string{"kind": {"notcold"}}}
		if c.Cold {
			sample.Value[2], sample.Label["kind"][0] = sample.Value[1], "cold"
		}
		for _, f := range c.Stack {
			sample.Location = append(sample.Location, locate(f))
		}
		p.Sample = append(p.Sample, sample)
	}
	return p.Write(out)
}

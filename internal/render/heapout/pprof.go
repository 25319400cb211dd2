package heapout

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/profcov/profcov/internal/heap"
)

// WritePprof writes a sample for each context, with the label kind set to cold or notcold.
func (w *Writer) WritePprof(out io.Writer) error {
	b := pprofBuilder{
		Writer:    w,
		result:    emptyPprof(),
		functions: map[uint64]*pprof.Function{},
		locations: map[heap.Frame]*pprof.Location{},
	}
	for _, c := range w.Contexts() {
		size := int64(c.Stats[heap.Bytes])
		kind := "notcold"
		var coldSize int64
		if c.Cold {
			kind = "cold"
			coldSize = size
		}
		sample := &pprof.Sample{
			Value: []int64{int64(c.Stats[heap.Count]), size, coldSize, int64(c.Stats[heap.Lifetime])},
			Label: map[string][]string{"kind": {kind}},
		}
		for _, frame := range c.Stack {
			sample.Location = append(sample.Location, b.location(frame))
		}
		b.result.Sample = append(b.result.Sample, sample)
	}
	return b.result.Write(out)
}

// emptyPprof has one mapping, which tells pprof not to look for a binary to find names in.
func emptyPprof() *pprof.Profile {
	return &pprof.Profile{
		DefaultSampleType: "alloc_space",
		SampleType: []*pprof.ValueType{
			{Type: "alloc_objects", Unit: "count"},
			{Type: "alloc_space", Unit: "bytes"},
			{Type: "cold_space", Unit: "bytes"},
			{Type: "lifetime", Unit: "milliseconds"},
		},
		Mapping: []*pprof.Mapping{
			{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true},
		},
	}
}

// pprofBuilder adds each function and each location to its result once.
type pprofBuilder struct {
	*Writer
	result    *pprof.Profile
	functions map[uint64]*pprof.Function
	locations map[heap.Frame]*pprof.Location
}

// location gives the line within the function if the file is unknown.
func (b *pprofBuilder) location(frame heap.Frame) *pprof.Location {
	if location, known := b.locations[frame]; known {
		return location
	}
	place, known := b.Places[frame]
	if !known {
		place.Line = frame.LineOffset
	}
	location := &pprof.Location{
		ID:      uint64(len(b.locations) + 1),
		Mapping: b.result.Mapping[0],
		Line: []pprof.Line{{
			Function: b.function(frame.Function, place.File),
			Line:     int64(place.Line),
			Column:   int64(frame.Column),
		}},
	}
	b.locations[frame] = location
	b.result.Location = append(b.result.Location, location)
	return location
}

func (b *pprofBuilder) function(hash uint64, file string) *pprof.Function {
	if function, known := b.functions[hash]; known {
		return function
	}
	function := &pprof.Function{
		ID:         uint64(len(b.functions) + 1),
		Name:       b.Names.Display(hash),
		SystemName: b.Names.Name(hash),
		Filename:   file,
	}
	b.functions[hash] = function
	b.result.Function = append(b.result.Function, function)
	return function
}

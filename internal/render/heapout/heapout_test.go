package heapout

import (
	"bytes"
	"slices"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

// coldAllocation has 64 bytes that lived for 300 seconds unused. Only the file of main is known.
func coldAllocation(t *testing.T) *Writer {
	names := symtab.NewTable()
	hashes := names.AddNames([]string{"make", "main"})
	names.Resolve(t.Context())
	stack := []heap.Frame{{Function: hashes[0], LineOffset: 1, Column: 5}, {Function: hashes[1], Column: 3}}
	p := &heap.Profile{Places: map[heap.Frame]heap.Place{stack[1]: {File: "/src/main.c", Line: 12}}}
	p.Record(hashes[0]).Allocations = []*heap.Allocation{{
		Stack: stack,
		Stats: heap.Stats{heap.Count: 1, heap.Bytes: 64, heap.Lifetime: 300_000},
	}}
	return &Writer{Profile: p, Names: names}
}

func TestText(t *testing.T) {
	var out bytes.Buffer
	if err := coldAllocation(t).WriteText(&out); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(), "make at line +1:5\n", "cold      main at main.c:12:3\n", "1 of them cold")
	if coldAllocation(t).WriteText(rendertest.FullDisk{}) == nil {
		t.Error("a failed write went unreported")
	}
}

func TestPprofReadsOurProfile(t *testing.T) {
	var out bytes.Buffer
	if err := coldAllocation(t).WritePprof(&out); err != nil {
		t.Fatal(err)
	}
	p, err := pprof.Parse(&out)
	if err != nil || len(p.Sample) != 1 {
		t.Fatal(p, err)
	}
	sample := p.Sample[0]
	caller := sample.Location[1].Line[0]
	if !slices.Equal(sample.Value, []int64{1, 64, 64, 300_000}) || caller.Function.Name != "main" || caller.Line != 12 {
		t.Error(p)
	}
}

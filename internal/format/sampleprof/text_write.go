package sampleprof

import (
	"context"
	"io"
	"strconv"

	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/sample"
)

// WriteText writes the text encoding, with the hottest function first.
// With markFlat, it marks the functions that have nothing inlined, as the split layout does.
func WriteText(ctx context.Context, out io.Writer, p *sample.Profile, markFlat bool) error {
	functions := p.HottestFirst()
	return par.Stream(ctx, out, pieceCount(functions), func(_, index int, piece *par.Piece) {
		w := textWriter{text: piece.Data, probes: p.Probes, markFlat: markFlat}
		for _, f := range pieceOf(functions, index) {
			w.function(f)
		}
		piece.Data = w.text
	})
}

type textWriter struct {
	text             []byte
	probes, markFlat bool
	sorted           []sample.Target
}

func (w *textWriter) put(text string) { w.text = append(w.text, text...) }

func (w *textWriter) number(before string, n uint64) {
	w.text = strconv.AppendUint(append(w.text, before...), n, 10)
}

func (w *textWriter) indent(depth int) {
	for range depth {
		w.text = append(w.text, ' ')
	}
}

func (w *textWriter) location(depth int, at sample.Location) {
	w.indent(depth)
	w.text = append(at.Append(w.text), ':', ' ')
}

func (w *textWriter) function(f *sample.Function) {
	if len(f.Context) > 0 {
		w.put("[" + f.Title() + "]")
	} else {
		w.put(f.Name.String())
	}
	w.number(":", f.Total)
	w.number(":", f.Head)
	w.put("\n")
	w.body(f, 1)
	if w.markFlat && len(f.Inlined) == 0 {
		w.put(" " + flatWord + "\n")
	}
}

func (w *textWriter) body(f *sample.Function, depth int) {
	sites := f.VTables
	for i := range f.Lines {
		line := &f.Lines[i]
		w.location(depth, line.Location)
		w.number("", line.Count)
		w.sorted = sample.AppendHottestFirst(w.sorted[:0], line.Calls)
		for _, call := range w.sorted {
			w.put(" ")
			w.put(call.Name.String())
			w.number(":", call.Count)
		}
		w.put("\n")
		sites = w.vtables(sites, line.Location, depth)
	}
	sites = f.VTables
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		w.location(depth, callee.At)
		w.put(callee.Name.String())
		w.number(":", callee.Total)
		w.put("\n")
		w.body(&callee.Function, depth+1)
		if isLastHere := i+1 == len(f.Inlined) || f.Inlined[i+1].At != callee.At; isLastHere {
			sites = w.vtables(sites, callee.At, depth)
		}
	}
	w.metadata(f, depth)
}

// vtables writes the site at a location, if there is one, and returns those after it.
func (w *textWriter) vtables(sites []sample.VTableSite, at sample.Location, depth int) []sample.VTableSite {
	for len(sites) > 0 && sites[0].Compare(at) < 0 {
		sites = sites[1:]
	}
	if len(sites) == 0 || sites[0].Location != at || len(sites[0].Tables) == 0 {
		return sites
	}
	w.location(depth, at)
	w.put(vtablesWord)
	for _, table := range sites[0].Tables {
		w.put(table.Name.String())
		w.number(":", table.Count)
		w.put(" ")
	}
	w.put("\n")
	return sites[1:]
}

func (w *textWriter) metadata(f *sample.Function, depth int) {
	if w.probes {
		w.indent(depth)
		w.number(checksumWord+" ", f.Checksum)
		w.put("\n")
	}
	if f.Attributes != 0 {
		w.indent(depth)
		w.number(attributesWord+" ", uint64(f.Attributes))
		w.put("\n")
	}
}

package memprof

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/symtab"
)

// yamlWriter prints a profile line by line, since the spacing must be LLVM's to the byte.
// Its buffer keeps the first error until it is flushed.
type yamlWriter struct {
	out     *bufio.Writer
	profile *heap.Profile
	names   *symtab.Table
}

// WriteYAML writes what llvm-profdata show --memory does: the raw form for a single raw profile,
// and the indexed form for all else. It does not change p.
func WriteYAML(out io.Writer, p *heap.Profile, names *symtab.Table) error {
	w := yamlWriter{out: bufio.NewWriter(out), profile: p, names: names}
	w.writeSummary()
	if p.RawVersion != 0 {
		w.writeRawForm()
	} else {
		w.writeIndexedForm()
	}
	return w.out.Flush()
}

func (w *yamlWriter) linef(format string, args ...any) {
	fmt.Fprintf(w.out, format, args...)
	w.out.WriteByte('\n')
}

// heading prints the key of a list, unless the list is empty.
func (w *yamlWriter) heading(key string, items int) {
	if items > 0 {
		w.linef("%s", key)
	}
}

func (w *yamlWriter) writeSummary() {
	s := w.profile.Summarize()
	w.linef("---")
	w.linef("# MemProfSummary:")
	w.linef("#   Total contexts: %d", s.Contexts)
	w.linef("#   Total cold contexts: %d", s.Cold)
	w.linef("#   Total hot contexts: 0")
	w.linef("#   Maximum cold context total size: %d", s.LargestCold)
	w.linef("#   Maximum warm context total size: %d", s.LargestWarm)
	w.linef("#   Maximum hot context total size: 0")
	w.writeAccessSummary()
}

func (w *yamlWriter) writeRawForm() {
	w.linef("MemprofProfile:")
	w.writeRawSummary()
	w.linef("  Segments:")
	for _, segment := range w.profile.Segments {
		id := hex.EncodeToString([]byte(segment.BuildID))
		w.linef("  -")
		w.linef("    BuildId: %s", cmp.Or(id, "<None>"))
		w.linef("    Start: 0x%X", segment.Start)
		w.linef("    End: 0x%X", segment.End)
		w.linef("    Offset: 0x%X", segment.Offset)
	}
	w.linef("  Records:")
	for _, record := range w.profile.Records {
		w.writeRawRecord(record)
	}
}

func (w *yamlWriter) writeRawSummary() {
	var listed, allocatingFunctions int
	distinct := map[*heap.Allocation]bool{}
	for _, record := range w.profile.Records {
		listed += len(record.Allocations)
		if len(record.Allocations) > 0 {
			allocatingFunctions++
		}
		for _, a := range record.Allocations {
			distinct[a] = true
		}
	}
	w.linef("  Summary:")
	w.linef("    Version: %d", w.profile.RawVersion)
	w.linef("    NumSegments: %d", len(w.profile.Segments))
	w.linef("    NumMibInfo: %d", listed)
	w.linef("    NumAllocFunctions: %d", allocatingFunctions)
	w.linef("    NumStackOffsets: %d", len(distinct))
}

func (w *yamlWriter) writeRawRecord(record *heap.Record) {
	w.linef("  -")
	w.linef("    FunctionGUID: %d", record.Function)
	w.heading("    AllocSites:", len(record.Allocations))
	for _, a := range record.Allocations {
		w.linef("    -")
		w.linef("      Callstack:")
		for _, frame := range a.Stack {
			w.writeRawFrame(frame)
		}
		w.linef("      MemInfoBlock:")
		for _, field := range w.profile.Fields {
			w.linef("        %s: %d", field, a.Stats[field])
		}
		if len(a.Histogram) > 0 {
			w.linef("        AccessHistogramValues: %s", strings.Trim(fmt.Sprint(a.Histogram), "[]"))
		}
	}
	w.heading("    CallSites:", len(record.CallSites))
	for _, site := range record.CallSites {
		for _, frame := range site.Frames {
			w.linef("    -")
			w.writeRawFrame(frame)
		}
	}
}

func (w *yamlWriter) writeRawFrame(f heap.Frame) {
	w.linef("      -")
	w.linef("        Function: %d", f.Function)
	w.linef("        SymbolName: %s", diag.Printable(w.names.Name(f.Function)))
	w.linef("        LineOffset: %d", f.LineOffset)
	w.linef("        Column: %d", f.Column)
	w.linef("        Inline: %d", oneIf(f.Inline))
}

func (w *yamlWriter) writeIndexedForm() {
	w.linef("---")
	w.heading("HeapProfileRecords:", len(w.profile.Records))
	for _, record := range w.profile.Records {
		w.writeIndexedRecord(record)
	}
	w.writeAccesses()
	w.linef("...")
}

func (w *yamlWriter) writeIndexedRecord(record *heap.Record) {
	w.linef("  - GUID:            %#x", record.Function)
	w.heading("    AllocSites:", len(record.Allocations))
	for _, a := range record.Allocations {
		w.writeIndexedStack("Callstack", a.Stack)
		w.linef("        MemInfoBlock:")
		for _, field := range w.profile.Fields {
			w.linef("          %-16s %d", field.String()+":", a.Stats[field])
		}
	}
	w.heading("    CallSites:", len(record.CallSites))
	for _, site := range record.CallSites {
		w.writeIndexedStack("Frames", site.Frames)
		w.writeNumbers("        CalleeGuids:     ", site.Callees, "%#x")
	}
}

func (w *yamlWriter) writeIndexedStack(key string, stack []heap.Frame) {
	w.linef("      - %s:", key)
	for _, f := range stack {
		w.linef("          - { Function: %#x, LineOffset: %d, Column: %d, IsInlineFrame: %t }",
			f.Function, f.LineOffset, f.Column, f.Inline)
	}
}

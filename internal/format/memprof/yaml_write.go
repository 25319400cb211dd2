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

// WriteYAML writes what llvm-profdata show --memory does: one form for a single raw profile, and another for all else.
func WriteYAML(out io.Writer, p *heap.Profile, names *symtab.Table) error {
	w, s := bufio.NewWriter(out), p.Summarize()
	fmt.Fprintf(w, "---\n# MemProfSummary:\n#   Total contexts: %d\n#   Total cold contexts: %d\n#   Total hot contexts: 0\n", s.Contexts, s.Cold)
	fmt.Fprintf(w, "#   Maximum cold context total size: %d\n#   Maximum warm context total size: %d\n#   Maximum hot context total size: 0\n", s.LargestCold, s.LargestWarm)
	if p.RawVersion != 0 {
		writeRawForm(w, p, names)
	} else {
		writeIndexedForm(w, p)
	}
	return w.Flush()
}

func writeRawSummary(w io.Writer, p *heap.Profile) {
	allocations, functions, stacks := 0, 0, map[*heap.Allocation]bool{}
	for _, record := range p.Records {
		allocations, functions = allocations+len(record.Allocations), functions+min(len(record.Allocations), 1)
		for _, a := range record.Allocations {
			stacks[a] = true
		}
	}
	fmt.Fprintf(w, "MemprofProfile:\n  Summary:\n    Version: %d\n    NumSegments: %d\n    NumMibInfo: %d\n    NumAllocFunctions: %d\n    NumStackOffsets: %d\n  Segments:\n",
		p.RawVersion, len(p.Segments), allocations, functions, len(stacks))
	for _, s := range p.Segments {
		fmt.Fprintf(w, "  -\n    BuildId: %s\n    Start: 0x%X\n    End: 0x%X\n    Offset: 0x%X\n", cmp.Or(hex.EncodeToString([]byte(s.BuildID)), "<None>"), s.Start, s.End, s.Offset)
	}
}

func writeRawForm(w io.Writer, p *heap.Profile, names *symtab.Table) {
	frame := func(f heap.Frame) {
		fmt.Fprintf(w, "      -\n        Function: %d\n        SymbolName: %s\n        LineOffset: %d\n        Column: %d\n        Inline: %d\n",
			f.Function, diag.Printable(names.Name(f.Function)), f.LineOffset, f.Column, map[bool]int{true: 1}[f.Inline])
	}
	writeRawSummary(w, p)
	fmt.Fprint(w, "  Records:\n")
	for _, record := range p.Records {
		fmt.Fprintf(w, "  -\n    FunctionGUID: %d\n", record.Function)
		heading(w, "    AllocSites:\n", len(record.Allocations))
		for _, a := range record.Allocations {
			fmt.Fprint(w, "    -\n      Callstack:\n")
			for _, f := range a.Stack {
				frame(f)
			}
			fmt.Fprint(w, "      MemInfoBlock:\n")
			for _, field := range p.Fields {
				fmt.Fprintf(w, "        %s: %d\n", field, a.Stats[field])
			}
			heading(w, "        AccessHistogramValues: "+strings.Trim(fmt.Sprint(a.Histogram), "[]")+"\n", len(a.Histogram))
		}
		heading(w, "    CallSites:\n", len(record.CallSites))
		for _, site := range record.CallSites {
			for _, f := range site.Frames {
				fmt.Fprint(w, "    -\n")
				frame(f)
			}
		}
	}
}

func heading(w io.Writer, text string, items int) {
	if items > 0 {
		fmt.Fprint(w, text)
	}
}

func writeIndexedForm(w io.Writer, p *heap.Profile) {
	frames := func(key string, stack []heap.Frame) {
		fmt.Fprintf(w, "      - %s:\n", key)
		for _, f := range stack {
			fmt.Fprintf(w, "          - { Function: %#x, LineOffset: %d, Column: %d, IsInlineFrame: %t }\n", f.Function, f.LineOffset, f.Column, f.Inline)
		}
	}
	fmt.Fprint(w, "---\n")
	heading(w, "HeapProfileRecords:\n", len(p.Records))
	for _, record := range p.Records {
		fmt.Fprintf(w, "  - GUID:            %#x\n", record.Function)
		heading(w, "    AllocSites:\n", len(record.Allocations))
		for _, a := range record.Allocations {
			frames("Callstack", a.Stack)
			fmt.Fprint(w, "        MemInfoBlock:\n")
			for _, field := range p.Fields {
				fmt.Fprintf(w, "          %-16s %d\n", field.String()+":", a.Stats[field])
			}
		}
		heading(w, "    CallSites:\n", len(record.CallSites))
		for _, site := range record.CallSites {
			frames("Frames", site.Frames)
			heading(w, "        CalleeGuids:     [ "+strings.ReplaceAll(strings.Trim(fmt.Sprintf("%#x", site.Callees), "[]"), " ", ", ")+" ]\n", len(site.Callees))
		}
	}
	fmt.Fprint(w, "...\n")
}

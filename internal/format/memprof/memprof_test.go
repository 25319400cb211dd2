package memprof

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
	"github.com/profcov/profcov/internal/wire"
)

func randomYAML(seed int) string {
	random := testkit.Random(seed)
	frames := func(first int) (text string) {
		for i := range 1 + random.IntN(5) {
			function := 1 + random.IntN(4)
			if i == 0 {
				function = first
			}
			text += fmt.Sprintf("{Function: %#x, LineOffset: %d, Column: %d, IsInlineFrame: false},",
				function, random.IntN(3), random.IntN(1000))
		}
		return "[" + text + "]"
	}
	text := "HeapProfileRecords:\n"
	for function := range 1 + random.IntN(4) {
		text += fmt.Sprintf("- GUID: %#x\n  CallSites:\n  - Frames: %s\n  AllocSites:\n",
			function+1, frames(function+1))
		for range 1 + random.IntN(4) {
			text += fmt.Sprintf("  - Callstack: %s\n", frames(function+1))
			text += fmt.Sprintf("    MemInfoBlock: {AllocCount: %d, TotalSize: %d, "+
				"TotalLifetime: %d, TotalLifetimeAccessDensity: %d}\n",
				random.Uint32(), random.Uint64(), random.Uint64(), random.Uint64())
		}
	}
	return text
}

func TestEveryFormRoundTrips(t *testing.T) {
	names := symtab.NewTable()
	asText := func(p *heap.Profile) string {
		slices.SortFunc(p.Records, func(a, b *heap.Record) int { return int(a.Function) - int(b.Function) })
		var text strings.Builder
		if err := WriteYAML(&text, p, names); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	read := func(text string) *heap.Profile {
		p, err := ReadYAML([]byte(text), names)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		return p
	}
	for seed := range 50 {
		p := read(randomYAML(seed))
		want := asText(p)
		forms := map[string]*heap.Profile{"YAML": read(want)}
		for version := 2; version <= 4; version++ {
			data := Encode(p, Encoding{Version: version}, 0)
			forms[fmt.Sprint("version ", version)] = ReadIndexed(wire.New(data, wire.Little, diag.ProfileMalformed))
		}
		for form, got := range forms {
			if diff := cmp.Diff(want, asText(got)); diff != "" || !strings.Contains(want, "TotalSize") {
				t.Fatalf("seed %d, %s:\n%s", seed, form, diff)
			}
		}
	}
}

func TestARawProfileIsReadOnlyIfWhole(t *testing.T) {
	data := testkit.Read(t, "memprof/heap22.memprofraw")
	raw, err := ReadRaw(data)
	if err != nil {
		t.Fatal(err)
	}
	p := raw.Symbolize(func(address uint64) []heap.Frame { return []heap.Frame{{Function: address}} })
	if p.RawVersion != 5 || len(p.Allocations()) == 0 {
		t.Errorf("got version %d with %d allocations", p.RawVersion, len(p.Allocations()))
	}
	if _, err := ReadRaw(data[:len(data)-1]); err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("without its last byte: %v", err)
	}
}

func TestYAMLThatMakesNoSenseIsRefused(t *testing.T) {
	const start = "HeapProfileRecords:\n- GUID: main\n  AllocSites:\n  - "
	for allocation, want := range map[string]string{
		"{Callstack: []}":            "a call stack has no frames",
		"{Callstack: [{Column: 1}]}": "has no function",
		"{Callstack: [{Function: main}], MemInfoBlock: {Age: 1}}": "Age: 1 is not a known statistic",
	} {
		_, err := ReadYAML([]byte(start+allocation), symtab.NewTable())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", allocation, err, want)
		}
	}
}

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
			function := map[bool]int{true: first, false: 1 + random.IntN(4)}[i == 0]
			text += fmt.Sprintf("{Function: %#x, LineOffset: %d, Column: %d, IsInlineFrame: false},", function, random.IntN(3), random.IntN(1000))
		}
		return "[" + text + "]"
	}
	text := "HeapProfileRecords:\n"
	for function := range 1 + random.IntN(4) {
		text += fmt.Sprintf("- GUID: %#x\n  CallSites:\n  - Frames: %s\n  AllocSites:\n", function+1, frames(function+1))
		for range 1 + random.IntN(4) {
			text += fmt.Sprintf("  - Callstack: %s\n    MemInfoBlock: {AllocCount: %d, TotalSize: %d, TotalLifetime: %d, TotalLifetimeAccessDensity: %d}\n",
				frames(function+1), random.Uint32(), random.Uint64(), random.Uint64(), random.Uint64())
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
		p, _, err := ReadYAML([]byte(text), names)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		return p
	}
	for seed := range 50 {
		p := read(randomYAML(seed))
		want, forms := asText(p), map[string]*heap.Profile{}
		forms["YAML"] = read(want)
		for version := 2; version <= 4; version++ {
			forms[fmt.Sprint("version ", version)], _ = ReadIndexed(wire.New(Encode(p, Encoding{Version: version}, 0), wire.Little, diag.ProfileMalformed))
		}
		for form, got := range forms {
			if diff := cmp.Diff(want, asText(got)); diff != "" || !strings.Contains(want, "TotalSize") {
				t.Fatalf("seed %d, %s:\n%s", seed, form, diff)
			}
		}
	}
}

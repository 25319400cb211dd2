package memprof

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/symtab"
)

type (
	yamlAccesses struct {
		Sampled     []yamlSampled `yaml:"SampledRecords"`
		ColdSymbols []string      `yaml:"KnownColdSymbols"`
		ColdHashes  []uint64      `yaml:"KnownColdStrHashes"`
	}
	yamlSampled struct {
		Symbol    string  `yaml:"Symbol"`
		Hash      *uint64 `yaml:"Hash"`
		Count     uint64  `yaml:"AccessCount"`
		Locations []struct {
			File string `yaml:"FileName"`
			Line uint32 `yaml:"Line"`
		} `yaml:"Locations"`
	}
)

func (r *yamlReader) readAccesses(from *yamlAccesses) {
	for _, record := range from.Sampled {
		sampled := heap.Sampled{Count: record.Count}
		if record.Symbol == "" && record.Hash != nil {
			sampled.Hash = *record.Hash
		} else {
			sampled.Symbol = r.dataName(symtab.Canonical(record.Symbol))
		}
		for _, location := range record.Locations {
			sampled.Places = append(sampled.Places, heap.Place{File: r.dataName(location.File), Line: location.Line})
		}
		r.profile.Accesses.AddSampled(sampled)
	}
	var cold []string
	for _, symbol := range from.ColdSymbols {
		cold = append(cold, r.dataName(symtab.Canonical(symbol)))
	}
	r.profile.Accesses.AddCold(cold, from.ColdHashes)
}

// dataName returns the name of a symbol or file, and notes an error if an indexed profile could not hold it.
func (r *yamlReader) dataName(name string) string {
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) {
		r.err = errors.New("a symbol or file in DataAccessProfiles has no name, or a control character in it")
	}
	return name
}

func (w *yamlWriter) writeAccessSummary() {
	if a := &w.profile.Accesses; !a.IsEmpty() {
		w.linef("#   Num hot symbols and string literals: %d", len(a.Sampled))
		w.linef("#   Num known cold symbols: %d", len(a.ColdSymbols))
		w.linef("#   Num known cold string literals: %d", len(a.ColdHashes))
	}
}

// writeAccesses lists the hottest data first.
func (w *yamlWriter) writeAccesses() {
	a := &w.profile.Accesses
	if a.IsEmpty() {
		return
	}
	w.linef("DataAccessProfiles:")
	w.heading("  SampledRecords:", len(a.Sampled))
	hottestFirst := func(x, y heap.Sampled) int { return cmp.Compare(y.Count, x.Count) }
	for _, sampled := range slices.SortedStableFunc(slices.Values(a.Sampled), hottestFirst) {
		w.writeSampled(sampled)
	}
	w.heading("  KnownColdSymbols:", len(a.ColdSymbols))
	for _, symbol := range a.ColdSymbols {
		w.linef("    - %s", quoted(symbol))
	}
	w.writeNumbers("  KnownColdStrHashes: ", a.ColdHashes, "%d")
}

func (w *yamlWriter) writeSampled(sampled heap.Sampled) {
	if sampled.Symbol == "" {
		w.linef("    - Hash:            %d", sampled.Hash)
	} else {
		w.linef("    - Symbol:          %s", quoted(sampled.Symbol))
	}
	w.linef("      AccessCount:     %d", sampled.Count)
	w.heading("      Locations:", len(sampled.Places))
	for _, place := range sampled.Places {
		w.linef("        - FileName:        %s", quoted(place.File))
		w.linef("          Line:            %d", place.Line)
	}
}

// writeNumbers prints a key and a list in brackets, unless the list is empty. As in LLVM,
// a number goes on a new line if the line is already too long without it.
func (w *yamlWriter) writeNumbers(key string, numbers []uint64, format string) {
	const width = 80
	line := key + "[ "
	indent := strings.Repeat(" ", len(line))
	for i, number := range numbers {
		if len(line) > width {
			w.linef("%s", line)
			line = indent
		}
		line += fmt.Sprintf(format, number)
		if i == len(numbers)-1 {
			w.linef("%s ]", line)
		}
		line += ", "
	}
}

// The texts that need no quotes by their characters, and those among them that would read as something else.
var (
	plainText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w^.]([\w^., -]*[\w^.,-])?$`) })
	otherType = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(null|Null|NULL|true|True|TRUE|false|False|FALSE|\.(inf|Inf|INF|nan|NaN|NAN)|` +
			`0o[0-7]+|0x[[:xdigit:]]+|(\d+\.?\d*|\.\d+)([eE]-?\d+)?)$`)
	})
)

// quoted returns a text as LLVM spells it in YAML.
func quoted(text string) string {
	switch {
	case strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }):
		return strconv.Quote(text)
	case plainText().MatchString(text) && !otherType().MatchString(text):
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

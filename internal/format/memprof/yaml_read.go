package memprof

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/symtab"
)

// SniffYAML reports whether a file starts like either form of YAML.
func SniffYAML(head []byte) bool {
	for line := range strings.Lines(fileio.Text(head)) {
		if line = strings.TrimSpace(line); line != "" && line != "---" && line[0] != '#' {
			return strings.HasPrefix(line, "HeapProfileRecords:") || line == "MemprofProfile:"
		}
	}
	return false
}

// The types have the keys of both forms. A function is a number or a name.
type (
	yamlFrame struct {
		Function      string `yaml:"Function"`
		SymbolName    string `yaml:"SymbolName"`
		LineOffset    uint32 `yaml:"LineOffset"`
		Column        uint32 `yaml:"Column"`
		IsInlineFrame bool   `yaml:"IsInlineFrame"`
		Inline        int    `yaml:"Inline"`
	}
	yamlAllocation struct {
		Callstack    []yamlFrame       `yaml:"Callstack"`
		MemInfoBlock map[string]string `yaml:"MemInfoBlock"`
	}
	yamlRecord struct {
		GUID       string           `yaml:"GUID"`
		AllocSites []yamlAllocation `yaml:"AllocSites"`
		CallSites  []struct {
			Frames      []yamlFrame `yaml:"Frames"`
			CalleeGuids []string    `yaml:"CalleeGuids"`
		} `yaml:"CallSites"`
	}
	yamlDocument struct {
		Records  []yamlRecord `yaml:"HeapProfileRecords"`
		Accesses any          `yaml:"DataAccessProfiles"`
		Raw      struct {
			Records []struct {
				GUID       string           `yaml:"FunctionGUID"`
				AllocSites []yamlAllocation `yaml:"AllocSites"`
			} `yaml:"Records"`
		} `yaml:"MemprofProfile"`
	}
)

type yamlReader struct {
	profile *heap.Profile
	names   *symtab.Table
	err     error
}

// ReadYAML reads either form. It reports whether the text also has data accesses, which are not kept.
func ReadYAML(data []byte, names *symtab.Table) (p *heap.Profile, hasAccesses bool, err error) {
	r := yamlReader{profile: new(heap.Profile), names: names}
	for decoder := yaml.NewDecoder(strings.NewReader(fileio.Text(data))); r.err == nil; {
		var document yamlDocument
		if r.err = decoder.Decode(&document); r.err == nil {
			r.readDocument(&document)
			hasAccesses = hasAccesses || document.Accesses != nil
		}
	}
	if r.err != io.EOF {
		first, _, _ := strings.Cut(strings.Replace(r.err.Error(), "\n ", "", 1), "\n")
		return nil, false, diag.Errorf(diag.ProfileMalformed, "%s", first).WithFix("write it as llvm-profdata show --memory does")
	}
	slices.Sort(r.profile.Fields)
	return r.profile, hasAccesses, nil
}

func (r *yamlReader) readDocument(document *yamlDocument) {
	for _, from := range document.Records {
		record := r.profile.Record(r.function(from.GUID))
		for _, a := range from.AllocSites {
			record.Allocations = append(record.Allocations, r.allocation(a))
		}
		for _, site := range from.CallSites {
			own := heap.CallSite{Frames: r.frames(site.Frames)}
			for _, callee := range site.CalleeGuids {
				own.Callees = append(own.Callees, r.function(callee))
			}
			record.CallSites = append(record.CallSites, own)
		}
	}
	// The raw form does not say which frames make one call site, so those are found again from the stacks.
	var copies heap.Profile
	for _, from := range document.Raw.Records {
		record := copies.Record(r.function(from.GUID))
		for _, a := range from.AllocSites {
			record.Allocations = append(record.Allocations, r.allocation(a))
		}
	}
	r.profile.Distribute(copies.Allocations(), func(_, _ int, frames []heap.Frame) uint64 { return heap.Key(frames) })
}

func (r *yamlReader) function(text string) uint64 {
	if hash, err := strconv.ParseUint(text, 0, 64); err == nil {
		return hash
	}
	if text == "" {
		r.err = errors.New("a record or frame has no function")
	}
	return r.names.AddNames([]string{text})[0]
}

func (r *yamlReader) frames(from []yamlFrame) (stack []heap.Frame) {
	for _, f := range from {
		if stack = append(stack, heap.Frame{Function: r.function(f.Function), LineOffset: f.LineOffset, Column: f.Column, Inline: f.IsInlineFrame || f.Inline != 0}); f.SymbolName != "" {
			r.function(f.SymbolName)
		}
	}
	if len(stack) == 0 {
		r.err = errors.New("a call stack has no frames")
	}
	return stack
}

func (r *yamlReader) allocation(from yamlAllocation) *heap.Allocation {
	a := &heap.Allocation{Stack: r.frames(from.Callstack)}
	fields := heap.AllFields()
	delete(from.MemInfoBlock, "AccessHistogramValues")
	for _, name := range slices.Sorted(maps.Keys(from.MemInfoBlock)) {
		at := slices.IndexFunc(fields, func(f heap.Field) bool { return f.String() == name })
		value, err := strconv.ParseUint(from.MemInfoBlock[name], 0, 64)
		if at < 0 || err != nil {
			r.err = fmt.Errorf("%s: %s is not a known statistic with a number", name, from.MemInfoBlock[name])
		} else if a.Stats[fields[at]] = value; !slices.Contains(r.profile.Fields, fields[at]) {
			r.profile.Fields = append(r.profile.Fields, fields[at])
		}
	}
	return a
}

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

// LLVM prints YAML in two forms. The indexed form, under the key HeapProfileRecords, has records as
// the compiler sees them. The raw form, under MemprofProfile, describes one raw profile.

// SniffYAML reports whether a file starts like either form of YAML.
func SniffYAML(head []byte) bool {
	for line := range strings.Lines(fileio.Text(head)) {
		line = strings.TrimSpace(line)
		if line != "" && line != "---" && line[0] != '#' {
			return strings.HasPrefix(line, "HeapProfileRecords:") || line == "DataAccessProfiles:" ||
				line == "MemprofProfile:"
		}
	}
	return false
}

// The types have the keys of both forms. A function is a number or a name.
// The decoder's errors quote the names of these types.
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
		Accesses yamlAccesses `yaml:"DataAccessProfiles"`
		Raw      struct {
			Records []struct {
				GUID       string           `yaml:"FunctionGUID"`
				AllocSites []yamlAllocation `yaml:"AllocSites"`
			} `yaml:"Records"`
		} `yaml:"MemprofProfile"`
	}
)

// yamlReader fills one profile. It reads a document to its end in spite of errors, and keeps the last.
type yamlReader struct {
	profile *heap.Profile
	names   *symtab.Table
	err     error
}

// ReadYAML reads all documents of a text, in either form, and adds the names that it has to the table.
func ReadYAML(data []byte, names *symtab.Table) (*heap.Profile, error) {
	r := yamlReader{profile: new(heap.Profile), names: names}
	if err := r.readDocuments(fileio.Text(data)); err != nil {
		return nil, diag.Errorf(diag.ProfileMalformed, "%s", firstComplaint(err)).
			WithFix("write it as llvm-profdata show --memory does")
	}
	slices.Sort(r.profile.Fields)
	return r.profile, nil
}

// firstComplaint shortens an error to one line. The decoder's can be a heading and then an indented list.
func firstComplaint(err error) string {
	joined := strings.Replace(err.Error(), "\n ", "", 1)
	first, _, _ := strings.Cut(joined, "\n")
	return first
}

func (r *yamlReader) readDocuments(text string) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for r.err == nil {
		var document yamlDocument
		if err := decoder.Decode(&document); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		r.readIndexedForm(&document)
		r.readRawForm(&document)
		r.readAccesses(&document.Accesses)
	}
	return r.err
}

func (r *yamlReader) readIndexedForm(document *yamlDocument) {
	for _, from := range document.Records {
		record := r.profile.Record(r.function(from.GUID))
		r.addAllocations(record, from.AllocSites)
		for _, site := range from.CallSites {
			own := heap.CallSite{Frames: r.frames(site.Frames)}
			for _, callee := range site.CalleeGuids {
				own.Callees = append(own.Callees, r.function(callee))
			}
			record.CallSites = append(record.CallSites, own)
		}
	}
}

// readRawForm finds the call sites again from the stacks, since the text does not say which frames make one.
func (r *yamlReader) readRawForm(document *yamlDocument) {
	var listed heap.Profile
	for _, from := range document.Raw.Records {
		record := listed.Record(r.function(from.GUID))
		r.addAllocations(record, from.AllocSites)
	}
	r.profile.Distribute(listed.Allocations(), func(_, _ int, frames []heap.Frame) uint64 { return heap.Key(frames) })
}

// function returns the hash that a text spells out or, if it is a name, the hash of that.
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
		stack = append(stack, heap.Frame{
			Function:   r.function(f.Function),
			LineOffset: f.LineOffset,
			Column:     f.Column,
			Inline:     f.IsInlineFrame || f.Inline != 0,
		})
		if f.SymbolName != "" {
			r.function(f.SymbolName) // This puts the name in the table.
		}
	}
	if len(stack) == 0 {
		r.err = errors.New("a call stack has no frames")
	}
	return stack
}

func (r *yamlReader) addAllocations(record *heap.Record, list []yamlAllocation) {
	for _, from := range list {
		stack := r.frames(from.Callstack)
		stats := r.stats(from.MemInfoBlock)
		record.Allocations = append(record.Allocations, &heap.Allocation{Stack: stack, Stats: stats})
	}
}

// stats reads a MemInfoBlock, and notes in the profile which fields it has. A histogram is not kept.
func (r *yamlReader) stats(block map[string]string) (stats heap.Stats) {
	fields := heap.AllFields()
	for _, name := range slices.Sorted(maps.Keys(block)) {
		if name == "AccessHistogramValues" {
			continue
		}
		at := slices.IndexFunc(fields, func(f heap.Field) bool { return f.String() == name })
		value, err := strconv.ParseUint(block[name], 0, 64)
		if at < 0 || err != nil {
			r.err = fmt.Errorf("%s: %s is not a known statistic with a number", name, block[name])
			continue
		}
		field := fields[at]
		stats[field] = value
		if !slices.Contains(r.profile.Fields, field) {
			r.profile.Fields = append(r.profile.Fields, field)
		}
	}
	return stats
}

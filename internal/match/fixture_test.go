package match_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// function is one line of source with one counter.
type function struct {
	name string
	hash uint64
	file string
	line byte
}

// project makes binaries and profiles without a compiler.
type project struct {
	t      *testing.T
	names  *symtab.Table
	builds load.Builds
	runs   []load.Run
}

func newProject(t *testing.T) *project {
	names := symtab.NewTable()
	return &project{t: t, names: names, builds: load.Builds{Catalog: covmap.NewCatalog(names, srcpath.Resolve)}}
}

// link adds a binary that a search found.
func (p *project) link(buildID string, functions ...function) *load.Binary {
	file := &object.File{Target: object.Target{Order: wire.Little, PointerSize: 8, Linked: true, BuildID: buildID}}
	for _, f := range functions {
		p.names.AddNames([]string{f.name})
		file.Sections[object.Units] = append(file.Sections[object.Units], object.Section{Data: f.unit()})
	}
	loader := covmap.Loader{Into: p.builds.Catalog}
	mapping, problems := loader.Load(file)
	if len(problems) > 0 {
		p.t.Fatal(problems)
	}
	b := &load.Binary{File: &input.File{Path: buildID}, Target: file.Target, Mapping: mapping}
	p.builds.Binaries = append(p.builds.Binaries, b)
	return b
}

// unit encodes the function in version 2 of the mapping, where a unit holds its own functions.
func (f function) unit() []byte {
	const counterZero = 1
	filenames := append([]byte{1, byte(len(f.file))}, f.file...)
	mapping := []byte{1, 0, 0, 1, counterZero, f.line, 1, 0, 9}
	var data []byte
	for _, field := range []int{1, len(filenames), len(mapping), 2} {
		data = binary.LittleEndian.AppendUint32(data, uint32(field))
	}
	data = binary.LittleEndian.AppendUint64(data, symtab.Hash(f.name))
	data = binary.LittleEndian.AppendUint32(data, uint32(len(mapping)))
	data = binary.LittleEndian.AppendUint64(data, f.hash)
	return append(append(data, filenames...), mapping...)
}

// run adds a profile. An empty build ID stands for none.
func (p *project) run(format profile.Format, buildID string, calls map[function]uint64) load.Run {
	run := load.Run{Profile: &profile.Profile{Origin: profile.Origin{Format: format}}, File: new(input.File)}
	if buildID != "" {
		run.BuildIDs = []string{buildID}
	}
	for f, count := range calls {
		run.Append(symtab.Hash(f.name), f.hash, []uint64{count}, profile.Extra{})
	}
	p.runs = append(p.runs, run)
	return run
}

func (p *project) plan() *match.Plan {
	if err := p.builds.Catalog.Decode(p.t.Context()); err != nil {
		p.t.Fatal(err)
	}
	return match.NewPlan(&p.builds, p.runs)
}

// apply returns every line as "file:line=count", and the codes of the diagnostics.
func (p *project) apply(plan *match.Plan, runs ...load.Run) (lines []string, codes []diag.Code) {
	result, err := plan.Apply(p.t.Context(), runs)
	if err != nil {
		p.t.Fatal(err)
	}
	for _, problem := range result.Explain(p.t.Context(), p.names) {
		codes = append(codes, problem.Code)
	}
	return linesOf(result.Program), codes
}

func linesOf(program *cover.Program) (lines []string) {
	for index := range program.Len() {
		file := new(cover.Viewer).View(program, index)
		for _, line := range file.Lines {
			lines = append(lines, fmt.Sprintf("%s:%d=%d", file.Path, line.Number, line.Count))
		}
	}
	return lines
}

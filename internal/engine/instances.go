package engine

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
)

// selection is the functions of a report.
type selection struct {
	paths       []string
	definitions []cover.Definition
	instances   []cover.Instance
	// malformed are the variants that would be among them if their mappings could be decoded.
	malformed []uint32
	// spares has, for each spare binary, the files that it added.
	spares [][]uint32
}

func (m *matcher) selectInstances() *selection {
	s := &selection{paths: append(slices.Clone(m.catalog.Paths), ""), definitions: m.catalog.Definitions}
	s.instances = make([]cover.Instance, 0, len(m.variants))
	// definitionOf is, for each variant in the report, its definition plus one.
	definitionOf := make([]uint32, len(m.variants))
	for index := range m.variants {
		switch {
		case m.variants[index].flags&inPrimary == 0:
		case m.definition(uint32(index)).Shape == nil:
			s.malformed = append(s.malformed, uint32(index))
		default:
			definitionOf[index] = m.catalog.Functions[index].Definition + 1
		}
	}
	for _, linked := range []bool{true, false} {
		m.addSpares(s, definitionOf, linked)
	}
	var siblings []uint32
	isFollower := make([]bool, len(m.variants))
	for index := range m.variants {
		if isFollower[index] {
			continue
		}
		siblings = siblings[:0]
		for sibling := range m.catalog.VariantsFrom(uint32(index)) {
			if isFollower[sibling] = true; definitionOf[sibling] != 0 {
				siblings = append(siblings, sibling)
			}
		}
		m.addVariants(s, siblings, definitionOf)
	}
	return s
}

// addSpares takes from spare binaries, or spare objects, what lies in files that the report does not have yet.
func (m *matcher) addSpares(s *selection, definitionOf []uint32, linked bool) {
	spares := slices.DeleteFunc(slices.Clone(m.binaries), func(b *Binary) bool { return b.role != spare || b.Linked != linked })
	if len(spares) == 0 {
		return
	}
	nowhere := uint32(len(s.paths) - 1)
	taken := make([]bool, len(s.paths))
	for _, definition := range definitionOf {
		if definition != 0 {
			for _, file := range s.definitions[definition-1].Files {
				taken[file] = true
			}
		}
	}
	isFree := func(file uint32) bool { return !taken[file] }
	trimmed := map[*cover.Definition]uint32{}
	for _, b := range spares {
		var added []uint32
		for _, index := range b.Functions {
			d := m.definition(index)
			if d.Shape == nil || !slices.ContainsFunc(d.Files, isFree) {
				continue
			}
			if trimmed[d] == 0 {
				files := slices.Clone(d.Files)
				for part, file := range files {
					if taken[file] {
						files[part] = nowhere
					}
				}
				s.definitions = append(s.definitions, cover.Definition{Shape: d.Shape, Files: files})
				trimmed[d] = uint32(len(s.definitions))
			}
			if added = append(added, s.definitions[trimmed[d]-1].Files...); definitionOf[index] == 0 {
				definitionOf[index] = trimmed[d]
			}
		}
		slices.Sort(added)
		s.spares = append(s.spares, slices.Clone(slices.Compact(added)))
	}
}

// addVariants adds the variants of one name. Those in one file each get a layer, and a real one displaces placeholders.
func (m *matcher) addVariants(s *selection, siblings, definitionOf []uint32) {
	functions := m.catalog.Functions
	rank := func(index uint32) int {
		if m.isPlaceholder(index) {
			return 1
		}
		return 0
	}
	slices.SortFunc(siblings, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(m.placeOf(a).file, m.placeOf(b).file), rank(a)-rank(b), cmp.Compare(functions[a].Hash, functions[b].Hash),
			m.catalog.CompareDefinitions(functions[a].Definition, functions[b].Definition))
	})
	firstInFile := 0
	for i, index := range siblings {
		if i > 0 && m.placeOf(index).file != m.placeOf(siblings[i-1]).file {
			firstInFile = i
		}
		if i == firstInFile || rank(index) == rank(siblings[firstInFile]) {
			s.instances = append(s.instances, cover.Instance{NameHash: functions[index].NameHash,
				Definition: definitionOf[index] - 1, Layer: uint32(i - firstInFile), Run: m.variants[index].run})
		}
	}
}

func (s *selection) checkLayers() error {
	for _, instance := range s.instances {
		if instance.Layer >= cover.MaxLayers {
			return diag.Errorf(diag.MappingMalformed, "a function has more variants in one file than the limit of %d", cover.MaxLayers).
				WithFunction(instance.NameHash, "").WithFix("report on fewer builds at once, and combine their LCOV files")
		}
	}
	return nil
}

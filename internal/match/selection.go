package match

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
)

// selection is the functions of a report.
type selection struct {
	// paths has the reported path of each of the catalog's files, or "" for one that is left out.
	// One more "" at the end is the file of the parts that a spare binary does not add.
	paths []string
	// definitions has those of the catalog, and then those that were trimmed for spare binaries.
	definitions []cover.Definition
	members     []member
	// malformed are the variants that would be members if their mappings could be decoded.
	malformed []uint32
	// spareFiles has, for each spare binary, the files that it added.
	spareFiles [][]uint32
	// savedSpareFiles are those that the spare functions of snapshots added.
	savedSpareFiles []uint32
	// roles is indexed by variant. Those that are no members, and not malformed, may have any.
	roles []snapshot.Role
}

// member is a variant in a report. With counts, it becomes a cover.Instance.
type member struct {
	variant, definition, layer uint32
}

// selector is the state of selectInstances.
type selector struct {
	variants
	selection
	// definitionOf has, for each variant that is chosen, the index of its definition plus one.
	definitionOf []uint32
}

func (s *selector) choose(variant, definition uint32, role snapshot.Role) {
	s.definitionOf[variant] = definition + 1
	s.roles[variant] = role
}

func (s *selector) isChosen(variant uint32) bool { return s.definitionOf[variant] != 0 }

func (p *Plan) selectInstances() selection {
	s := selector{variants: p.variants, definitionOf: make([]uint32, len(p.standing))}
	s.paths = append(slices.Clone(p.catalog.Paths), "")
	s.definitions = slices.Clip(p.catalog.Definitions)
	s.roles = make([]snapshot.Role, len(p.standing))
	for variant := range uint32(len(p.standing)) {
		switch {
		case !p.standing[variant].has(inPrimary) && p.builds.Saved.RoleOf(variant) != snapshot.Primary:
		case s.shape(variant) == nil:
			s.malformed = append(s.malformed, variant)
			s.roles[variant] = snapshot.Primary
		default:
			s.choose(variant, s.function(variant).Definition, snapshot.Primary)
		}
	}

	var spareBinaries, spareObjects []*load.Binary
	for _, b := range p.builds.Binaries {
		switch {
		case p.primary[b]:
		case b.Linked:
			spareBinaries = append(spareBinaries, b)
		default:
			spareObjects = append(spareObjects, b)
		}
	}
	s.addSpares(snapshot.SpareOfBinary, spareBinaries, p.savedAs(snapshot.SpareOfBinary))
	s.addSpares(snapshot.SpareOfObject, spareObjects, p.savedAs(snapshot.SpareOfObject))
	s.listMembers()
	return s.selection
}

// addSpares takes from some spare binaries, and saved variants, what lies in files that the report does not have yet.
func (s *selector) addSpares(role snapshot.Role, spares []*load.Binary, saved []uint32) {
	if len(spares)+len(saved) == 0 {
		return
	}
	taken := s.takenFiles()
	isFree := func(file uint32) bool { return !taken[file] }
	// trimmed has the index in s.definitions of what is left of each definition.
	trimmed := map[*cover.Definition]uint32{}
	add := func(variants []uint32) (added []uint32) {
		for _, variant := range variants {
			whole := s.definition(variant)
			if whole.Shape == nil || !slices.ContainsFunc(whole.Files, isFree) {
				continue
			}
			at, isKnown := trimmed[whole]
			if !isKnown {
				at = uint32(len(s.definitions))
				trimmed[whole] = at
				s.definitions = append(s.definitions, s.without(whole, taken))
			}
			if !s.isChosen(variant) {
				s.choose(variant, at, role)
			}
			added = append(added, s.definitions[at].Files...)
		}
		slices.Sort(added)
		return slices.Clone(slices.Compact(added))
	}
	for _, b := range spares {
		s.spareFiles = append(s.spareFiles, add(b.Functions))
	}
	s.savedSpareFiles = append(s.savedSpareFiles, add(saved)...)
}

// takenFiles marks the files in which some chosen variant has a part.
func (s *selector) takenFiles() []bool {
	taken := make([]bool, len(s.paths))
	for _, definition := range s.definitionOf {
		if definition == 0 {
			continue
		}
		for _, file := range s.definitions[definition-1].Files {
			taken[file] = true
		}
	}
	return taken
}

// without returns a definition whose parts in some files lie nowhere.
func (s *selector) without(d *cover.Definition, dropped []bool) cover.Definition {
	nowhere := uint32(len(s.paths) - 1)
	files := slices.Clone(d.Files)
	for part, file := range files {
		if dropped[file] {
			files[part] = nowhere
		}
	}
	return cover.Definition{Shape: d.Shape, Files: files}
}

// listMembers goes through the chosen variants, one name at a time.
func (s *selector) listMembers() {
	s.members = make([]member, 0, len(s.definitionOf))
	isListed := make([]bool, len(s.definitionOf))
	var namesakes []uint32
	for first := range uint32(len(s.definitionOf)) {
		if isListed[first] {
			continue
		}
		namesakes = namesakes[:0]
		for variant := range s.catalog.VariantsFrom(first) {
			isListed[variant] = true
			if s.isChosen(variant) {
				namesakes = append(namesakes, variant)
			}
		}
		s.addNamesakes(namesakes)
	}
}

// addNamesakes adds the variants of one name. In each file, a real one displaces placeholders, and each way of
// dividing the function's text gets a layer. So thousands of tests whose macros differ can include one main.
func (s *selector) addNamesakes(namesakes []uint32) {
	if len(namesakes) == 1 {
		s.addMember(namesakes[0], 0)
		return
	}
	slices.SortFunc(namesakes, s.compareNamesakes)
	firstInFile := 0
	layers := map[uint64]uint32{}
	for i, variant := range namesakes {
		if i > 0 && s.place(variant).file != s.place(namesakes[i-1]).file {
			firstInFile = i
			layers = map[uint64]uint32{}
		}
		if i > firstInFile && s.isPlaceholder(variant) && !s.isPlaceholder(namesakes[firstInFile]) {
			continue
		}
		text := s.textKey(variant)
		if _, isKnown := layers[text]; !isKnown {
			layers[text] = uint32(len(layers))
		}
		s.addMember(variant, layers[text])
	}
}

func (s *selector) addMember(variant, layer uint32) {
	s.members = append(s.members, member{variant: variant, definition: s.definitionOf[variant] - 1, layer: layer})
}

// compareNamesakes groups variants by file, and puts the real ones first.
func (s *selector) compareNamesakes(a, b uint32) int {
	rank := func(variant uint32) int {
		if s.isPlaceholder(variant) {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(s.place(a).file, s.place(b).file),
		cmp.Compare(rank(a), rank(b)),
		cmp.Compare(s.function(a).Hash, s.function(b).Hash),
		s.compareDefinitions(a, b),
	)
}

func (p *Plan) checkLayers() error {
	for _, m := range p.members {
		if m.layer >= cover.MaxLayers {
			return diag.Errorf(diag.MappingMalformed,
				"the variants of a function divide its text in more ways than the limit of %d", cover.MaxLayers).
				WithFunction(p.function(m.variant).NameHash, "").
				WithFix("report on fewer builds at once, each with --lcov, and then on the LCOV files")
		}
	}
	return nil
}

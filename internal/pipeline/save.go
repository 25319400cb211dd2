package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// saver makes the snapshot of a measurement. No filter and no rule plays a part,
// so that whoever reads the snapshot can choose their own.
type saver struct {
	measurement
	// choice reports the project's own files, and knows where all are.
	choice     *source.Choice
	repository *srcpath.Repository
}

// encodeSnapshot returns the bytes of the file. The names must be resolved. It changes nothing, so calls may overlap.
func (m measurement) encodeSnapshot(ctx context.Context, finder *source.Finder) ([]byte, error) {
	recorded := m.recordedSources()
	// What there is to say of the sources' places, the reader of the snapshot finds out anew.
	choice, _ := finder.Unfiltered().Choose(ctx, recorded)
	root := finder.RepositoryOf(slices.Sorted(maps.Values(choice.Reported)))
	s := saver{measurement: m, choice: choice, repository: &srcpath.Repository{Root: root}}

	everything := map[string]string{}
	for path := range recorded {
		everything[path] = choice.Local(path)
	}
	result, err := m.plan.WithPaths(everything).Apply(ctx, m.runs, m.in.Builds.Saved.Runs...)
	if err != nil {
		return nil, err
	}
	flats, _ := m.lineCountsOf(everything)
	result.Program.Names = m.in.Names
	result.Program.AddFlat(flats)

	saved := snapshot.Snapshot{
		Header: s.header(ctx, result.ExplainRuns(ctx, m.in.Names)),
		Flats:  m.savedFlats(m.lines.BySource, s.spellRecorded),
	}
	if root != finder.Repository() {
		saved.Header.Repository = root
	}
	var variants []uint32
	par.Both(func() { saved.Sources = s.sources(ctx, result.Program) }, func() {
		saved.Code, saved.Runs, variants = result.Export(s.catalogPaths())
		saved.Names = m.namesOf(&saved.Code)
	})
	saved.Tests = s.savedTests(ctx, variants)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return saved.Encode(m.hasOriginals())
}

func (m measurement) namesOf(code *snapshot.Code) (names []string) {
	for _, function := range code.Functions {
		name, _ := m.in.Names.Lookup(function.NameHash)
		names = append(names, name)
	}
	return names
}

// spell returns the path that a snapshot gives to a file on this machine.
func (s *saver) spell(local string) string {
	if relative := s.repository.Relative(local); relative != local {
		return snapshot.RepositoryPath(relative)
	}
	return local
}

func (s *saver) spellRecorded(recorded string) string { return s.spell(s.choice.Local(recorded)) }

func (s *saver) catalogPaths() (paths []string) {
	for _, recorded := range s.in.Builds.Catalog.Paths {
		paths = append(paths, s.spellRecorded(recorded))
	}
	return paths
}

// header adds what the original inputs say to what the snapshots among them did.
func (s *saver) header(ctx context.Context, ofRuns diag.List) snapshot.Header {
	own := snapshot.Header{
		Digests:  load.CountDigests(s.runs, s.lines),
		Inputs:   s.originalInputs(s.plan.WithPaths(s.choice.Reported)),
		Warnings: snapshot.WarningsOf(slices.Concat(s.in.NameFunctions(ctx, s.ofOriginals), ofRuns)),
	}
	if s.hasOriginals() && git.IsRoot(s.repository.Root) {
		// A repository may have no commit yet, or git may be missing.
		if commit, err := git.Commit(ctx, s.repository.Root, "HEAD"); err == nil {
			own.Commits = []string{commit}
		}
		if len(own.Commits) > 0 && len(s.tests) > 0 {
			own.Uncommitted = uncommitted(ctx, s.repository.Root)
		}
	}
	for _, recorded := range s.unlistedSources() {
		own.Unlisted = append(own.Unlisted, s.spellRecorded(recorded))
	}
	slices.Sort(own.Unlisted)
	own.Add(&s.in.Builds.Saved.Header)
	return own
}

// savedFlats returns line counts, which are by recorded path, as a snapshot has them.
func (m measurement) savedFlats(
	bySource map[string][]cover.Flat, spell func(string) string,
) (files []snapshot.FileFlats) {
	for recorded, flats := range bySource {
		file := snapshot.FileFlats{
			Path:     spell(recorded),
			Flats:    flats,
			Names:    map[uint64]string{},
			Negative: m.lines.Negative[recorded],
		}
		for _, flat := range flats {
			for _, function := range flat.Functions {
				file.Names[function.NameHash], _ = m.in.Names.Lookup(function.NameHash)
			}
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b snapshot.FileFlats) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// sources describes the project's own files, from the snapshots among the inputs and from their text.
func (s *saver) sources(ctx context.Context, program *cover.Program) []snapshot.Source {
	isOwn := map[string]bool{}
	for _, local := range s.choice.Reported {
		isOwn[local] = true
	}
	savedTexts := s.savedTexts(s.choice)
	hasOriginals := s.hasOriginals()
	reader := textReader{program: program, rules: policy.ForSnapshots(), macroPaths: s.macroPaths(s.choice)}
	readers := slices.Repeat([]textReader{reader}, par.Workers(ctx))
	sources := make([]snapshot.Source, program.Len())
	par.Each(ctx, program.Len(), func(worker, index int) {
		local := program.Path(index)
		texts := savedTexts[local]
		// A sum of snapshots may be made in another checkout than they were, whose text then says nothing of them.
		if isOwn[local] && (hasOriginals || len(texts) == 0) {
			if text, isRead := readers[worker].read(index); isRead {
				texts = snapshot.AddText(texts, text)
			}
		}
		sources[index] = snapshot.Source{Path: s.spell(local), Texts: texts}
	})
	sources = slices.DeleteFunc(sources, func(source snapshot.Source) bool { return len(source.Texts) == 0 })
	slices.SortFunc(sources, func(a, b snapshot.Source) int { return cmp.Compare(a.Path, b.Path) })
	return sources
}

// textReader describes the files of a program for one goroutine, reusing its storage.
type textReader struct {
	program    *cover.Program
	rules      *policy.Rules
	macroPaths []string

	viewer cover.Viewer
	text   source.File
}

// read reports false for a file that is missing, or is not what was compiled.
func (r *textReader) read(index int) (text snapshot.Text, isRead bool) {
	if r.text.Read(r.program.Path(index)) != nil {
		return text, false
	}
	file := r.viewer.View(r.program, index)
	if r.text.Misfit(file) != 0 {
		return text, false
	}
	subject := policy.Subject{File: file, Text: &r.text, Names: r.program.Names, MacroPaths: r.macroPaths}
	return snapshot.Text{Digest: r.text.Digest(), Cuts: r.rules.Cuts(&subject)}, true
}

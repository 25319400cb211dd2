package impact

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// tree is the sources of today, and how they differ from earlier ones. It belongs to one goroutine.
type tree struct {
	Change
	root   string
	record *Record
	edited map[string]*versions
	// doubts are about the differences that are no edits of sources.
	doubts doubts

	// sources has today's text of all that git tracks or the record has code in. It is filled if any is edited.
	sources map[string]*source.File
	graph   *includeGraph
	// isBuildPackage has the folder of each of cargo's packages.
	isBuildPackage map[string]bool
}

// versions are the texts of a source file.
type versions struct {
	today *source.File
	// earlier has that of the base and those of the recorded commits, unless they are today's.
	earlier []*source.File
	// recorded is the pieces of the one whose lines the record has, or nil.
	recorded []source.Piece
}

// countEndings are those of the files that a measured program leaves wherever it runs.
var countEndings = []string{".profraw", ".gcda", ".gcno"}

func readTree(ctx context.Context, record *Record, change Change) (*tree, error) {
	t := &tree{Change: change, root: record.repository.Root, record: record, edited: map[string]*versions{}}
	tracked, untracked, err := git.Files(ctx, t.root)
	if err != nil {
		return nil, err
	}
	for _, path := range untracked {
		if !t.IsUnrelated(path) && !slices.Contains(countEndings, filepath.Ext(path)) {
			t.doubts.add("%s is new, and git does not ignore it", path)
		}
	}
	if err := t.compareWith(ctx, t.Base); err != nil {
		return nil, err
	}
	if len(record.header.Commits) == 0 {
		t.doubts.add("the snapshot does not say at which commit it was recorded")
	}
	for _, commit := range record.header.Commits {
		if commit != t.Base && t.compareWith(ctx, commit) != nil {
			t.doubts.add("git lacks commit %.12s, at which the snapshot was recorded", commit)
		}
	}
	t.findRecordedTexts()
	if len(t.edited) > 0 {
		t.findBuildPackages(tracked)
		t.readSources(slices.AppendSeq(tracked, maps.Keys(record.code)))
	}
	return t, nil
}

// read returns nil for a file that cannot be read.
func (t *tree) read(path string) *source.File {
	file := new(source.File)
	if file.Read(srcpath.Resolve(t.root, path)) != nil {
		return nil
	}
	return file
}

func (t *tree) compareWith(ctx context.Context, commit string) error {
	differences, err := git.Differences(ctx, t.root, commit)
	for _, difference := range differences {
		switch path := difference.Path; {
		case t.IsUnrelated(path):
		case difference.Oddity != "":
			t.doubts.add("%s %s", path, difference.Oddity)
		case !source.HasPieces(path):
			t.doubts.add("%s has changed, and is no C, C++ or Rust source", path)
		default:
			t.addVersion(ctx, path, commit)
		}
	}
	return err
}

func (t *tree) addVersion(ctx context.Context, path, commit string) {
	today := t.read(path)
	contents, err := git.Blob(ctx, t.root, commit, path)
	if today == nil || err != nil {
		t.doubts.add("%s has changed, and cannot be read", path)
		return
	}
	if t.edited[path] == nil {
		t.edited[path] = &versions{today: today}
	}
	earlier := new(source.File)
	earlier.Set(path, contents)
	t.edited[path].earlier = append(t.edited[path].earlier, earlier)
}

// findRecordedTexts makes sure that each file was recorded with a text that is at hand.
func (t *tree) findRecordedTexts() {
	const lost = "%s was recorded with a text that neither git nor the work tree has"
	for _, path := range t.record.header.Uncommitted {
		if len(t.record.texts[path]) == 0 && !t.IsUnrelated(path) {
			t.doubts.add("%s had uncommitted changes when the snapshot was recorded", path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(t.record.texts)) {
		texts := t.record.texts[path]
		fitsAll := func(file *source.File) bool {
			return !slices.ContainsFunc(texts, func(text snapshot.Text) bool { return !fits(file, &text) })
		}
		file := t.edited[path]
		if file == nil {
			// One that is missing is output of the build, or else git has told of it.
			if today := t.read(path); today != nil && !fitsAll(today) && !t.IsUnrelated(path) {
				t.doubts.add(lost, path)
			}
			continue
		}
		known := append(slices.Clone(file.earlier), file.today)
		if at := slices.IndexFunc(known, fitsAll); at >= 0 {
			file.recorded = known[at].Pieces()
		} else {
			t.doubts.add(lost, path)
		}
	}
}

// fits reports a file that has the code of a recorded text, on the same lines.
func fits(file *source.File, text *snapshot.Text) bool {
	return file.Sum() == text.Sum || slices.Equal(file.Digest().Lines, text.Lines)
}

// readSources takes some paths, of which those outside the repository count only if they are the project's own.
func (t *tree) readSources(paths []string) {
	t.sources = map[string]*source.File{}
	for _, path := range paths {
		isForeign := filepath.IsAbs(path) && len(t.record.texts[path]) == 0
		isSource := source.HasPieces(path) || mayInclude(path) || len(t.record.code[path]) > 0
		if t.sources[path] != nil || isForeign || !isSource {
			continue
		}
		if file := t.read(path); file != nil {
			if file.Language == source.Unlexed {
				file.Language = source.CFamily
			}
			t.sources[path] = file
		}
	}
}

// sourcesWhere lists, in order, the files whose text of today passes a test.
func (t *tree) sourcesWhere(passes func(*source.File) bool) (paths []string) {
	for path, file := range t.sources {
		if passes(file) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (t *tree) mentioning(name string) []string {
	return t.sourcesWhere(func(file *source.File) bool { return file.Mentions(name) })
}

func (t *tree) isEmbedded(path string) bool {
	return len(t.sourcesWhere(func(file *source.File) bool { return file.Embeds(path) })) > 0
}

// isOnlyIn reports a name that no source of the other era has.
func (t *tree) isOnlyIn(own era, name string) bool {
	today := t.mentioning(name)
	if own == before {
		return len(today) == 0
	}
	for _, file := range t.edited {
		if slices.ContainsFunc(file.earlier, func(text *source.File) bool { return text.Mentions(name) }) {
			return false
		}
	}
	return !slices.ContainsFunc(today, func(path string) bool { return t.edited[path] == nil })
}

// sharesData asks all versions of a file.
func (t *tree) sharesData(path string) bool {
	if file := t.edited[path]; file != nil && slices.ContainsFunc(file.earlier, (*source.File).SharesData) {
		return true
	}
	return t.sources[path] == nil || t.sources[path].SharesData()
}

package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/progress"
	"github.com/profcov/profcov/internal/symtab"
)

// Saved is the sum of the snapshots among the inputs. Their functions are in the catalog beside those
// of the binaries, and their counts were matched when they were saved. The zero value is no snapshot.
type Saved struct {
	// Files are those that were added.
	Files  []*input.File
	Header snapshot.Header
	// Roles is indexed as the catalog's functions are, and may be shorter.
	Roles []snapshot.Role
	// The Function of a run indexes the catalog's functions.
	Runs []snapshot.Run
	// Tests is in the order of names. It is filled only under Options.Tests.
	Tests []Test
	// Texts has the versions of each source file, by resolved path.
	Texts map[string][]snapshot.Text
	// IsListed has the resolved paths of the code. It is false if each snapshot with that path has it as unlisted.
	IsListed map[string]bool
	// Warnings are the header's, ready to show.
	Warnings diag.List
	// Problems are those of adding the snapshots. No other input can make up for an error among them.
	Problems diag.List

	lines lineSum
	// digestHolders has, for each of the header's digests, the path of a snapshot that has it.
	digestHolders map[string]string
	// passedOver are those that a search found beside the counts that they may have been made from.
	passedOver []*input.File
}

// RoleOf returns the highest role that a snapshot gives to one of the catalog's functions.
func (s *Saved) RoleOf(function uint32) snapshot.Role {
	if int(function) >= len(s.Roles) {
		return snapshot.Absent
	}
	return s.Roles[function]
}

// snapshotReader adds up snapshots on several workers. It holds the sum, and one snapshot for each worker.
type snapshotReader struct {
	options Options
	names   *symtab.Table
	catalog *covmap.Catalog

	mu    sync.Mutex
	saved Saved
	// runIndex finds the run of a function in saved.Runs.
	runIndex hashtab.Index
	// The shards of one build have equal code and sources, which need to be read only once.
	recentCode  map[uint64]*importedCode
	seenSources hashtab.Index
	// seenNames has those of the functions in flats.
	seenNames hashtab.Index
}

// readSnapshots must come before the catalog is decoded. It reads none unless options.ResolveSaved is set.
func readSnapshots(
	ctx context.Context, set *input.Set, names *symtab.Table, catalog *covmap.Catalog, options Options,
) Saved {
	files := set.OfKind(input.Snapshot)
	if len(files) == 0 || options.ResolveSaved == nil {
		return Saved{}
	}
	r := snapshotReader{options: options, names: names, catalog: catalog, recentCode: map[uint64]*importedCode{}}
	r.saved.Texts = map[string][]snapshot.Text{}
	r.saved.IsListed = map[string]bool{}
	files, r.saved.passedOver = withoutOldSnapshots(set, files)
	shards := r.saved.chooseShards(ctx, files)

	meter := progress.Begin(ctx, "adding", len(shards))
	failures := make([]error, len(shards))
	par.Each(ctx, len(shards), func(_, i int) {
		failures[i] = withSnapshot(shards[i].file, func(contents *snapshot.Reader) error {
			return r.add(&shards[i], contents)
		})
		meter.Step()
	})
	for _, err := range failures {
		r.saved.Problems = r.saved.Problems.With(err)
	}
	return r.saved
}

// withSnapshot lends out a snapshot that is whole. Its error names the file.
func withSnapshot(file *input.File, use func(*snapshot.Reader) error) error {
	err := file.Borrow(func(data []byte) error {
		contents, err := snapshot.Open(data)
		if err != nil {
			return err
		}
		return use(contents)
	})
	if err != nil {
		return diag.From(err, diag.InputUnreadable).In(file.Path)
	}
	return nil
}

func (r *snapshotReader) add(shard *shardFile, contents *snapshot.Reader) error {
	resolve := func(paths []string) []string {
		return r.options.ResolveSaved(paths, shard.file.Path, shard.header.Repository)
	}
	code := r.codeFor(contents.CodeKey())
	code.once.Do(func() { code.functions, code.err = r.importCode(shard.file, contents, code.remembering(resolve)) })
	if code.err != nil {
		return code.err
	}
	runs, err := contents.Runs(len(code.functions))
	if err != nil {
		return err
	}
	r.addRuns(runs, code.functions)
	r.addListed(code, shard.header.Unlisted)
	flatPaths, err := r.addFlats(contents, resolve)
	if err == nil && r.options.Tests {
		err = r.addTests(shard.file, contents, code.functions, flatPaths)
	}
	if err != nil {
		return err
	}
	return r.addSources(contents, resolve)
}

// addRuns takes the storage of the runs.
func (r *snapshotReader) addRuns(runs []snapshot.Run, functions []uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, run := range runs {
		run.Function = functions[run.Function]
		at, isNew := r.runIndex.Intern(uint64(run.Function), len(r.saved.Runs))
		if isNew {
			r.saved.Runs = append(r.saved.Runs, run)
		} else {
			r.saved.Runs[at].Add(&run.Run)
		}
	}
}

// addFlats returns what their paths were resolved to.
func (r *snapshotReader) addFlats(
	contents *snapshot.Reader, resolve func([]string) []string,
) (map[string]string, error) {
	files, err := contents.Flats()
	if err != nil || len(files) == 0 {
		return nil, err
	}
	paths := resolve(pathsOf(files, func(file snapshot.FileFlats) string { return file.Path }))

	r.mu.Lock()
	defer r.mu.Unlock()
	var entries []symtab.Entry
	resolved := map[string]string{}
	for i, file := range files {
		resolved[file.Path] = paths[i]
		r.saved.lines.add(paths[i], file.Negative, file.Flats...)
		for hash, name := range file.Names {
			if _, isNew := r.seenNames.Intern(hash, 0); isNew && name != "" {
				entries = append(entries, symtab.Entry{Hash: hash, Name: name})
			}
		}
	}
	r.names.Add(entries)
	return resolved, nil
}

func (r *snapshotReader) addSources(contents *snapshot.Reader, resolve func([]string) []string) error {
	key := contents.SourcesKey()
	r.mu.Lock()
	_, isNew := r.seenSources.Intern(key, 0)
	r.mu.Unlock()
	if !isNew {
		return nil
	}
	sources, err := contents.Sources()
	if err != nil {
		return err
	}
	paths := resolve(pathsOf(sources, func(source snapshot.Source) string { return source.Path }))

	r.mu.Lock()
	defer r.mu.Unlock()
	for i, source := range sources {
		for _, text := range source.Texts {
			r.saved.Texts[paths[i]] = snapshot.AddText(r.saved.Texts[paths[i]], text)
		}
	}
	return nil
}

func pathsOf[T any](items []T, pathOf func(T) string) []string {
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = pathOf(item)
	}
	return paths
}

// checkRuns refuses counters that do not fit their mappings, once those are decoded.
func (s *Saved) checkRuns(catalog *covmap.Catalog) {
	misfits := func(run snapshot.Run) bool {
		return !fitsShape(&run.Run, definitionOf(catalog, run.Function).Shape)
	}
	if slices.ContainsFunc(s.Runs, misfits) {
		s.Runs = nil
		s.Problems = append(s.Problems, snapshot.Damaged("a function has fewer counters than its mapping needs"))
	}
}

func fitsShape(run *cover.Run, shape *cover.Shape) bool {
	isShort := func(counts []uint64) bool { return len(counts) < shape.Counters }
	return shape != nil && (run.Counts == nil || !isShort(run.Counts)) && !slices.ContainsFunc(run.Damaged(), isShort)
}

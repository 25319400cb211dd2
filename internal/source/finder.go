// Package source knows the source files: where a recorded path is on this
// machine, whether it belongs in the report, and what its text is.
package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/srcpath"
)

// Finder applies a user's settings to the paths that compilers recorded. It serves one
// operation, since it remembers which mappings were used. Any number of goroutines can use it.
type Finder struct {
	// Filter has the current folder as its root.
	Filter srcpath.Filter
	// Root is the source root, where moved sources are looked for. If it is empty, they are not.
	Root string

	resolver  *srcpath.Resolver
	spellings *spellings
	// takesPathsAsRecorded is set by WithoutSearch.
	takesPathsAsRecorded bool
	spell                func(directory, name string) string
}

// NewFinder takes folders as users write them, from the current one.
func NewFinder(settings *config.Sources) *Finder {
	var folder string
	if settings.Folder != "" {
		folder = srcpath.Resolve("", settings.Folder)
	}
	f := &Finder{
		Filter: srcpath.Filter{Include: settings.Include, Exclude: settings.Exclude, AllFiles: settings.AllFiles, Root: folder},
		Root:   folder,
	}
	f.Filter.Roots = settings.GlobFolders
	if settings.Root != "" {
		f.Root = srcpath.Resolve(folder, settings.Root)
	}
	f.resolver = &srcpath.Resolver{Root: f.Root}
	f.spellings = new(spellings)
	f.spell = settings.Spell
	for _, m := range settings.MapPaths {
		resolved := srcpath.Mapping{From: srcpath.Resolve("", m.From), To: srcpath.Resolve(folder, m.To)}
		f.resolver.Mappings = append(f.resolver.Mappings, resolved)
	}
	return f
}

// Unfiltered returns a finder that has seen the same paths, and leaves out only the files of the toolchain.
func (f *Finder) Unfiltered() *Finder {
	unfiltered := *f
	unfiltered.Filter = srcpath.Filter{Root: f.Filter.Root}
	return &unfiltered
}

// WithoutSearch returns a finder that looks for no missing file. One that a baseline has may well have been deleted.
func (f *Finder) WithoutSearch() *Finder {
	plain := *f
	plain.takesPathsAsRecorded = true
	return &plain
}

// Resolve returns the path that identifies a recorded file, with --map-path applied and links
// followed, so that all ways to one file give one path. Choose says how that file is spelled in a report.
func (f *Finder) Resolve(directory, name string) string {
	if f.spell != nil {
		return f.spell(directory, name)
	}
	resolved, relative := f.resolver.ResolveRelative(directory, name)
	return f.spellings.identify(resolved, relative)
}

// Recorded has, by resolved path, the files that have code, and what vouches for each.
type Recorded map[string]Evidence

// Evidence says which inputs have a source file.
type Evidence struct {
	// OnlySpare is set if, of the binaries, only those without a profile have it.
	OnlySpare bool
	// LineCounts is set if a gcov or LCOV file has it.
	LineCounts bool
}

// Choice is the fate of the recorded files.
type Choice struct {
	// Moved has the local path of each file whose resolved path is not that.
	Moved map[string]string
	// Reported has the local path of each file that is in the report.
	Reported map[string]string
	// Toolchain and Filtered count the files that are left out, and Found the reported ones that were moved.
	Toolchain, Filtered, Found int
}

// Local returns where a recorded file is on this machine, as far as that is known.
func (c *Choice) Local(recorded string) string { return cmp.Or(c.Moved[recorded], recorded) }

// Choose finds the recorded files and filters them. Call it once all paths have been resolved.
func (f *Finder) Choose(ctx context.Context, recorded Recorded) (*Choice, diag.List) {
	paths := slices.Sorted(maps.Keys(recorded))
	choice := &Choice{Moved: f.spellings.preferred(f.Filter.Root), Reported: map[string]string{}}
	spelled := make([]string, len(paths))
	for i, path := range paths {
		spelled[i] = choice.Local(path)
	}
	slices.Sort(spelled)
	// A file that is missing has no links to follow, so its two paths are the same.
	moved, problems := f.findMoved(ctx, spelled)
	maps.Copy(choice.Moved, moved)

	leftovers := f.leftovers(recorded, moved)
	usedPatterns := map[string]bool{}
	for _, path := range paths {
		if leftovers[path] {
			continue
		}
		local := choice.Local(path)
		switch f.Filter.Judge(local, usedPatterns) {
		case srcpath.Toolchain:
			choice.Toolchain++
		case srcpath.Filtered:
			choice.Filtered++
		case srcpath.Kept:
			choice.Reported[path] = local
			if moved[path] != "" {
				choice.Found++
			}
		}
	}

	gone := diag.New(diag.Note, diag.SourceMissing,
		"left out source files that are gone, and that only binaries without a profile have").
		WithItems(slices.Collect(maps.Keys(leftovers)))
	return choice, slices.Concat(problems, gone.IfAny(), f.explainUnused(usedPatterns))
}

// leftovers returns the sources that are gone and that only unprofiled binaries have, such as the
// old tests in cargo's target folder. Where no source at all is at hand, being gone says nothing.
func (f *Finder) leftovers(recorded Recorded, moved map[string]string) map[string]bool {
	exists := func(path string) bool { return moved[path] != "" || srcpath.IsFile(path) }
	gone := map[string]bool{}
	for path, evidence := range recorded {
		if evidence.OnlySpare && !evidence.LineCounts && f.Filter.IsOwn(path) && !exists(path) {
			gone[path] = true
		}
	}
	if len(gone) == 0 {
		return nil
	}
	for path, evidence := range recorded {
		if !evidence.OnlySpare && f.Filter.IsOwn(path) && exists(path) {
			return gone
		}
	}
	return nil
}

// explainUnused names the globs and mappings that had no effect, which are most likely slips.
func (f *Finder) explainUnused(usedPatterns map[string]bool) diag.List {
	patterns := slices.Concat(f.Filter.Include, f.Filter.Exclude)
	patterns = slices.DeleteFunc(patterns, func(pattern string) bool { return usedPatterns[pattern] })
	globs := diag.New(diag.Note, diag.PatternUnused, "patterns that match no source file").WithItems(patterns)
	mappings := diag.New(diag.Note, diag.PatternUnused, "--map-path names folders that hold no recorded path").
		WithItems(f.resolver.Unused())
	return slices.Concat(globs.IfAny(), mappings.IfAny())
}

package load

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
)

// This file decides which snapshots count, so that no counts are added twice.

// shardFile is a snapshot with its header.
type shardFile struct {
	file   *input.File
	header *snapshot.Header
}

// chooseShards returns the snapshots that have a shard which the others lack, and adds up their headers.
func (s *Saved) chooseShards(ctx context.Context, files []*input.File) (chosen []shardFile) {
	candidates := s.readHeaders(ctx, files)
	// A sum goes before its parts, so that they are the ones to be passed over.
	slices.SortFunc(candidates, func(a, b shardFile) int {
		return cmp.Or(cmp.Compare(len(b.header.Shards), len(a.header.Shards)), cmp.Compare(a.file.Path, b.file.Path))
	})
	repeated := diag.Warnf(diag.SnapshotRepeated, "snapshots whose counts are there already are not added again").
		WithFix("give each shard once; if these are from different jobs, check that each job ran its own tests")
	overlapping := diag.Warnf(diag.SnapshotRepeated, "snapshots have some shards in common, whose counts are added twice").
		WithFix("give the shards themselves, or sums that do not overlap")
	holders := map[string]string{}
	s.digestHolders = map[string]string{}
	for _, candidate := range candidates {
		holder, repeats := candidate.claimShards(holders)
		switch {
		case repeats > 0 && repeats == len(candidate.header.Shards):
			repeated.Items = append(repeated.Items, fmt.Sprintf("%s is in %s", candidate.file.Path, holder))
			continue
		case repeats > 0:
			overlapping.Items = append(overlapping.Items, fmt.Sprintf("%s and %s", holder, candidate.file.Path))
		case candidate.file.Weight > 1:
			repeated.Items = append(repeated.Items, candidate.file.Path+" is given more than once")
		}
		chosen = append(chosen, candidate)
		s.Files = append(s.Files, candidate.file)
		s.Header.Add(candidate.header)
		for _, digest := range candidate.header.Digests {
			s.digestHolders[digest] = candidate.file.Path
		}
	}
	s.Problems = append(s.Problems, repeated.IfAny()...)
	// The counts stay too high in any snapshot that is made from these.
	s.Header.Warnings = append(s.Header.Warnings, snapshot.WarningsOf(overlapping.IfAny())...)
	s.Header = s.Header.Tidy()
	s.Warnings = attributeWarnings(s.Header.Warnings, chosen)
	return chosen
}

// readHeaders leaves out the files that are damaged, with an error for each.
func (s *Saved) readHeaders(ctx context.Context, files []*input.File) (whole []shardFile) {
	headers := make([]*snapshot.Header, len(files))
	failures := make([]error, len(files))
	par.Each(ctx, len(files), func(_, i int) {
		failures[i] = withSnapshot(files[i], func(contents *snapshot.Reader) (err error) {
			headers[i], err = contents.Header()
			return err
		})
	})
	for i, file := range files {
		s.Problems = s.Problems.With(failures[i])
		if failures[i] == nil && headers[i] != nil {
			whole = append(whole, shardFile{file: file, header: headers[i]})
		}
	}
	return whole
}

// claimShards enters the file as the holder of the shards that have none. It counts the others, and returns one holder.
func (f *shardFile) claimShards(holders map[string]string) (holder string, repeats int) {
	for _, shard := range f.header.Shards {
		if other, isHeld := holders[shard]; isHeld {
			holder = other
			repeats++
		} else {
			holders[shard] = f.file.Path
		}
	}
	return holder, repeats
}

// attributeWarnings says which of several snapshots each warning came with.
func attributeWarnings(warnings []snapshot.Warning, shards []shardFile) (problems diag.List) {
	carriers := map[string][]string{}
	for _, shard := range shards {
		for _, warning := range shard.header.Warnings {
			key := fmt.Sprint(warning)
			carriers[key] = append(carriers[key], shard.file.Path)
		}
	}
	for _, warning := range warnings {
		problem := warning.Diagnostic()
		switch paths := carriers[fmt.Sprint(warning)]; {
		case len(shards) == 1 || len(paths) == 0:
		case len(paths) == 1:
			problem.WithNote("this was so when %s was saved", paths[0])
		default:
			problem.WithNote("this was so when %s and %d more were saved", paths[0], len(paths)-1)
		}
		problems = append(problems, problem)
	}
	return problems
}

// withoutOldSnapshots passes over those that a search found in a folder
// that also holds profiles or gcov's data, since they may be made from those.
func withoutOldSnapshots(set *input.Set, files []*input.File) (kept, passedOver []*input.File) {
	counts := set.OfKind(input.Profiles | input.GcovData | input.GcovStream)
	folders := slices.DeleteFunc(slices.Clone(set.Folders), func(folder string) bool {
		return !slices.ContainsFunc(counts, func(file *input.File) bool { return holds(folder, file.Path) })
	})
	return partitionFound(files, folders)
}

// namesOtherSources reports a snapshot that cannot be a report on the builds beside it.
func namesOtherSources(file *input.File, knownNames map[string]bool) bool {
	var sources []snapshot.Source
	err := withSnapshot(file, func(contents *snapshot.Reader) (err error) {
		sources, err = contents.Sources()
		return err
	})
	isOther := func(source snapshot.Source) bool { return !knownNames[path.Base(source.Path)] }
	return err != nil || slices.ContainsFunc(sources, isOther)
}

package llvmcompat

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
)

// findWriters searches for the binaries of the raw profiles that have only counters, once for each build ID.
// It returns those that it finds, and an error for each profile that is left without one.
func (s *BinarySearch) findWriters(ctx context.Context, in *load.Inputs) (paths []string, problems diag.List) {
	pathOf := map[string]string{}
	isFound := func(id string) bool {
		if _, wasSought := pathOf[id]; !wasSought {
			path, failures := s.find(ctx, id)
			pathOf[id] = path
			problems = append(problems, failures...)
			if path != "" {
				paths = append(paths, path)
			}
		}
		return pathOf[id] != ""
	}
	for order, file := range in.Runs.Files {
		// A header is kept only if a part of the file has no records.
		if file.Header == nil {
			continue
		}
		ids := file.Header.BuildIDs
		if len(ids) > 0 && !slices.ContainsFunc(ids, isFound) {
			missing := diag.Errorf(diag.BinaryMissing, "Missing build ID: %x", ids[0]).In(in.Set.Files[order].Path).
				WithFix("put the binary in a -debug-file-directory as .build-id/%x/%x.debug", ids[0][:1], ids[0][1:])
			problems = append(problems, missing)
		}
	}
	return paths, problems
}

// read reads the inputs of a merge, and returns the paths of the binaries that hold records for them.
func (r *MergeRequest) read(ctx context.Context) (in *load.Inputs, binaries []string, problems diag.List) {
	set, unlisted := input.List(ctx, r.entries(), r.Stdin)
	options := load.Options{Literal: true}
	in, unread := load.Read(ctx, set, options)
	if r.Search == nil {
		return in, r.Binaries, slices.Concat(unlisted, unread)
	}
	binaries, notFound := r.Search.findWriters(ctx, in)
	// Only the profiles could say which binaries are needed, so they are read again.
	set, moreUnlisted := set.Extended(ctx, binaryEntries(binaries...), r.Stdin)
	in, unread = load.Read(ctx, set, options)
	return in, binaries, slices.Concat(unlisted, moreUnlisted, unread, notFound)
}

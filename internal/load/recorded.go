package load

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/recording"
)

// recordedRuns returns the sums of a recording, as if its profiles had been files of the set.
func (r *runReader) recordedRuns(c *correlator) (runs []Run) {
	r.report(r.options.Recording.Correlate(c.recordsFor)...)
	sums, problems := r.options.Recording.Sums.Profiles()
	r.report(problems...)
	// The tests ended in any order.
	byPath := func(a, b *profile.Profile) int { return strings.Compare(a.Origin.Path, b.Origin.Path) }
	slices.SortStableFunc(sums, byPath)
	for _, sum := range sums {
		file := &input.File{Path: sum.Origin.Path, Kind: input.RawProfile, Found: true}
		runs = append(runs, Run{Profile: sum, File: file})
	}
	return runs
}

// recordedGcov returns a file for each .gcda of a recording, which may be nil.
func recordedGcov(r *recording.Recording) map[*input.File]*recording.GcovData {
	if r == nil {
		return nil
	}
	files := map[*input.File]*recording.GcovData{}
	for _, data := range r.Gcov {
		files[input.Compressed(data.Path, input.GcovData, data.Compressed)] = data
	}
	return files
}

// asOftenAsWritten repeats the files that several tests wrote alike.
func (r *lineReader) asOftenAsWritten(files []*input.File) (repeated []*input.File) {
	for _, file := range files {
		times := 1
		if data := r.counts.recorded[file]; data != nil {
			times = data.Times
		}
		repeated = append(repeated, slices.Repeat([]*input.File{file}, times)...)
	}
	return repeated
}

// GcovShare is what one .gcda file counted.
type GcovShare struct {
	// Recorded is nil for a file on disk. Prefix is then the folder that GCOV_PREFIX put it in, or "".
	Recorded *recording.GcovData
	Prefix   string
	// Flats has only what ran, by resolved path.
	Flats map[string][]cover.Flat
	// Lost is set if some of the file could not be used.
	Lost bool
}

// GcovShares reads each .gcda file again, apart from the others of its notes. Their problems are known already.
func (c *LineCounts) GcovShares(
	ctx context.Context, in *Inputs, resolveSource func(directory, name string) string,
) (shares []GcovShare) {
	type pair struct{ notes, data *input.File }
	var pairs []pair
	for _, unit := range c.Gcov {
		for _, data := range unit.dataFiles {
			pairs = append(pairs, pair{notes: unit.File, data: data})
		}
	}
	var mu sync.Mutex
	par.Each(ctx, len(pairs), func(_, i int) {
		notes, data := pairs[i].notes, pairs[i].data
		share := GcovShare{Recorded: c.recorded[data], Prefix: gcovPrefix(notes, data)}
		share.Flats = map[string][]cover.Flat{}
		graphs, problems := readGcovFiles(notes, []*input.File{data})
		share.Lost = len(problems) > 0
		for _, source := range gcovSourcesOf(graphs, notes.Path, in.Names) {
			if flat := whatRan(source.flat); len(flat.Lines)+len(flat.Functions) > 0 {
				path := resolveSource("", source.path)
				share.Flats[path] = append(share.Flats[path], flat)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		shares = append(shares, share)
	})
	return shares
}

// gcovPrefix returns the folder of a .gcda without the end that it has in common with the folder of its notes.
func gcovPrefix(notes, data *input.File) string {
	built, _ := filepath.Abs(filepath.Dir(notes.Path))
	prefix, _ := filepath.Abs(filepath.Dir(data.Path))
	if prefix == built {
		return ""
	}
	for filepath.Base(prefix) == filepath.Base(built) && filepath.Dir(prefix) != prefix {
		prefix, built = filepath.Dir(prefix), filepath.Dir(built)
	}
	return prefix
}

// whatRan returns a flat without its idle parts, in storage of its own.
func whatRan(flat cover.Flat) cover.Flat {
	ran := cover.Flat{StartsAtBodies: flat.StartsAtBodies}
	ran.Lines = those(flat.Lines, func(line cover.Line) bool { return line.Count > 0 })
	ran.Functions = those(flat.Functions, func(function cover.FlatFunction) bool { return function.Count > 0 })
	ran.Conditions = those(flat.Conditions, func(c cover.FlatCondition) bool { return c.Decided[0] || c.Decided[1] })
	ran.Branches = those(flat.Branches, func(set cover.BranchSet) bool {
		return slices.ContainsFunc(set.Outcomes, func(outcome cover.FlatOutcome) bool { return outcome.Count > 0 })
	})
	return ran
}

func those[T any](all []T, isWanted func(T) bool) (wanted []T) {
	for _, item := range all {
		if isWanted(item) {
			wanted = append(wanted, item)
		}
	}
	return wanted
}

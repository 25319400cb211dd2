package load

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
)

func (r *lineReader) readTracefiles(ctx context.Context) {
	files := r.withoutOldReports(r.in.Set.OfKind(input.Tracefile))
	if len(files) == 0 {
		return
	}
	r.counts.Tracefiles = files
	r.report(input.ExplainOldOutputs(r.in.Set.OldReports)...)
	par.Each(ctx, len(files), func(_, i int) {
		err := files[i].Borrow(func(data []byte) error {
			r.addTracefile(files[i], data)
			return nil
		})
		if err != nil {
			r.report(diag.From(err, diag.InputUnreadable).Lost())
		}
	})
}

func (r *lineReader) addTracefile(file *input.File, data []byte) {
	records, problem := lcov.Read(data, r.in.Names)
	if problem != nil {
		r.report(problem.In(file.Path))
	}
	if problem == nil && len(records) == 0 {
		r.report(diag.Warnf(diag.TracefileEmpty, "the LCOV file has no lines, functions or branches").In(file.Path).Lost().
			WithFix("check that the step which wrote it ran instrumented code"))
	}
	for _, record := range records {
		for range file.Weight {
			r.add(record.Path, record.Flat, nil)
		}
	}
}

// withoutOldReports passes over the tracefiles that a search found in a
// folder that also holds a build or its counts, since they may be made from those.
func (r *lineReader) withoutOldReports(files []*input.File) []*input.File {
	if len(files) == 0 {
		return nil
	}
	kept, passedOver := partitionFound(files, r.buildFolders())
	r.explainPassedOver(passedOver, "LCOV file", hasOtherSources)
	return kept
}

// partitionFound sets apart the files that only a search found, and that lie in one of some folders.
func partitionFound(files []*input.File, folders []string) (others, within []*input.File) {
	for _, file := range files {
		holdsFile := func(folder string) bool { return holds(folder, file.Path) }
		if !file.Named && slices.ContainsFunc(folders, holdsFile) {
			within = append(within, file)
		} else {
			others = append(others, file)
		}
	}
	return others, within
}

// explainPassedOver gives a note for what may be earlier reports on the other inputs, and a warning for what cannot.
func (r *lineReader) explainPassedOver(
	files []*input.File, noun string, hasOthers func(file *input.File, knownNames map[string]bool) bool,
) {
	var dropped, foreign []string
	knownNames := sync.OnceValue(r.sourceNames)
	for _, file := range files {
		if hasOthers(file, knownNames()) {
			foreign = append(foreign, file.Path)
		} else {
			dropped = append(dropped, file.Path)
		}
	}
	note := diag.New(diag.Note, diag.ProfileSuperseded, "not using %s beside binaries or profiles, unless named",
		diag.Count(len(dropped), noun))
	r.report(note.WithItems(dropped).IfAny()...)
	warning := diag.Warnf(diag.ProfileSuperseded, "not using %s with sources that no other input has",
		diag.Count(len(foreign), noun)).WithFix("if its counts belong in the report, name it; otherwise remove it")
	r.report(warning.WithItems(foreign).IfAny()...)
}

// sourceNames has the base names of the sources read so far. Their folders may differ in an earlier report.
func (r *lineReader) sourceNames() map[string]bool {
	names := map[string]bool{}
	for _, source := range r.in.Builds.Catalog.Paths {
		names[path.Base(source)] = true
	}
	for source := range r.sum {
		names[path.Base(source)] = true
	}
	return names
}

// hasOtherSources reports a tracefile that cannot be a report on the builds beside it.
func hasOtherSources(file *input.File, knownNames map[string]bool) bool {
	hasOthers := false
	err := file.Borrow(func(data []byte) error {
		for source := range lcov.Sources(data) {
			hasOthers = hasOthers || !knownNames[path.Base(srcpath.Resolve("", source))]
		}
		return nil
	})
	return hasOthers || err != nil
}

// buildFolders returns the named folders that hold a binary, a profile or a file of gcov's.
func (r *lineReader) buildFolders() []string {
	var originals []string
	for _, b := range r.in.Builds.Binaries {
		originals = append(originals, b.Path)
	}
	for _, unit := range r.counts.Gcov {
		originals = append(originals, unit.Path)
		originals = append(originals, unit.Data...)
	}
	for order, file := range r.in.Runs.Files {
		if len(file.Parts) > 0 {
			originals = append(originals, r.in.Set.Files[order].Path)
		}
	}
	var folders []string
	for _, folder := range r.in.Set.Folders {
		if slices.ContainsFunc(originals, func(original string) bool { return holds(folder, original) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func holds(folder, file string) bool {
	relative, err := filepath.Rel(folder, file)
	return err == nil && filepath.IsLocal(relative)
}

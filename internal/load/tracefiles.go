package load

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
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
	buildFolders := r.buildFolders()
	var kept []*input.File
	var dropped []string
	for _, file := range files {
		holdsFile := func(folder string) bool { return holds(folder, file.Path) }
		if !file.Named && slices.ContainsFunc(buildFolders, holdsFile) {
			dropped = append(dropped, file.Path)
		} else {
			kept = append(kept, file)
		}
	}
	note := diag.New(diag.Note, diag.ProfileSuperseded, "not using %s beside binaries or profiles, unless named",
		diag.Count(len(dropped), "LCOV file"))
	r.report(note.WithItems(dropped).IfAny()...)
	return kept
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
		if slices.ContainsFunc(originals, func(path string) bool { return holds(folder, path) }) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

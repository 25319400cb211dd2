package engine

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/par"
)

func (l *loader) noteTracefile(_ *worker, order int, _ *fileio.Source) {
	in := l.inputs[order]
	if l.catalog != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tracefiles = append(l.tracefiles, in)
	} else if in.named {
		l.report(diag.Errorf(diag.Unsupported, "an LCOV file has the counts of lines, which cannot go into an LLVM profile").In(in.path).
			WithFix("profcov report combines LCOV files"))
	}
}

// dropOldReports passes over the tracefiles in a folder that holds a build or its counts, since they may be made from those.
func (l *loader) dropOldReports() {
	var originals, dropped []string
	for _, b := range l.binaries {
		originals = append(originals, b.Path)
	}
	for _, notes := range l.gcov {
		originals = append(append(originals, notes.Path), notes.Data...)
	}
	for _, in := range l.inputs {
		if len(in.parts) > 0 {
			originals = append(originals, in.path)
		}
	}
	holds := func(folder, path string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	}
	builds := slices.DeleteFunc(slices.Clone(l.folders), func(folder string) bool {
		return !slices.ContainsFunc(originals, func(path string) bool { return holds(folder, path) })
	})
	l.tracefiles = slices.DeleteFunc(l.tracefiles, func(in *input) bool {
		isOld := !in.named && slices.ContainsFunc(builds, func(folder string) bool { return holds(folder, in.path) })
		if isOld {
			dropped = append(dropped, in.path)
		}
		return isOld
	})
	if len(dropped) > 0 {
		l.report(diag.New(diag.Note, diag.ProfileSuperseded, "not using %s beside binaries or profiles, unless named", diag.Count(len(dropped), "LCOV file")).WithItems(dropped))
	}
}

func (l *loader) readTracefiles(ctx context.Context) {
	if len(l.tracefiles) == 0 {
		return
	}
	l.dropOldReports()
	par.Each(ctx, len(l.tracefiles), func(_, i int) {
		in := l.tracefiles[i]
		source, err := in.open()
		if err == nil {
			defer source.Close()
			err = source.Borrow(func(data []byte) error { l.addTracefile(in, data); return nil })
		}
		if err != nil {
			l.report(diag.From(err, diag.InputUnreadable).Lost())
		}
	})
}

func (l *loader) addTracefile(in *input, data []byte) {
	records, problem := lcov.Read(data, l.names)
	if problem != nil {
		l.report(problem.In(in.path))
	}
	for _, record := range records {
		for range in.weight {
			l.addFlat(record.Path, record.Flat, nil)
		}
	}
}

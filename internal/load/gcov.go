package load

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
)

// GcovUnit is a .gcno with the .gcda files that belong to it.
type GcovUnit struct {
	gcovFile
	// Data has the paths of the .gcda files.
	Data []string
	// Functions and FromClang are zero if the notes cannot be read.
	Functions int
	FromClang bool

	// dataFiles are the files that Data names.
	dataFiles []*input.File
}

// gcovFile is a .gcno or .gcda whose header has been read.
type gcovFile struct {
	*input.File
	gcov.Header
}

func (r *lineReader) readGcov(ctx context.Context) {
	units, unpaired := pairGcov(r.readGcovHeaders(ctx))
	r.report(unpaired...)
	// After a run that left only LLVM's profiles, the notes are those of some other build.
	isWanted := func(unit *GcovUnit) bool { return len(unit.Data) > 0 || !unit.OfBuild }
	if len(r.in.Runs.All) > 0 && !slices.ContainsFunc(units, isWanted) {
		return
	}
	sources := make([][]gcovSource, len(units))
	order := largestFirst(ctx, units)
	par.Each(ctx, len(units), func(_, i int) { sources[order[i]] = r.readGcovUnit(units[order[i]]) })

	var deleted []string
	isInPlace := r.ranInPlace(units, sources)
	isIdle, tested := idleBuilds(units, sources)
	for i, unit := range units {
		if isInPlace && len(unit.Data) == 0 && !unit.Named && r.isDeleted(unit, sources[i]) {
			deleted = append(deleted, unit.Path)
			continue
		}
		if isIdle[unit] {
			sources[i] = slices.DeleteFunc(sources[i], func(source gcovSource) bool { return tested[source.path] })
			if len(sources[i]) == 0 {
				continue
			}
		}
		r.counts.Gcov = append(r.counts.Gcov, unit)
		for _, source := range sources[i] {
			r.add(source.path, source.flat, source.negative)
		}
	}
	if len(deleted) > 0 {
		r.report(diag.New(diag.Note, diag.SourceMissing, "left out the notes of sources that no longer exist and did not run").
			WithItems(deleted).WithFix("delete these files; to count one, name it"))
	}
}

// largestFirst returns the indexes of units by the sizes of their notes, so that no worker ends on a large one alone.
func largestFirst(ctx context.Context, units []*GcovUnit) []int {
	order := make([]int, len(units))
	sizes := make([]int64, len(units))
	par.Each(ctx, len(units), func(_, i int) {
		order[i] = i
		if info, err := os.Stat(units[i].Path); err == nil {
			sizes[i] = info.Size()
		}
	})
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	return order
}

// gcovSource is what a unit holds for one source file.
type gcovSource struct {
	// path is as recorded.
	path     string
	flat     cover.Flat
	negative []uint64
}

// readGcovHeaders returns the files in the order of their paths.
func (r *lineReader) readGcovHeaders(ctx context.Context) []gcovFile {
	const headerSize = 16
	inputs := r.withStreamsSplit(r.in.Set.OfKind(input.GcovNotes | input.GcovData | input.GcovStream))
	inputs = slices.AppendSeq(inputs, maps.Keys(r.counts.recorded))
	files := make([]gcovFile, len(inputs))
	par.Each(ctx, len(inputs), func(_, i int) {
		head, err := inputs[i].Head(headerSize)
		if err != nil {
			r.report(input.Unreadable(err))
			return
		}
		header, err := gcov.ReadHeader(head)
		if err != nil {
			r.report(diag.From(err, diag.GcovMalformed).In(inputs[i].Path).Lost())
			return
		}
		files[i] = gcovFile{File: inputs[i], Header: header}
	})
	files = slices.DeleteFunc(files, func(file gcovFile) bool { return file.File == nil })
	slices.SortFunc(files, func(a, b gcovFile) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// readGcovUnit returns the sources that have code, or none if the notes cannot be read.
func (r *lineReader) readGcovUnit(unit *GcovUnit) []gcovSource {
	graphs, problems := readGcovFiles(unit.File, r.asOftenAsWritten(unit.dataFiles))
	r.report(problems...)
	if graphs == nil {
		return nil
	}
	unit.Functions = len(graphs.Functions)
	unit.FromClang = graphs.FromClang
	return gcovSourcesOf(graphs, unit.Path, r.in.Names)
}

// gcovSourcesOf returns the sources that have code, given the path of the notes. The graphs may be nil.
func gcovSourcesOf(graphs *gcov.Unit, notes string, names *symtab.Table) (sources []gcovSource) {
	if graphs == nil {
		return nil
	}
	for _, source := range graphs.Sources() {
		if len(source.Lines) > 0 {
			flat, negative := source.Flat(names)
			path := locateGcovSource(notes, graphs.Directory, source.Name)
			sources = append(sources, gcovSource{path: path, flat: flat, negative: negative})
		}
	}
	return sources
}

// locateGcovSource looks in the folders above the notes for a relative name, if the compiler did not record where it ran.
func locateGcovSource(notes, directory, name string) string {
	if srcpath.IsAbs(name) || srcpath.IsAbs(directory) {
		return srcpath.Resolve(directory, name)
	}
	folder, _ := filepath.Abs(notes)
	for folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return srcpath.Resolve(folder, name)
		}
	}
	return srcpath.Resolve("", name)
}

// ReadGcov returns notes with as much of their data as fits them, or nil if the notes cannot be read.
func ReadGcov(notes string, data []string) (*gcov.Unit, diag.List) {
	var dataFiles []*input.File
	for _, path := range data {
		dataFiles = append(dataFiles, &input.File{Path: path})
	}
	return readGcovFiles(&input.File{Path: notes}, dataFiles)
}

func readGcovFiles(notes *input.File, data []*input.File) (*gcov.Unit, diag.List) {
	var unit *gcov.Unit
	err := notes.Borrow(func(bytes []byte) (err error) {
		unit, err = gcov.ReadNotes(bytes)
		return err
	})
	if err != nil {
		return nil, diag.List{gcovProblem(notes.Path, err)}
	}
	var problems diag.List
	for _, file := range data {
		var stale []string
		err := file.Borrow(func(bytes []byte) (err error) {
			stale, err = unit.AddData(bytes)
			return err
		})
		if err != nil {
			problems = append(problems, gcovProblem(file.Path, err))
		}
		if len(stale) > 0 {
			d := diag.Warnf(diag.GcovStale, "functions differ from those in %s, and count as not covered", notes.Path)
			problems = append(problems, gcovProblem(file.Path, d.WithItems(stale)))
		}
	}
	return unit, problems
}

func gcovProblem(path string, err error) *diag.Diagnostic {
	d := diag.From(err, diag.InputUnreadable).In(path).Lost()
	if d.Code != diag.InputUnreadable {
		d.WithFix("delete the .gcda files, build again, and run the program again")
	}
	return d
}

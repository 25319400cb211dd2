package load

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
)

// GcovUnit is a .gcno with the .gcda files that belong to it.
type GcovUnit struct {
	gcovFile
	// Data has the paths of the .gcda files.
	Data []string
	// Functions and FromClang are zero if the notes cannot be read.
	Functions int
	FromClang bool
}

// gcovFile is a .gcno or .gcda whose header has been read.
type gcovFile struct {
	*input.File
	gcov.Header
}

func (r *lineReader) readGcov(ctx context.Context) {
	units := r.pairGcov(r.readGcovHeaders(ctx))
	// After a run that left only LLVM's profiles, the notes are those of some other build.
	isWanted := func(unit *GcovUnit) bool { return len(unit.Data) > 0 || !unit.OfBuild }
	if len(r.in.Runs.All) > 0 && !slices.ContainsFunc(units, isWanted) {
		return
	}
	r.counts.Gcov = units
	par.Each(ctx, len(units), func(_, i int) { r.readGcovUnit(units[i]) })
}

// readGcovHeaders returns the files in the order of their paths.
func (r *lineReader) readGcovHeaders(ctx context.Context) []gcovFile {
	const headerSize = 16
	inputs := r.in.Set.OfKind(input.GcovNotes | input.GcovData)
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

// pairGcov gives each .gcda to the notes beside it or, if it was written elsewhere, to those of its name and stamp.
func (r *lineReader) pairGcov(files []gcovFile) []*GcovUnit {
	var units []*GcovUnit
	byName := map[string][]*GcovUnit{}
	for _, file := range files {
		if file.Kind == input.GcovNotes {
			unit := &GcovUnit{gcovFile: file}
			name := filepath.Base(file.Stem())
			units = append(units, unit)
			byName[name] = append(byName[name], unit)
		}
	}
	for _, data := range files {
		if data.Kind != input.GcovData {
			continue
		}
		candidates := byName[filepath.Base(data.Stem())]
		if len(candidates) == 0 {
			r.report(diag.Errorf(diag.NotesMissing, "no .gcno among the inputs has its name").In(data.Path).Lost().
				WithFix("add the folder that the compiler wrote its objects to"))
			continue
		}
		best := slices.MaxFunc(candidates, func(a, b *GcovUnit) int {
			return cmp.Compare(pairingScore(a.gcovFile, data), pairingScore(b.gcovFile, data))
		})
		best.Data = append(best.Data, data.Path)
	}
	return units
}

// pairingScore ranks notes by their stamp, and then by how much of the end of their path they share with the data.
func pairingScore(notes, data gcovFile) int {
	const sameStamp = 1 << 20
	a, _ := filepath.Abs(notes.Stem())
	b, _ := filepath.Abs(data.Stem())
	shared := 0
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	if notes.Stamp == data.Stamp {
		return sameStamp + shared
	}
	return shared
}

func (r *lineReader) readGcovUnit(unit *GcovUnit) {
	graphs, problems := ReadGcov(unit.Path, unit.Data)
	r.report(problems...)
	if graphs == nil {
		return
	}
	unit.Functions = len(graphs.Functions)
	unit.FromClang = graphs.FromClang
	for _, source := range graphs.Sources() {
		if len(source.Lines) > 0 {
			flat, negative := source.Flat(r.in.Names)
			r.add(locateGcovSource(unit.Path, graphs.Directory, source.Name), flat, negative)
		}
	}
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
	var unit *gcov.Unit
	err := fileio.BorrowFile(notes, func(bytes []byte) (err error) {
		unit, err = gcov.ReadNotes(bytes)
		return err
	})
	if err != nil {
		return nil, diag.List{gcovProblem(notes, err)}
	}
	var problems diag.List
	for _, path := range data {
		var stale []string
		err := fileio.BorrowFile(path, func(bytes []byte) (err error) {
			stale, err = unit.AddData(bytes)
			return err
		})
		if err != nil {
			problems = append(problems, gcovProblem(path, err))
		}
		if len(stale) > 0 {
			d := diag.Warnf(diag.GcovStale, "functions differ from those in %s, and count as not covered", notes)
			problems = append(problems, gcovProblem(path, d.WithItems(stale)))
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

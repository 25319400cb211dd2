package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
)

// GcovFile is a .gcno with the .gcda files that belong to it.
type GcovFile struct {
	Path string
	gcov.Header
	Data []string
	// Functions and FromClang are known once it is read.
	Functions int
	FromClang bool

	isNotes bool
	in      *input
}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// noteGcov puts a file aside until all are known. A named one brings its partner along.
func (l *loader) noteGcov(w *worker, order int, source *fileio.Source) {
	in := l.inputs[order]
	head, _ := source.Head(w.head[:16])
	header, err := gcov.ReadHeader(head)
	switch {
	case l.catalog == nil && in.named:
		l.report(diag.Errorf(diag.Unsupported, "gcov's counts belong to its flow graphs, and cannot go into an LLVM profile").In(in.path).
			WithFix("profcov report takes both kinds together"))
	case l.catalog == nil:
	case err != nil:
		l.report(diag.From(err, diag.GcovMalformed).In(in.path).Lost())
	default:
		l.mu.Lock()
		defer l.mu.Unlock()
		l.gcov = append(l.gcov, &GcovFile{Path: in.path, Header: header, isNotes: gcov.SniffNotes(head), in: in})
	}
}

// addGcovPartners reads the file beside each named one.
func (l *loader) addGcovPartners() {
	for _, file := range l.gcov {
		partner := stem(file.Path) + map[bool]string{true: ".gcda", false: ".gcno"}[file.isNotes]
		if info, err := os.Stat(partner); file.in.named && err == nil && info.Mode().IsRegular() {
			l.addFound(partner, false)
			l.readInput(&l.workers[0], len(l.inputs)-1)
		}
	}
}

// pairGcov gives each .gcda to the notes beside it or, if it was written elsewhere, to those of its name and stamp.
func (l *loader) pairGcov() (notes []*GcovFile) {
	l.addGcovPartners()
	slices.SortFunc(l.gcov, func(a, b *GcovFile) int { return cmp.Compare(a.Path, b.Path) })
	byName := map[string][]*GcovFile{}
	for _, file := range l.gcov {
		if name := filepath.Base(stem(file.Path)); file.isNotes {
			notes, byName[name] = append(notes, file), append(byName[name], file)
		}
	}
	for _, data := range l.gcov {
		if data.isNotes {
			continue
		}
		candidates, likeness := byName[filepath.Base(stem(data.Path))], func(f *GcovFile) int { return kinship(f, data) }
		if len(candidates) > 0 {
			best := slices.MaxFunc(candidates, func(a, b *GcovFile) int { return likeness(a) - likeness(b) })
			best.Data = append(best.Data, data.Path)
		} else {
			l.report(diag.Errorf(diag.NotesMissing, "no .gcno among the inputs has its name").In(data.Path).Lost().WithFix("add the folder that the compiler wrote its objects to"))
		}
	}
	return notes
}

// kinship ranks notes by their stamp, and then by how much of the end of their path they share with the data.
func kinship(notes, data *GcovFile) (score int) {
	a, _ := filepath.Abs(stem(notes.Path))
	b, _ := filepath.Abs(stem(data.Path))
	for score < min(len(a), len(b)) && a[len(a)-1-score] == b[len(b)-1-score] {
		score++
	}
	if notes.Stamp == data.Stamp {
		score += 1 << 20
	}
	return score
}

func (l *loader) readGcov(ctx context.Context) {
	// After a run that left only LLVM's profiles, the notes are those of some other build.
	if l.gcov = l.pairGcov(); len(l.profiles) > 0 && !slices.ContainsFunc(l.gcov, func(f *GcovFile) bool { return len(f.Data) > 0 || !f.in.ofBuild }) {
		l.gcov = nil
	}
	par.Each(ctx, len(l.gcov), func(_, i int) {
		file := l.gcov[i]
		unit, problems := ReadGcov(file.Path, file.Data)
		if l.report(problems...); unit == nil {
			return
		}
		file.Functions, file.FromClang = len(unit.Functions), unit.FromClang
		for _, source := range unit.Sources() {
			if len(source.Lines) > 0 {
				flat, negative := source.Flat(l.names)
				l.addFlat(locateGcovSource(file.Path, unit.Directory, source.Name), flat, negative)
			}
		}
	})
	if len(l.gcov) > 0 {
		l.forgetUninstrumented()
	}
}

func (l *loader) addFlat(path string, flat cover.Flat, negative []uint64) {
	path = l.paths.Resolve("", path)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flat[path] = append(l.flat[path], flat)
	l.flatNegative[path] = append(l.flatNegative[path], negative...)
}

// locateGcovSource looks above the notes for a relative name, if the compiler did not record where it ran.
func locateGcovSource(notes, directory, name string) string {
	if srcpath.IsAbs(name) || srcpath.IsAbs(directory) {
		return srcpath.Resolve(directory, name)
	}
	for folder, _ := filepath.Abs(notes); folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return srcpath.Resolve(folder, name)
		}
	}
	return srcpath.Resolve("", name)
}

// ReadGcov returns notes with as much of their data as fits them, or nil if they cannot be read.
func ReadGcov(notes string, data []string) (unit *gcov.Unit, problems diag.List) {
	fail := func(path string, err error) {
		d := diag.From(err, diag.InputUnreadable).In(path).Lost()
		if d.Code != diag.InputUnreadable {
			d.WithFix("delete the .gcda files, build again, and run the program again")
		}
		problems = append(problems, d)
	}
	if err := fileio.BorrowFile(notes, func(bytes []byte) (err error) { unit, err = gcov.ReadNotes(bytes); return err }); err != nil {
		fail(notes, err)
		return nil, problems
	}
	for _, path := range data {
		var stale []string
		if err := fileio.BorrowFile(path, func(bytes []byte) (err error) { stale, err = unit.AddData(bytes); return err }); err != nil {
			fail(path, err)
		}
		if len(stale) > 0 {
			fail(path, diag.Warnf(diag.GcovStale, "functions differ from those in %s, and count as not covered", notes).WithItems(stale))
		}
	}
	return unit, problems
}

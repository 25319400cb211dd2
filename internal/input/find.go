package input

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/progress"
)

// Request says where to look, and for what.
type Request struct {
	config.Inputs
	// Ignored are the kinds that a search passes over. A named file is taken whatever its kind.
	Ignored Kind
	// Samples says that sample profiles are of use. Without it, they are Unknown.
	Samples bool
	// Outputs are the paths that will be written. A search does not take them for inputs.
	Outputs []string
	// Baseline is a file that a search does not take either, or "".
	Baseline string
	// Rewritable are the kinds of file that may be both input and output, as a profile that is merged into itself is.
	Rewritable Kind
}

// Find lists the named files and searches the named folders. A file that several paths lead to is taken once.
// The diagnostics are those of single files. An error means that there is no set.
func Find(ctx context.Context, request *Request) (*Set, diag.List, error) {
	candidates, err := request.candidates()
	if err != nil {
		return nil, nil, err
	}
	progress.Begin(ctx, "searching", 0)
	f := finder{request: request, taken: map[fileio.Identity]*File{}, folders: folderWeights{}}
	if f.outputs, err = identifyOutputs(request.Outputs); err != nil {
		return nil, nil, err
	}
	if info, err := os.Stat(request.Baseline); err == nil {
		f.baseline = new(fileio.Identify(request.Baseline, info))
	}
	files, err := f.processes()
	if err != nil {
		return nil, nil, err
	}
	files = append(files, f.declaredMemory(ctx)...)
	files = append(files, f.named(ctx, candidates)...)
	files = append(files, f.search(ctx, f.set.Folders, false)...)
	files = append(files, f.searchBuilds(ctx)...)
	if err := f.admitAll(ctx, files); err != nil {
		return nil, f.problems, err
	}
	if err := f.admitAll(ctx, f.gcovPartners()); err != nil {
		return nil, f.problems, err
	}
	f.set.dropCompressedCopies()
	return &f.set, append(f.problems, f.explainOnlyForeign()...), nil
}

// finder is the state of one call of Find.
type finder struct {
	request *Request
	outputs outputs
	// baseline is nil without one.
	baseline *fileio.Identity
	// taken has the first file of each identity.
	taken    map[fileio.Identity]*File
	folders  folderWeights
	set      Set
	problems diag.List
	// foreign explains each profile for another tool that a search passed over.
	foreign diag.List
}

// expandLists replaces each @file with the paths in it, one a line.
func expandLists(paths []string, stdin io.Reader) ([]string, error) {
	var expanded []string
	for _, path := range paths {
		list, isList := strings.CutPrefix(path, "@")
		if !isList {
			expanded = append(expanded, path)
			continue
		}
		data, err := fileio.ReadFile(list, stdin)
		if err != nil {
			return nil, diag.From(err, diag.InputUnreadable).WithFix("after @, give a file that has one path on each line")
		}
		endsLine := func(r rune) bool { return r == '\n' || r == '\r' }
		for _, line := range strings.FieldsFunc(fileio.Text(data), endsLine) {
			if listed := strings.TrimSpace(line); listed != "" {
				expanded = append(expanded, listed)
			}
		}
	}
	return expanded, nil
}

// named returns the files among the candidates, and notes the folders and the absent ones in the set.
func (f *finder) named(ctx context.Context, candidates []*File) []*File {
	infos := make([]os.FileInfo, len(candidates))
	errs := make([]error, len(candidates))
	par.Chunks(ctx, len(candidates), func(_, start, end int) {
		for i := start; i < end; i++ {
			infos[i], errs[i] = os.Stat(candidates[i].Path)
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	var files []*File
	for i, file := range candidates {
		info, err := infos[i], errs[i]
		switch {
		case file.Path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular():
			err = file.drain(f.request.Stdin)
		case err == nil && info.IsDir():
			f.set.Folders = append(f.set.Folders, file.Path)
			f.folders.add(file, info)
			continue
		}
		if err == nil {
			files = append(files, file)
			continue
		}
		problem := diag.From(err, diag.InputUnreadable).Lost().WithFix("check the path")
		if errors.Is(err, fs.ErrNotExist) {
			f.set.Absent = append(f.set.Absent, problem)
		} else {
			f.problems = append(f.problems, problem)
		}
	}
	return files
}

// drain reads all of a pipe or of standard input.
func (f *File) drain(stdin io.Reader) error {
	data, err := fileio.ReadFile(f.Path, stdin)
	f.hold(data)
	return err
}

func (f *finder) search(ctx context.Context, folders []string, ofBuild bool) []*File {
	paths, errs := fileio.Walk(ctx, folders)
	for _, err := range errs {
		f.problems = append(f.problems, Unsearchable(err))
	}
	files := make([]*File, len(paths))
	for i, path := range paths {
		files[i] = foundFile(path, ofBuild)
		if len(f.request.Weighted) > 0 {
			f.folders.weigh(files[i])
		}
	}
	return files
}

func (f *finder) searchBuilds(ctx context.Context) []*File {
	var files []*File
	var folders []string
	for _, path := range f.request.Builds {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			folders = append(folders, path)
		case info.Mode().IsRegular():
			files = append(files, foundFile(path, true))
		}
	}
	return append(files, f.search(ctx, folders, true)...)
}

func foundFile(path string, ofBuild bool) *File {
	return &File{Path: path, Weight: 1, Found: true, OfBuild: ofBuild}
}

package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
)

// input is a file to look at.
type input struct {
	path string
	// named is set for a file that the user gave, as opposed to one found in a folder.
	named bool
	// inSearch is set for a named file that a search found too.
	inSearch bool
	// isOutput marks a file that is about to be replaced.
	isOutput bool
	expects  expectation
	// ofBuild is set if only a binary or gcov notes are wanted of it.
	ofBuild bool
	memory  *Memory
	// weight is how often it counts: a path that is given twice counts twice.
	weight uint64
	// piped is set if data holds the contents of a pipe, which cannot be read again.
	piped bool
	data  []byte

	// parts and header are what a profile turned out to hold.
	parts  []*profile.Profile
	header *profraw.Header
}

func (in *input) open() (*fileio.Source, error) {
	if in.piped {
		return fileio.InMemory(in.data), nil
	}
	return fileio.Open(in.path)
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
		for _, line := range fileio.Lines(fileio.Text(data)) {
			if line = strings.TrimSpace(line); line != "" {
				expanded = append(expanded, line)
			}
		}
	}
	return expanded, nil
}

// discover lists the named files, and then those in the named folders.
func (l *loader) discover(ctx context.Context, paths []string) {
	weights := map[string]uint64{}
	var distinct []string
	for _, path := range paths {
		if weights[path]++; weights[path] == 1 {
			distinct = append(distinct, path)
		}
	}
	infos, errs := make([]os.FileInfo, len(distinct)), make([]error, len(distinct))
	par.Chunks(ctx, len(distinct), func(_, start, end int) {
		for i := start; i < end; i++ {
			infos[i], errs[i] = os.Stat(distinct[i])
		}
	})
	var folders []string
	for i, path := range distinct {
		in, info := &input{path: path, named: true, weight: weights[path]}, infos[i]
		switch {
		case ctx.Err() != nil:
			return
		case path == "-" || info != nil && !info.IsDir() && !info.Mode().IsRegular():
			in.data, errs[i] = fileio.ReadFile(path, l.request.Stdin)
			in.piped = true
		case info == nil:
		case info.IsDir():
			folders = append(folders, path)
			continue
		case !l.claim(fileio.Identify(path, info), in):
			continue
		}
		if errs[i] == nil {
			l.inputs = append(l.inputs, in)
			continue
		}
		problem := diag.From(errs[i], diag.InputUnreadable).Lost().WithFix("check the path")
		if l.report(problem); errors.Is(errs[i], fs.ErrNotExist) {
			l.absent = append(l.absent, problem)
		}
	}
	l.claimOutputs()
	l.folders = folders
	l.search(ctx, folders, false)
	folders = nil
	for _, path := range l.request.Builds {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, path)
		} else if err == nil && info.Mode().IsRegular() {
			l.addFound(path, true)
		}
	}
	l.search(ctx, folders, true)
}

func (l *loader) search(ctx context.Context, folders []string, ofBuild bool) {
	found, errs := fileio.Walk(ctx, folders)
	for _, path := range found {
		l.addFound(path, ofBuild)
	}
	for _, err := range errs {
		l.report(unsearchable(err))
	}
}

func (l *loader) addFound(path string, ofBuild bool) {
	l.inputs = append(l.inputs, &input{path: path, weight: 1, ofBuild: ofBuild})
}

func unsearchable(err error) *diag.Diagnostic {
	d := diag.From(err, diag.InputUnreadable).WithFix("make it readable, or name only the folders that hold binaries and profiles")
	d.Severity = diag.Warning
	return d
}

// claim reports whether this is the first path that leads to a file.
func (l *loader) claim(id fileio.Identity, in *input) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if first := l.claimed[id]; first != nil {
		first.inSearch = first.inSearch || !in.named
		first.isOutput = first.isOutput || in.isOutput
		return false
	}
	l.claimed[id] = in
	return true
}

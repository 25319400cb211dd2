package htmlout

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

const (
	indexName  = "index.html"
	pageFolder = "coverage"
)

// pageNames gives each source a page of its own, also where the file system ignores case or
// limits the length of names. The pages of a.c and A.c are coverage/a.c.html and coverage/A.c~2.html.
func pageNames(sources []string) []string {
	const longestName = 200
	// taken has, in lower case, the names of all folders and of the pages so far.
	taken := map[string]bool{}
	stems := make([]string, len(sources))
	for i, source := range sources {
		parts := strings.Split(srcpath.Confined(source), "/")
		for j, part := range parts {
			parts[j] = strings.ToValidUTF8(part[:min(len(part), longestName)], "_")
			folder := path.Join(pageFolder, path.Join(parts[:j]...))
			taken[strings.ToLower(folder)] = true
		}
		stems[i] = pageFolder + "/" + path.Join(parts...)
	}
	names := make([]string, len(sources))
	repeats := map[string]int{}
	for i, stem := range stems {
		name := stem + ".html"
		for taken[strings.ToLower(name)] {
			repeats[stem]++
			name = fmt.Sprintf("%s~%d.html", stem, repeats[stem]+1)
		}
		taken[strings.ToLower(name)] = true
		names[i] = name
	}
	return names
}

// href turns the name of a page into a relative link.
func href(name string) string { return (&url.URL{Path: name}).EscapedPath() }

// signature starts every page. It has the page's name, so that a copy which a user made is not taken for ours.
func signature(name string) string {
	return "<!DOCTYPE html><!-- profcov " + href(name) + " -->\n"
}

// isOurs reports a file that profcov wrote under this very name.
func isOurs(folder, name string) bool {
	file, err := fileio.Open(filepath.Join(folder, filepath.FromSlash(name)))
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := file.Head(make([]byte, len(signature(name))))
	return string(head) == signature(name)
}

// CheckFolder refuses to replace the index of some other site, or any of these pages.
func CheckFolder(folder string, names ...string) error {
	for _, name := range append([]string{indexName}, names...) {
		page := filepath.Join(folder, filepath.FromSlash(name))
		if srcpath.IsFile(page) && !isOurs(folder, name) {
			return diag.Errorf(diag.OutputUnwritable, "profcov did not write this page, and will not replace it").
				In(page).WithFix("remove it, or choose another folder")
		}
	}
	return nil
}

// folderStore is the store of a site that has a file for each page.
type folderStore struct {
	path string
	// pages are those of the sources. isNew is set if there are none yet, and so none to check or remove.
	pages []string
	isNew bool
	// others has the names of all other files.
	others []string
	// files holds what is written, under temporary names, until Commit.
	files fileio.Batch
	// unlock lets the next run write into the folder.
	unlock func()
}

func openFolder(ctx context.Context, path string, pages []string) *folderStore {
	f := &folderStore{path: path, pages: pages, unlock: fileio.LockFolder(ctx, path)}
	if _, err := os.Stat(f.pathOf(pageFolder)); err != nil {
		f.isNew = true
		f.files.AddFolder(f.pathOf(pageFolder))
	}
	return f
}

func (f *folderStore) pathOf(name string) string {
	return filepath.Join(f.path, filepath.FromSlash(name))
}

// appendPage writes the page itself, so that pages are written in parallel. It appends nothing.
func (f *folderStore) appendPage(dst []byte, _ int, name string, produce func(write func([]byte))) []byte {
	f.files.Add(f.pathOf(name), produce)
	return dst
}

// WriteFile stops the report once a page has failed.
func (f *folderStore) WriteFile([]byte) error { return f.files.Err() }

func (f *folderStore) add(name string, data []byte) {
	f.others = append(f.others, name)
	f.files.Add(f.pathOf(name), func(write func([]byte)) { write(data) })
}

func (f *folderStore) finish(*render.Summary) error { return f.files.Err() }

func (f *folderStore) Check() error {
	if f.isNew {
		return CheckFolder(f.path)
	}
	return CheckFolder(f.path, f.pages...)
}

func (f *folderStore) Commit() error {
	defer f.unlock()
	if err := f.files.Commit(); err != nil {
		return err
	}
	f.removeUnfinishedFolders()
	if f.isNew {
		return nil
	}
	f.removeStaleTestFiles()
	return f.removeStalePages()
}

func (f *folderStore) Discard() {
	f.files.Discard()
	f.unlock()
}

// removeUnfinishedFolders removes the pages of a first report whose run was killed.
func (f *folderStore) removeUnfinishedFolders() {
	// Whatever stays does no harm, since searches pass over it.
	entries, _ := os.ReadDir(f.path)
	for _, entry := range entries {
		if entry.IsDir() && fileio.IsTemporary(entry.Name()) {
			_ = os.RemoveAll(f.pathOf(entry.Name()))
		}
	}
}

// removeStaleTestFiles removes those of an older report, if this one has no tests.
func (f *folderStore) removeStaleTestFiles() {
	for _, name := range [...]string{testNamesScript, testsScript, testsStyle} {
		if !slices.Contains(f.others, name) {
			// Most often there is none, and one that stays does no harm.
			_ = os.Remove(f.pathOf(name))
		}
	}
}

// removeStalePages removes the pages of an older report that this one lacks, what an interrupted
// run left behind, and the folders that this leaves empty. It follows no link.
func (f *folderStore) removeStalePages() error {
	current := make(map[string]bool, len(f.pages))
	for _, name := range slices.Concat(f.pages, f.others) {
		current[name] = true
	}
	var failed error
	// The walk goes on after any failure, so it has no error of its own.
	_ = fs.WalkDir(os.DirFS(f.path), pageFolder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || current[name] || !entry.Type().IsRegular() {
			return nil
		}
		if !fileio.IsTemporary(entry.Name()) && !isOurs(f.path, name) {
			return nil
		}
		if err := os.Remove(f.pathOf(name)); err != nil {
			failed = diag.From(err, diag.OutputUnwritable)
		}
		f.removeEmptyParents(name)
		return nil
	})
	return failed
}

func (f *folderStore) removeEmptyParents(name string) {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		// Unlike os.Remove, this cannot remove a link to a folder.
		if syscall.Rmdir(f.pathOf(folder)) != nil {
			return
		}
	}
}

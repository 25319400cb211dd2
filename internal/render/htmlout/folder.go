package htmlout

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

const (
	indexName  = "index.html"
	pageFolder = "coverage"
)

// pageNames gives each source a page of its own, also where the file system ignores case or has short names.
func pageNames(sources []string) []string {
	const longest = 200
	names, taken := make([]string, len(sources)), map[string]bool{}
	for i, source := range sources {
		parts := strings.Split(srcpath.Confined(source), "/")
		for j, part := range parts {
			parts[j] = strings.ToValidUTF8(part[:min(len(part), longest)], "_")
			taken[strings.ToLower(path.Join(pageFolder, path.Join(parts[:j]...)))] = true
		}
		names[i] = pageFolder + "/" + path.Join(parts...)
	}
	repeats := map[string]int{}
	for i, stem := range names {
		for names[i] = stem + ".html"; taken[strings.ToLower(names[i])]; {
			repeats[stem]++
			names[i] = fmt.Sprintf("%s~%d.html", stem, repeats[stem]+1)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

// href turns the name of a page into a relative link.
func href(name string) string { return (&url.URL{Path: name}).EscapedPath() }

// signature starts every page. It has the page's name, so that a copy which a user made is not taken for ours.
func signature(name string) string {
	return "<!DOCTYPE html><!-- profcov " + href(name) + " -->\n"
}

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
		if page := filepath.Join(folder, filepath.FromSlash(name)); srcpath.IsFile(page) && !isOurs(folder, name) {
			return diag.Errorf(diag.OutputUnwritable, "profcov did not write this page, and will not replace it").In(page).WithFix("remove it, or choose another folder")
		}
	}
	return nil
}

// CheckFolder looks at every page that the site will have.
func (s *Site) CheckFolder() error {
	if s.isNew {
		return CheckFolder(s.folder)
	}
	return CheckFolder(s.folder, s.names...)
}

// removeStalePages also removes the folders that this leaves empty. It follows no link.
func (s *Site) removeStalePages() error {
	current := make(map[string]bool, len(s.names))
	for _, name := range s.names {
		current[name] = true
	}
	var failed error
	_ = fs.WalkDir(os.DirFS(s.folder), pageFolder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || current[name] || !entry.Type().IsRegular() || !fileio.IsTemporary(entry.Name()) && !isOurs(s.folder, name) {
			return nil
		}
		if err := os.Remove(filepath.Join(s.folder, name)); err != nil {
			failed = diag.From(err, diag.OutputUnwritable)
		}
		for name = path.Dir(name); name != "." && syscall.Rmdir(filepath.Join(s.folder, name)) == nil; {
			name = path.Dir(name)
		}
		return nil
	})
	return failed
}

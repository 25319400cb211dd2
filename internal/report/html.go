package report

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/htmlout"
	"github.com/profcov/profcov/internal/version"
)

// IsHTML reports the output that is pages to browse.
func IsHTML(output config.Output) bool { return output.Format == HTML }

// isOneFile reports a path that asks for all pages in one file: it is named as a page is, and is no folder yet.
func isOneFile(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return false
	}
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".html" || extension == ".htm" || path == "-"
}

// FirstPage returns the file at which a reader starts, given the path of the HTML.
func FirstPage(path string) string {
	if isOneFile(path) {
		return path
	}
	return filepath.Join(path, "index.html")
}

// newSite starts the pages, in a folder or in one file.
func (r *Report) newSite(ctx context.Context, output string, stdout io.Writer) (*htmlout.Site, error) {
	sources := r.paths()
	for i, path := range sources {
		sources[i] = r.repository.Relative(path)
	}
	options := htmlout.Everything()
	options.Title = cmp.Or(r.options.Title, r.projectName(), options.Title)
	options.Identity = r.identity()
	options.Footer = "Made by profcov " + version.String() + "."
	if r.baseline != nil {
		options.Compared = r.baseline.Compared
	}
	names := r.Program.Names
	code := &htmlout.Code{Names: names, Spell: names.Spell, Paths: r.MacroPaths, Problems: r.Problems}
	if r.Suite != nil {
		code.Tests = r.Suite.Names()
	}
	if isOneFile(output) {
		file, err := fileio.Create(output, stdout)
		if err != nil {
			return nil, err
		}
		return htmlout.NewBundle(ctx, file, sources, &options, code), nil
	}
	site := htmlout.NewSite(ctx, output, sources, &options, code)
	if err := site.Check(); err != nil {
		site.Discard()
		return nil, err
	}
	return site, nil
}

// projectName is the name of the repository's folder or, outside one, of the current folder. The root has none.
func (r *Report) projectName() string {
	_, name := path.Split(r.repository.Root)
	if name == "." {
		return ""
	}
	return name
}

func (r *Report) identity() htmlout.Identity {
	identity := htmlout.Identity{
		Commits:  r.Commits,
		Date:     cmp.Or(r.options.Time, time.Now()),
		Diff:     r.options.Gate.Diff,
		DiffBase: r.mergeBase,
	}
	if identity.Diff == "-" {
		identity.Diff = "standard input"
	}
	if r.Head != nil && r.Head() != "" {
		identity.Commits = []string{r.Head()}
	}
	return identity
}

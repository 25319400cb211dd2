package report

import (
	"cmp"
	"context"
	"path"
	"time"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/render/htmlout"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/version"
)

// IsHTML reports the output that is pages to browse.
func IsHTML(output config.Output) bool { return output.Format == HTML }

func (r *Report) newSite(ctx context.Context, folder string) *htmlout.Site {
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
	code := &htmlout.Code{Names: r.Program.Names, Spell: symtab.WithoutFile, Paths: r.MacroPaths, Problems: r.Problems}
	if r.Suite != nil {
		code.Tests = r.Suite.Names()
	}
	return htmlout.NewSite(ctx, folder, sources, &options, code)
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

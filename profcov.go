// Package profcov reads the coverage and profiles of programs built with LLVM's or GCC's instrumentation.
//
// [Load] and [Merge] take the paths that the profcov command takes, and give the same results: @FILE is a list of
// paths, and relative paths and globs start at the current folder. Only the default of "." is absent. Structs may
// gain fields in later releases, so write them with field names.
package profcov

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/srcpath"
)

// LoadOptions choose and find the source files. The zero value is what profcov report does without flags.
type LoadOptions struct {
	// Include and Exclude are globs, in which ** crosses folders. Exclude wins.
	Include, Exclude []string
	// AllFiles keeps the sources of the toolchain and of dependencies.
	AllFiles bool
	// MapPaths renames folders at the start of recorded paths. The longest key wins.
	MapPaths map[string]string
	// SourceRoot is where to look for sources that are not where they were recorded, if not in the current folder.
	SourceRoot string
	// NoMarkers counts the code that LCOV_EXCL_LINE and its like exclude.
	NoMarkers bool
	// Ignore, ExcludeMacros, ExcludeFunctions, ExcludeLines and ExcludeBranches are the flags of those names.
	Ignore, ExcludeMacros, ExcludeFunctions, ExcludeLines, ExcludeBranches []string
	// Expect has globs of sources whose functions count as not covered if no binary has them.
	Expect []string
	// Baseline is a snapshot or an LCOV file. JSON, Markdown and HTML then show the change from it.
	Baseline string
	// Config is the path of a settings file, such as "profcov.toml", which fills the fields that are unset.
	// Its outputs and thresholds are not used. No file is looked for.
	Config string
	// Strict turns every warning into an error.
	Strict bool
}

// Coverage is the coverage of a set of source files. Its methods may be called from several goroutines.
// They read the sources again for their exclusion markers, so those should not change in between.
type Coverage struct {
	report  *report.Report
	summary *render.Summary
}

// Load reads binaries, profiles, snapshots, gcov and LCOV files, and folders of them. Options may be nil.
// Faults in the inputs that leave no result are an [*Error].
func Load(ctx context.Context, paths []string, options *LoadOptions) (*Coverage, error) {
	filled, globFolders, err := cmp.Or(options, new(LoadOptions)).withConfig()
	if err != nil {
		return nil, err
	}
	settings := filled.settings(paths)
	settings.Sources.GlobFolders = globFolders
	_, badRule := policy.New(settings)
	if err := cmp.Or(badRule, settings.Sources.Check()); err != nil {
		return nil, err
	}
	r, problems := pipeline.Report(par.Begin(ctx), settings, nil)
	if err := failure(ctx, problems); err != nil {
		return nil, err
	}
	// A pass without outputs gives the totals, and the warnings that only the sources' text can bring.
	summary, err := publish(ctx, r, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Coverage{report: r, summary: summary}, nil
}

func (o *LoadOptions) settings(paths []string) *config.Options {
	sources := config.Sources{
		Root:      o.SourceRoot,
		Include:   slices.Clone(o.Include),
		Exclude:   slices.Clone(o.Exclude),
		AllFiles:  o.AllFiles,
		NoMarkers: o.NoMarkers,
	}
	// Inputs with whole paths work even in a folder that has been deleted.
	sources.Folder, _ = os.Getwd()
	for _, from := range slices.Sorted(maps.Keys(o.MapPaths)) {
		sources.MapPaths = append(sources.MapPaths, srcpath.Mapping{From: from, To: o.MapPaths[from]})
	}
	return &config.Options{
		Inputs:  config.Inputs{Paths: paths},
		Sources: sources,
		Exclusions: config.Exclusions{
			Ignore:    o.Ignore,
			Expect:    o.Expect,
			Macros:    o.ExcludeMacros,
			Functions: o.ExcludeFunctions,
			Lines:     o.ExcludeLines,
			Branches:  o.ExcludeBranches,
		},
		Gate:          config.Gate{Baseline: o.Baseline},
		SettingsFile:  o.Config,
		FunctionNames: true,
		MaySave:       true,
		Strict:        o.Strict,
	}
}

func publish(ctx context.Context, r *report.Report, outputs []config.Output, w io.Writer) (*render.Summary, error) {
	summary, err := r.Publish(par.Begin(ctx), outputs, w)
	if err != nil {
		return nil, err
	}
	return summary, failure(ctx, summary.Problems)
}

// Totals are the sums of all files.
func (c *Coverage) Totals() Totals { return totalsOf(&c.summary.Totals) }

// Diagnostics are the warnings and notes. If one is Lossy, the numbers are too low.
func (c *Coverage) Diagnostics() []Diagnostic { return diagnosticsOf(c.summary.Problems) }

// Files lists the source files in the order of their paths. Each is made when it is reached, and the caller may keep it.
func (c *Coverage) Files() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for file := range c.report.Files() {
			if !yield(fileOf(file, c.report.Program.Names)) {
				return
			}
		}
	}
}

// Format is a way to write coverage as one file.
type Format string

// The formats, named as the flags of profcov report are.
const (
	FormatLCOV      Format = "lcov"
	FormatLCOV2     Format = "lcov2"
	FormatJSON      Format = "json"
	FormatCobertura Format = "cobertura"
	FormatSonar     Format = "sonar"
	FormatCodecov   Format = "codecov"
	FormatMarkdown  Format = "markdown"
	FormatGitHub    Format = "github"
	// FormatHTMLFile has the pages of [Coverage.WriteHTML] in one file.
	FormatHTMLFile Format = "html-file"
	// FormatSnapshot keeps all coverage, whatever the options left out. [Load] reads it, and adds it to other inputs.
	FormatSnapshot Format = "save"
)

// Write writes the coverage in a format.
func (c *Coverage) Write(ctx context.Context, w io.Writer, format Format) error {
	switch format {
	case report.HTML:
		return errors.New("profcov: use WriteHTML for a folder of pages, or FormatHTMLFile for one file")
	case FormatHTMLFile:
		format = report.HTML
	}
	known, isKnown := report.FormatNamed(string(format))
	if !isKnown {
		return fmt.Errorf("profcov: %q is no format", format)
	}
	_, err := publish(ctx, c.report, []config.Output{{Format: known.Name, Path: "-"}}, w)
	return err
}

// WriteHTML writes pages into a folder. It removes older pages of profcov's there, and nothing else.
func (c *Coverage) WriteHTML(ctx context.Context, folder string) error {
	if folder == "" {
		return errors.New("profcov: WriteHTML needs a folder")
	}
	// With the slash it is a folder, whatever its name ends in.
	_, err := publish(ctx, c.report, []config.Output{{Format: report.HTML, Path: folder + "/"}}, nil)
	return err
}

// Package profcov reads the coverage and profiles of programs built with LLVM's or GCC's instrumentation.
//
// [Load] and [Merge] take the paths that the profcov command takes, and give the same results: @FILE is a list of paths,
// and relative paths and globs start at the current folder. Only the default of "." is absent. Structs may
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
	"slices"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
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
	// Strict turns every warning into an error.
	Strict bool
}

// Coverage is the coverage of a set of source files. Its methods may be called from several goroutines.
// They read the sources again for their exclusion markers, so those should not change in between.
type Coverage struct {
	report  *engine.Report
	summary *render.Summary
}

// Load reads binaries, profiles, gcov and LCOV files, and folders of them. Options may be nil.
// Faults in the inputs that leave no result are an [*Error].
func Load(ctx context.Context, paths []string, options *LoadOptions) (*Coverage, error) {
	options = cmp.Or(options, new(LoadOptions))
	request := &engine.ReportRequest{Request: engine.Request{Paths: paths, Strict: options.Strict}, Names: true, IgnoreMarkers: options.NoMarkers,
		Filter: srcpath.Filter{Include: options.Include, Exclude: options.Exclude, AllFiles: options.AllFiles}}
	var mappings []srcpath.Mapping
	for _, from := range slices.Sorted(maps.Keys(options.MapPaths)) {
		mappings = append(mappings, srcpath.Mapping{From: from, To: options.MapPaths[from]})
	}
	if err := request.PlaceSources(options.SourceRoot, mappings); err != nil {
		return nil, err
	}
	report, problems := engine.LoadReport(par.Begin(ctx), request)
	if err := failure(ctx, problems); err != nil {
		return nil, err
	}
	counted, err := publish(ctx, report, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Coverage{report, counted}, nil
}

func publish(ctx context.Context, report *engine.Report, outputs []engine.Output, w io.Writer) (*render.Summary, error) {
	report = report.Copy()
	if err := report.Publish(par.Begin(ctx), outputs, w); err != nil {
		return nil, err
	}
	return &report.Summary, failure(ctx, report.Summary.Problems)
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
	FormatJSON      Format = "json"
	FormatCobertura Format = "cobertura"
	FormatSonar     Format = "sonar"
	FormatCodecov   Format = "codecov"
	FormatMarkdown  Format = "markdown"
)

// Write writes the coverage in a format.
func (c *Coverage) Write(ctx context.Context, w io.Writer, format Format) error {
	for _, known := range engine.Formats() {
		if known.Name == string(format) && !known.IsFolder() {
			_, err := publish(ctx, c.report, []engine.Output{{Format: known, Path: "-"}}, w)
			return err
		}
	}
	return fmt.Errorf("profcov: %q is no format", format)
}

// WriteHTML writes pages into a folder. It removes older pages of profcov's there, and nothing else.
func (c *Coverage) WriteHTML(ctx context.Context, folder string) error {
	if folder == "" {
		return errors.New("profcov: WriteHTML needs a folder")
	}
	_, err := publish(ctx, c.report, []engine.Output{{Format: engine.HTML(), Path: folder}}, nil)
	return err
}

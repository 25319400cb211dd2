package llvm

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/htmlout"
	"github.com/profcov/profcov/internal/render/llvmcov"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/version"
)

// showPages is "llvm-cov show -format=html". It writes profcov's pages with LLVM's numbers: a site under
// -output-dir, or else one document on standard output.
func (t *tool) showPages(o *showOptions, selection *llvmcov.Selection) error {
	options, err := o.pageOptions()
	if err != nil {
		return err
	}
	code := o.pageCode(selection)
	// A file gets a page only if the filters leave one of its functions.
	viewer := &selection.Viewers(1)[0]
	selection.Files = slices.DeleteFunc(selection.DistinctFiles(), func(file uint32) bool {
		return len(viewer.Chosen(file, o.Functions)) == 0
	})
	writePages := func(renderer render.Renderer) error {
		unread, err := llvmcov.WritePages(t.ctx, renderer, selection, &o.Show, code.Paths)
		for _, reason := range unread {
			t.sayUnread(reason)
		}
		return err
	}

	if o.folder == "" {
		return t.toStdout(func(w io.Writer) error { return writePages(htmlout.NewDocument(t.ctx, w, options, code)) })
	}
	var sources []string
	for _, file := range selection.Files {
		sources = append(sources, selection.Paths[file])
	}
	site := htmlout.NewSite(t.ctx, o.folder, sources, options, code)
	defer site.Discard()
	if err := writePages(site); err != nil {
		return err
	}
	return site.Commit()
}

// pageCode tells the pages how to spell the names of functions, and where the sources are on this machine.
func (o *showOptions) pageCode(selection *llvmcov.Selection) *htmlout.Code {
	localPaths := make([]string, len(selection.Paths))
	for file, recorded := range selection.Paths {
		localPaths[file] = o.sources.localPath(recorded)
	}
	return &htmlout.Code{
		Names: selection.Names,
		Paths: localPaths,
		Spell: func(name string) string { return cmp.Or(selection.Demangled[name], symtab.WithoutFile(name)) },
	}
}

// pageOptions translates the flags of show into the options of the pages.
func (o *showOptions) pageOptions() (*htmlout.Options, error) {
	low, high, err := parseWatermarks(o.watermark)
	if err != nil {
		return nil, err
	}
	footer := "Made by profcov " + version.String() + ", with llvm-cov's way of counting."
	if created := o.createdLine(); created != "" {
		footer += " " + created
	}
	page := &htmlout.Options{
		Title:          cmp.Or(o.project, "Coverage Report"),
		Footer:         footer,
		TabSize:        int(min(o.tabSize, math.MaxInt32)),
		Watermarks:     [2]float64{low, high},
		Counts:         o.LineCounts,
		Branches:       o.branches != "",
		BranchPercents: o.BranchPercents,
		MCDC:           o.MCDC,
		Expansions:     o.Expansions,
		Instantiations: o.Instantiations,
		RegionRows:     o.RegionMarkers,
		BinaryCounts:   o.BinaryCounters,
	}
	page.Hidden[cover.Regions] = !o.columns.Regions
	page.Hidden[cover.BranchSides] = !o.columns.Branches
	page.Hidden[cover.MCDC] = !o.columns.MCDC
	return page, nil
}

// parseWatermarks reads the "HIGH,LOW" of -coverage-watermark. An empty text gives LLVM's defaults.
func parseWatermarks(text string) (low, high float64, err error) {
	if text == "" {
		return 80, 100, nil
	}
	// The newline makes anything after the second number an error.
	_, err = fmt.Sscanf(text+"\n", "%g,%g\n", &high, &low)
	if err != nil || low < 0 || low >= high || high > 100 {
		return 0, 0, fmt.Errorf(
			"-coverage-watermark: invalid argument '%s', must be 'high,low' with 0 <= low < high <= 100", text)
	}
	return low, high, nil
}

package llvm

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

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
	options := o.pageOptions()
	code := o.pageCode(selection)
	indexes := t.folderIndexes(o, selection)
	// A file gets a page only if the filters leave one of its functions.
	viewer := &selection.Viewers(1)[0]
	selection.Files = slices.DeleteFunc(selection.DistinctFiles(), func(file uint32) bool {
		return len(viewer.Chosen(file, o.Functions)) == 0
	})
	writePages := func(renderer render.Renderer) error {
		return llvmcov.WritePages(t.ctx, renderer, selection, &o.Show, code.Paths)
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
	for _, index := range indexes {
		site.AddSignpost(index.Folder)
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
func (o *showOptions) pageOptions() *htmlout.Options {
	footer := "Made by profcov " + version.String() + ", with llvm-cov's way of counting."
	if created := o.createdLine(); created != "" {
		footer += " " + created
	}
	page := &htmlout.Options{
		Title:          cmp.Or(o.project, "Coverage Report"),
		Footer:         footer,
		TabSize:        int(min(o.tabSize, math.MaxInt32)),
		Watermarks:     o.watermarks,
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
	return page
}

// parseWatermarks reads the "HIGH,LOW" of -coverage-watermark. Its errors are in LLVM's words.
func (o *showOptions) parseWatermarks() error {
	highText, lowText, _ := strings.Cut(cmp.Or(o.watermark, "100,80"), ",")
	high, badHigh := strconv.ParseFloat(highText, 64)
	low, badLow := strconv.ParseFloat(lowText, 64)
	inRange := 0 <= low && low < high && high <= 100
	switch {
	case highText == "" || lowText == "":
		return fmt.Errorf("invalid argument '%s', must be in format 'high,low'", o.watermark)
	case badHigh != nil:
		return fmt.Errorf("invalid number '%s', invalid value for 'high'", highText)
	case badLow != nil:
		return fmt.Errorf("invalid number '%s', invalid value for 'low'", lowText)
	case !inRange:
		return fmt.Errorf(
			"invalid number range '%s', must be both high and low should be between 0-100, and high > low", o.watermark)
	}
	o.watermarks = render.Watermarks{low, high}
	return nil
}

package llvm

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/htmlout"
	"github.com/profcov/profcov/internal/render/llvmcov"
	"github.com/profcov/profcov/internal/symtab"
)

func (o *showOptions) pageOptions() (*htmlout.Options, error) {
	page := &htmlout.Options{Title: cmp.Or(o.project, "Coverage Report"), TabSize: int(min(o.tabSize, math.MaxInt32)), Watermarks: [2]float64{80, 100},
		Counts: o.LineCounts, Branches: o.branches != "", BranchPercents: o.BranchPercents, MCDC: o.MCDC, Expansions: o.Expansions,
		Instantiations: o.Instantiations, RegionRows: o.RegionMarkers, BinaryCounts: o.BinaryCounters}
	page.Hidden[cover.Regions], page.Hidden[cover.BranchSides], page.Hidden[cover.MCDC] = !o.columns.Regions, !o.columns.Branches, !o.columns.MCDC
	if page.Footer = "Made by profcov " + engine.Version() + ", with llvm-cov's way of counting."; o.createdLine() != "" {
		page.Footer += " " + o.createdLine()
	}
	if low, high := &page.Watermarks[0], &page.Watermarks[1]; o.watermark != "" {
		if _, err := fmt.Sscanf(o.watermark+"\n", "%g,%g\n", high, low); err != nil || *low < 0 || *low >= *high || *high > 100 {
			return nil, fmt.Errorf("-coverage-watermark: invalid argument '%s', must be 'high,low' with 0 <= low < high <= 100", o.watermark)
		}
	}
	return page, nil
}

func (t *tool) showPages(o *showOptions, s *llvmcov.Selection) error {
	options, err := o.pageOptions()
	if err != nil {
		return err
	}
	code := &htmlout.Code{Names: s.Names, Paths: make([]string, len(s.Paths)), Spell: func(name string) string {
		return cmp.Or(s.Demangled[name], symtab.WithoutFile(name))
	}}
	for file, path := range s.Paths {
		code.Paths[file] = o.sources.localPath(path)
	}
	viewer := &s.Viewers(1)[0]
	s.Files = slices.DeleteFunc(s.DistinctFiles(),
		func(file uint32) bool { return len(viewer.Chosen(file, o.Functions)) == 0 })
	write := func(renderer render.Renderer) error {
		unread, err := llvmcov.WritePages(t.ctx, renderer, s, &o.Show, code.Paths)
		for _, err := range unread {
			t.sayUnread(err)
		}
		return err
	}
	if o.folder == "" {
		return t.toStdout(func(w io.Writer) error { return write(htmlout.NewDocument(t.ctx, w, options, code)) })
	}
	var sources []string
	for _, file := range s.Files {
		sources = append(sources, s.Paths[file])
	}
	site := htmlout.NewSite(t.ctx, o.folder, sources, options, code)
	defer site.Discard()
	if err := write(site); err != nil {
		return err
	}
	return site.Commit()
}

package llvmcov

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/srcpath"
)

// Show says how to annotate sources.
type Show struct {
	LineCounts, RegionMarkers, Expansions, Instantiations, MCDC bool
	BranchCounts, BranchPercents, BinaryCounters                bool
	// Functions, if set, shows the functions that it chooses in place of whole files.
	Functions llvmview.Filter
	// Title, if set, heads each file.
	Title []string
	// ReadSource reports its own errors.
	ReadSource func(file uint32) (text []byte, found bool)
}

// WriteShow writes all files to one stream.
func WriteShow(ctx context.Context, out io.Writer, s *Selection, show *Show) error {
	return EachShown(ctx, s, show, func(_ uint32, text []byte) error {
		_, err := out.Write(text)
		return err
	})
}

// DistinctFiles lists the files by path, each once.
func (s *Selection) DistinctFiles() []uint32 {
	return slices.Compact(slices.SortedFunc(slices.Values(s.Files), func(a, b uint32) int { return strings.Compare(s.Paths[a], s.Paths[b]) }))
}

// EachShown calls write, in order, for each file that there is something to show of.
func EachShown(ctx context.Context, s *Selection, show *Show, write func(file uint32, text []byte) error) error {
	files := s.Files
	if show.Functions != nil {
		files = s.DistinctFiles()
	}
	sources := make([]func() []string, len(s.Paths))
	for file := range sources {
		sources[file] = sync.OnceValue(func() []string {
			if text, found := show.ReadSource(uint32(file)); found {
				// LLVM stops at a NUL, and keeps a byte-order mark.
				visible, _, _ := strings.Cut(string(text), "\x00")
				return fileio.Lines(visible)
			}
			return nil
		})
	}
	viewers := s.Viewers(par.Workers(ctx))
	return par.Ordered(ctx, len(files), func(worker, i int, text *[]byte) {
		p := shower{Selection: s, Show: show, viewer: &viewers[worker], sources: sources, dst: (*text)[:0]}
		if show.Functions != nil {
			p.functions(files[i])
		} else {
			p.file(files[i])
		}
		*text = p.dst
	}, func(i int, text *[]byte) error {
		if len(*text) == 0 {
			return nil
		}
		return write(files[i], *text)
	})
}

// shower renders one file. Views of macros and instantiations nest within it.
type shower struct {
	*Selection
	*Show
	viewer  *llvmview.Viewer
	sources []func() []string
	dst     []byte
}

func (p *shower) printf(format string, args ...any) { p.dst = fmt.Appendf(p.dst, format, args...) }
func (p *shower) text(text string)                  { p.dst = append(p.dst, text...) }
func (p *shower) name(name string)                  { p.text(p.paint(cyan, name+":\n")) }

func (p *shower) title() {
	for _, line := range p.Title {
		p.text(p.paint(cyan, line+"\n"))
	}
}

func (p *shower) canShow(t *llvmview.Text) bool {
	return len(t.Segments) > 0 && p.sources[t.File]() != nil
}

func (p *shower) file(file uint32) {
	text := p.viewer.File(file)
	if !p.canShow(text) {
		return
	}
	if p.title(); len(p.Selection.Files) != 1 || p.Title != nil {
		p.name(srcpath.WithoutDots(p.Paths[file]))
	}
	var insets []inset
	for _, group := range p.Groups(file) {
		for i := 0; p.Instantiations && len(group) > 1 && i < len(group); i++ {
			insets = append(insets, inset{lastLine(group[i]), func(depth int) { p.instantiation(group[i], depth) }})
		}
	}
	p.view(text, insets, true, 0)
	p.text("\n")
}

func lastLine(f *llvmview.Function) (line uint32) {
	for _, r := range f.Shape.In(int32(f.First().Part)) {
		if r.Kind.HasLines() {
			line = max(line, r.End.Line())
		}
	}
	return line
}

func (p *shower) functions(file uint32) {
	chosen := slices.DeleteFunc(p.FunctionsIn(file), func(f *llvmview.Function) bool { return !p.Show.Functions(p.viewer, f) })
	for _, f := range chosen {
		if text := p.viewer.Part(f, f.Shape.Main); p.canShow(text) {
			if len(p.dst) == 0 {
				p.title()
			}
			p.name(p.displayName(f))
			p.view(text, nil, false, 0)
		}
	}
	if len(chosen) > 0 {
		p.text("\n")
	}
}

func (p *shower) instantiation(f *llvmview.Function, depth int) {
	p.margin(depth)
	if p.text(" "); f.Count() == 0 {
		p.text(p.paint(red, "Unexecuted instantiation: "+p.displayName(f)+"\n"))
		return
	}
	p.name(p.displayName(f))
	p.view(p.viewer.Part(f, f.Shape.Main), nil, false, depth)
}

// inset is something to show below a line.
type inset struct {
	line   uint32
	render func(depth int)
}

// insetsOf makes one inset of each run of items on the same line.
func insetsOf[T any](insets []inset, items []T, lineOf func(T) uint32, render func(T, int)) []inset {
	for len(items) > 0 {
		n := 1
		for n < len(items) && lineOf(items[n]) == lineOf(items[0]) {
			n++
		}
		run := items[:n]
		insets, items = append(insets, inset{lineOf(run[0]), func(depth int) {
			for _, item := range run {
				render(item, depth)
			}
		}}), items[n:]
	}
	return insets
}

// expansion is a macro whose text can be shown.
type expansion struct {
	at   cover.Position
	text *llvmview.Text
}

func (p *shower) expansionsOf(t *llvmview.Text) (all []expansion) {
	for i := 0; p.Expansions && i < len(t.Expansions); i++ {
		site := t.Expansions[i]
		if text := p.viewer.Part(site.Function, int32(site.Target)); p.canShow(text) {
			all = append(all, expansion{site.Start, text})
		}
	}
	slices.SortStableFunc(all, func(a, b expansion) int { return cmp.Compare(a.at, b.at) })
	return all
}

func (p *shower) view(t *llvmview.Text, insets []inset, wholeFile bool, depth int) {
	if p.BranchCounts || p.BranchPercents {
		insets = insetsOf(insets, t.Branches, func(r llvmview.Region) uint32 { return r.Start.Line() }, p.branch)
	}
	if p.MCDC {
		insets = insetsOf(insets, t.Decisions, func(d llvmview.Decision) uint32 { return d.End.Line() }, p.decision)
	}
	slices.SortStableFunc(insets, func(a, b inset) int { return cmp.Compare(a.line, b.line) })
	expansions, source, segments := p.expansionsOf(t), p.sources[t.File](), t.Segments
	l := line{number: 1}
	if !wholeFile && len(segments) > 0 {
		l.number = max(1, segments[0].At.Line())
	}
	for ; int(l.number) <= len(source) && (wholeFile || len(segments) > 0); l.number++ {
		l.text, segments = source[l.number-1], l.advance(segments)
		var highlighted uint32
		if len(expansions) > 0 && expansions[0].at.Line() == l.number {
			highlighted = expansions[0].at.Column()
		}
		p.line(&l, highlighted, depth)
		shown := 0
		for ; len(expansions) > 0 && expansions[0].at.Line() == l.number; expansions, shown = expansions[1:], shown+1 {
			if p.divider(depth); shown > 0 {
				p.indent(depth)
				p.sourceText(&l, expansions[0].at.Column())
				p.divider(depth)
			}
			p.view(expansions[0].text, nil, false, depth+2)
		}
		for ; len(insets) > 0 && insets[0].line == l.number; insets, shown = insets[1:], shown+1 {
			p.divider(depth)
			insets[0].render(depth + 1)
		}
		if shown > 0 {
			p.divider(depth)
		}
	}
}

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
	// ReadSource is called at most once for a file, on any goroutine.
	ReadSource func(file uint32) ([]byte, error)
	// Omit is told what cannot be shown, in the order of the files and never from two goroutines at once.
	Omit func(Omission)
}

// Omission says why a file, a function or a macro is not shown. Either part may be missing.
type Omission struct {
	// Unread is the error of reading its source.
	Unread error
	// Warning is in llvm-cov's words.
	Warning string
}

func (s *Selection) uncovered(file uint32, unread error) Omission {
	return Omission{Unread: unread, Warning: fmt.Sprintf("The file '%s' isn't covered.", s.Paths[file])}
}

// WriteShow writes all files to one stream.
func WriteShow(ctx context.Context, out io.Writer, s *Selection, show *Show) error {
	return EachShown(ctx, s, show, func(_ uint32, text []byte) error {
		_, err := out.Write(text)
		return err
	})
}

// EachShown calls write, in order, for each file that there is something to show of.
// The text lasts until write returns.
func EachShown(ctx context.Context, s *Selection, show *Show, write func(file uint32, text []byte) error) error {
	files := s.Files
	if show.Functions != nil {
		files = s.DistinctFiles()
	}
	sources := show.lazySources(len(s.Paths))
	viewers := s.Viewers(par.Workers(ctx))
	return par.Ordered(ctx, len(files), func(worker, i int, p *showPrinter) {
		*p = showPrinter{Selection: s, Show: show, viewer: &viewers[worker], sources: sources, dst: p.dst[:0]}
		if show.Functions != nil {
			p.functions(files[i])
		} else {
			p.file(files[i])
		}
	}, func(i int, p *showPrinter) error {
		for _, omission := range p.omissions {
			show.Omit(omission)
		}
		if len(p.dst) == 0 {
			return nil
		}
		return write(files[i], p.dst)
	})
}

// lazySources returns, for each file, a function that gives its lines.
func (show *Show) lazySources(files int) []func() ([]string, error) {
	sources := make([]func() ([]string, error), files)
	for file := range sources {
		sources[file] = sync.OnceValues(func() ([]string, error) {
			text, err := show.ReadSource(uint32(file))
			// LLVM stops at a NUL, and keeps a byte-order mark.
			visible, _, _ := strings.Cut(string(text), "\x00")
			return fileio.Lines(visible), err
		})
	}
	return sources
}

// showPrinter renders one file into dst. A view is a run of annotated lines: those of a file,
// a function or a macro. Views nest, and depth is the number of margins to the left of one.
type showPrinter struct {
	*Selection
	*Show
	viewer    *llvmview.Viewer
	sources   []func() ([]string, error)
	dst       []byte
	omissions []Omission
}

func (p *showPrinter) printf(format string, args ...any) { p.dst = fmt.Appendf(p.dst, format, args...) }
func (p *showPrinter) text(text string)                  { p.dst = append(p.dst, text...) }
func (p *showPrinter) name(name string)                  { p.text(p.paint(cyan, name+":\n")) }

func (p *showPrinter) title() {
	for _, line := range p.Title {
		p.text(p.paint(cyan, line+"\n"))
	}
}

// canShow reports whether a view has counts and a source. It notes a source that cannot be read.
func (p *showPrinter) canShow(t *llvmview.Text) bool {
	if len(t.Segments) == 0 {
		return false
	}
	_, err := p.sources[t.File]()
	if err != nil {
		p.omissions = append(p.omissions, Omission{Unread: err})
	}
	return err == nil
}

// file shows a whole file. It is named unless it is the only one.
func (p *showPrinter) file(file uint32) {
	text := p.viewer.File(file)
	if !p.canShow(text) {
		p.omissions = append(p.omissions, p.uncovered(file, nil))
		return
	}
	p.title()
	if len(p.Selection.Files) != 1 || p.Title != nil {
		p.name(srcpath.WithoutDots(p.Paths[file]))
	}
	p.view(text, wholeFile, p.instantiationInsets(file), 0)
	p.text("\n")
}

// instantiationInsets puts each instantiation of a template below the template's last line.
func (p *showPrinter) instantiationInsets(file uint32) []inset {
	if !p.Instantiations {
		return nil
	}
	var insets []inset
	for _, group := range p.Groups(file) {
		if len(group) == 1 {
			continue
		}
		for _, f := range group {
			insets = append(insets, inset{line: lastLine(f), render: func(depth int) { p.instantiation(f, depth) }})
		}
	}
	return insets
}

func lastLine(f *llvmview.Function) (line uint32) {
	for _, r := range f.Shape.In(int32(f.First().Part)) {
		if r.Kind.HasLines() {
			line = max(line, r.End.Line())
		}
	}
	return line
}

// functions shows the functions of a file that the filter chooses, each by itself.
func (p *showPrinter) functions(file uint32) {
	chosen := slices.DeleteFunc(p.FunctionsIn(file), func(f *llvmview.Function) bool {
		return !p.Show.Functions(p.viewer, f)
	})
	for _, f := range chosen {
		text := p.viewer.Part(f, f.Shape.Main)
		if !p.canShow(text) {
			warning := fmt.Sprintf("Could not read coverage for '%s'.", p.Name(f))
			p.omissions = append(p.omissions, Omission{Warning: warning})
			continue
		}
		if len(p.dst) == 0 {
			p.title()
		}
		p.name(p.displayName(f))
		p.view(text, ownLines, nil, 0)
	}
	if len(chosen) > 0 {
		p.text("\n")
	}
}

func (p *showPrinter) instantiation(f *llvmview.Function, depth int) {
	p.margin(depth)
	p.text(" ")
	if f.Count() == 0 {
		p.text(p.paint(red, "Unexecuted instantiation: "+p.displayName(f)+"\n"))
		return
	}
	p.name(p.displayName(f))
	p.view(p.viewer.Part(f, f.Shape.Main), ownLines, nil, depth)
}

// inset is something to show below a line.
type inset struct {
	line   uint32
	render func(depth int)
}

// appendInsets makes one inset of each run of items on the same line.
func appendInsets[T any](insets []inset, items []T, lineOf func(T) uint32, render func(T, int)) []inset {
	for len(items) > 0 {
		n := 1
		for n < len(items) && lineOf(items[n]) == lineOf(items[0]) {
			n++
		}
		run := items[:n]
		items = items[n:]
		insets = append(insets, inset{line: lineOf(run[0]), render: func(depth int) {
			for _, item := range run {
				render(item, depth)
			}
		}})
	}
	return insets
}

// expansion is a macro whose text can be shown.
type expansion struct {
	at   cover.Position
	text *llvmview.Text
}

// expansionsOf lists the macros to show within a view, in the order of their uses.
func (p *showPrinter) expansionsOf(t *llvmview.Text) []expansion {
	if !p.Expansions {
		return nil
	}
	var all []expansion
	for _, use := range t.Expansions {
		if text := p.viewer.Part(use.Function, int32(use.Target)); p.canShow(text) {
			all = append(all, expansion{at: use.Start, text: text})
		}
	}
	slices.SortStableFunc(all, func(a, b expansion) int { return cmp.Compare(a.at, b.at) })
	return all
}

// view shows the lines of t, each followed by its macros and then by its insets: those that
// are given, its branches and its decisions. Dividers stand around each of these.
func (p *showPrinter) view(t *llvmview.Text, which extent, insets []inset, depth int) {
	if p.BranchCounts || p.BranchPercents {
		insets = appendInsets(insets, t.Branches, func(r llvmview.Region) uint32 { return r.Start.Line() }, p.branch)
	}
	if p.MCDC {
		insets = appendInsets(insets, t.Decisions, func(d llvmview.Decision) uint32 { return d.End.Line() }, p.decision)
	}
	slices.SortStableFunc(insets, func(a, b inset) int { return cmp.Compare(a.line, b.line) })
	expansions := p.expansionsOf(t)

	// The caller has seen to it that the source can be read.
	source, _ := p.sources[t.File]()
	for l := range linesOf(source, t.Segments, which) {
		macros := takeWhile(&expansions, func(e expansion) bool { return e.at.Line() == l.number })
		below := takeWhile(&insets, func(i inset) bool { return i.line == l.number })
		p.lineWithMacros(l, macros, depth)
		for _, inset := range below {
			p.divider(depth)
			inset.render(depth + 1)
		}
		if len(macros)+len(below) > 0 {
			p.divider(depth)
		}
	}
}

// lineWithMacros shows a line and the macros that it uses. The line's text is repeated above
// each macro after the first, with that use in colour.
func (p *showPrinter) lineWithMacros(l *line, macros []expansion, depth int) {
	var firstColumn uint32
	if len(macros) > 0 {
		firstColumn = macros[0].at.Column()
	}
	p.line(l, firstColumn, depth)
	for i, macro := range macros {
		p.divider(depth)
		if i > 0 {
			p.indent(depth)
			// Within another view, llvm-cov puts the repeated text one column further right.
			p.spaces(min(depth, 1))
			p.sourceText(l, macro.at.Column())
			p.divider(depth)
		}
		p.view(macro.text, ownLines, nil, depth+2)
	}
}

// takeWhile removes and returns the leading items that fit.
func takeWhile[T any](items *[]T, fits func(T) bool) []T {
	n := 0
	for n < len(*items) && fits((*items)[n]) {
		n++
	}
	taken := (*items)[:n]
	*items = (*items)[n:]
	return taken
}

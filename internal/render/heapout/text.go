// Package heapout describes heap profiles, to people and to pprof.
package heapout

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Writer has a profile and the names of its functions. Its methods change neither.
type Writer struct {
	*heap.Profile
	Names *symtab.Table
	Color bool
}

// describe gives the line within the function if the file is unknown.
func (w *Writer) describe(f heap.Frame) string {
	where := fmt.Sprintf("line +%d", int32(f.LineOffset))
	if place, known := w.Places[f]; known {
		where = fmt.Sprintf("%s:%d", path.Base(place.File), place.Line)
	}
	where = diag.Printable(fmt.Sprintf(" at %s:%d", where, f.Column))
	return diag.Printable(w.Names.Display(f.Function)) + render.Dim.Paint(w.Color, where)
}

func (w *Writer) kind(cold bool) string {
	if cold {
		return render.Yellow.Paint(w.Color, "cold    ")
	}
	return "not cold"
}

// callers has a line for each frame. All but the first are indented.
func (w *Writer) callers(frames []heap.Frame, indent int) string {
	var lines []string
	for _, f := range frames {
		lines = append(lines, w.describe(f))
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", indent))
}

// figures fills the columns of the heading.
func figures(s *heap.Stats) string {
	return fmt.Sprintf("%14d %10d %12.3f %12.2f", s[heap.Bytes], s[heap.Count], s.MeanLifetime()/1000, s.Density())
}

// WriteText lists the sites, each with its contexts.
func (w *Writer) WriteText(out io.Writer) error {
	text := bufio.NewWriter(out)
	heading := fmt.Sprintf("%14s %10s %12s %12s  ", "Bytes", "Count", "Lifetime, s", "Density")
	fmt.Fprintln(text, render.Bold.Paint(w.Color, heading+"Site, and the callers of each context"))
	var contexts, cold int
	sites := w.Sites()
	for _, site := range sites {
		allocation := site.Contexts[0].Stack[0]
		fmt.Fprintf(text, "\n%s  %s\n", render.Bold.Paint(w.Color, figures(&site.Stats)), w.describe(allocation))
		for _, c := range site.Contexts {
			contexts++
			if c.Cold {
				cold++
			}
			row := figures(&c.Stats) + "    " + w.kind(c.Cold) + "  " + w.callers(c.Stack[1:], len(heading)+12)
			fmt.Fprintln(text, strings.TrimRight(row, " "))
		}
		if site.Mixed {
			w.writeClones(text, site)
		}
	}
	fmt.Fprintf(text, "\n%s, %s, %d of them cold.\n",
		diag.Count(len(sites), "allocation site"), diag.Count(contexts, "context"), cold)
	fmt.Fprintln(text, "Lifetime is the mean. Density is accesses for each byte and second. "+
		"Cold is a lifetime of 200 s or more at a density under 0.05.")
	return text.Flush()
}

// writeClones lists, for a site with both kinds of context, the callers that tell them apart.
func (w *Writer) writeClones(out io.Writer, site *heap.Site) {
	fmt.Fprintln(out, "  These callers tell cold from not cold, so the compiler must clone the functions below them:")
	seen := map[string]bool{}
	for _, c := range site.Contexts {
		line := w.kind(c.Cold) + "  no caller sets it apart, so it counts as not cold"
		if c.Telling > 0 {
			line = w.kind(c.Cold) + "  " + w.callers(c.Stack[1:c.Telling], 14)
		}
		if !seen[line] {
			seen[line] = true
			fmt.Fprintln(out, "    "+line)
		}
	}
}

package services

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

// Cobertura writes XML after coverage-04.dtd, with a package for each folder and a class for each file.
type Cobertura struct {
	Out   io.Writer
	Names *symtab.Table
	// Repository is the folder that paths are relative to.
	Repository, Version string
	Time                time.Time

	// classes wait for the end, since the totals come first.
	classes [][]byte
}

// rate rounds down, so that only full coverage reads as 1.
func rate(t cover.Tally) string {
	if t.Total == 0 {
		return "0"
	}
	millionths := int64(t.Covered) * 1e6 / int64(t.Total)
	return strconv.FormatFloat(float64(millionths)/1e6, 'f', -1, 64)
}

func rates(t *cover.Totals) string {
	return fmt.Sprintf(`line-rate="%s" branch-rate="%s" complexity="0"`,
		rate(t[cover.Lines]), rate(t[cover.BranchSides]))
}

// className avoids what ReportGenerator, which Azure uses, takes for the start of a nested or generated class.
var className = strings.NewReplacer("/", ".", "$", "_", "<", "_", ">", "_")

// AppendFile renders a class.
func (c *Cobertura) AppendFile(dst []byte, file *render.File) []byte {
	name := className.Replace(strings.TrimLeft(file.Relative, "/"))
	dst = fmt.Appendf(dst, "<class name=\"%s\" filename=\"%s\" %s>\n",
		escaped(name), escaped(file.Relative), rates(&file.Sums))
	lines := coberturaLines(file.File)
	dst = append(dst, "<methods>\n"...)
	for i, name := range new(render.Namer).Names(file.Functions, c.Names) {
		dst = appendMethod(dst, name, &file.Functions[i], lines)
	}
	dst = append(dst, "</methods>\n<lines>\n"...)
	for i := range lines {
		dst = append(lines[i].appendTo(dst), '\n')
	}
	return append(dst, "</lines>\n</class>\n"...)
}

// appendMethod gives a function one line, its first, with the number of calls. Codecov merges that with the
// class's line, and takes plain hits to cover every branch there. So a called function repeats the branches.
func appendMethod(dst []byte, name string, function *cover.Function, lines []coberturaLine) []byte {
	first := coberturaLine{Line: cover.Line{Number: function.Start.Line(), Count: function.Count}}
	at, hasCode := slices.BinarySearchFunc(lines, first.Number, func(l coberturaLine, number uint32) int {
		return cmp.Compare(l.Number, number)
	})
	if hasCode && function.Count > 0 {
		first.branches = lines[at].branches
	}
	var totals cover.Totals
	totals[cover.Lines].Count(function.Count > 0)
	totals[cover.BranchSides] = first.branches
	dst = fmt.Appendf(dst, `<method name="%s" signature="" %s><lines>`, escaped(name), rates(&totals))
	return append(first.appendTo(dst), "</lines></method>\n"...)
}

// WriteFile keeps a class.
func (c *Cobertura) WriteFile(class []byte) error {
	c.classes = append(c.classes, bytes.Clone(class))
	return nil
}

// gitLabLimit is the size of the largest file that GitLab reads.
const gitLabLimit = 10 << 20

// Review warns of a document that would be too large. It writes nothing.
func (c *Cobertura) Review(s *render.Summary) diag.List {
	var size byteCount
	_ = c.write(&size, s)
	if size <= gitLabLimit {
		return nil
	}
	return diag.List{
		diag.Warnf(diag.OutputLarge, "the Cobertura file has %d bytes, and GitLab reads at most 10 MiB", size).
			WithFix("for GitLab, write a file for each part of the project, with --include"),
	}
}

// byteCount is a writer that only measures, and never fails.
type byteCount int64

func (b *byteCount) Write(data []byte) (int, error) {
	*b += byteCount(len(data))
	return len(data), nil
}

// Finish writes the document.
func (c *Cobertura) Finish(s *render.Summary) error { return c.write(c.Out, s) }

func (c *Cobertura) write(w io.Writer, s *render.Summary) error {
	out := bufio.NewWriter(w)
	lines := s.Totals[cover.Lines]
	branches := s.Totals[cover.BranchSides]
	fmt.Fprintf(out, `%s<coverage %s`, xml.Header, rates(&s.Totals))
	fmt.Fprintf(out, ` lines-covered="%d" lines-valid="%d"`, lines.Covered, lines.Total)
	fmt.Fprintf(out, ` branches-covered="%d" branches-valid="%d"`, branches.Covered, branches.Total)
	fmt.Fprintf(out, ` version="profcov %s" timestamp="%d">`, escaped(c.Version), c.Time.UnixMilli())
	fmt.Fprintf(out, "\n<sources><source>%s</source></sources>\n<packages>\n", escaped(c.Repository))
	c.writePackages(out, s.Files)
	out.WriteString("</packages>\n</coverage>\n" + exclusionNotes(s))
	return out.Flush()
}

func (c *Cobertura) writePackages(out *bufio.Writer, files []render.FileTotals) {
	filesIn := map[string][]int{}
	for i, file := range files {
		folder := path.Dir(file.Relative)
		filesIn[folder] = append(filesIn[folder], i)
	}
	for _, folder := range slices.Sorted(maps.Keys(filesIn)) {
		var sums cover.Totals
		for _, i := range filesIn[folder] {
			sums.Add(&files[i].Sums)
		}
		fmt.Fprintf(out, "<package name=\"%s\" %s>\n<classes>\n", escaped(folder), rates(&sums))
		for _, i := range filesIn[folder] {
			out.Write(c.classes[i])
		}
		out.WriteString("</classes>\n</package>\n")
	}
}

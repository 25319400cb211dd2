package services

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/profcov/profcov/internal/cover"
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

// AppendFile renders a class.
func (c *Cobertura) AppendFile(dst []byte, file *render.File) []byte {
	name := escaped(file.Relative)
	dst = fmt.Appendf(dst, "<class name=\"%s\" filename=\"%s\" %s>\n", name, name, rates(&file.Sums))
	dst = append(dst, "<methods>\n"...)
	for i, name := range render.FunctionNames(file.Functions, c.Names) {
		dst = appendMethod(dst, name, &file.Functions[i])
	}
	dst = append(dst, "</methods>\n<lines>\n"...)
	for line, branches := range render.CodeLines(file.File) {
		dst = fmt.Appendf(dst, `<line number="%d" hits="%d" branch="%t"`, line.Number, line.Count, branches.Total > 0)
		if branches.Total > 0 {
			percent := branches.Covered * 100 / branches.Total
			dst = fmt.Appendf(dst, ` condition-coverage="%d%% (%s)"`, percent, render.Fraction(branches))
		}
		dst = append(dst, "/>\n"...)
	}
	return append(dst, "</lines>\n</class>\n"...)
}

// appendMethod gives a function one line, its first, with the number of calls.
func appendMethod(dst []byte, name string, function *cover.Function) []byte {
	var called cover.Totals
	called[cover.Lines].Count(function.Count > 0)
	dst = fmt.Appendf(dst, `<method name="%s" signature="" %s><lines>`, escaped(name), rates(&called))
	dst = fmt.Appendf(dst, `<line number="%d" hits="%d" branch="false"/>`, function.Start.Line(), function.Count)
	return append(dst, "</lines></method>\n"...)
}

// WriteFile keeps a class.
func (c *Cobertura) WriteFile(class []byte) error {
	c.classes = append(c.classes, bytes.Clone(class))
	return nil
}

// Finish writes the document.
func (c *Cobertura) Finish(s *render.Summary) error {
	out := bufio.NewWriter(c.Out)
	lines := s.Totals[cover.Lines]
	branches := s.Totals[cover.BranchSides]
	fmt.Fprintf(out, `%s<coverage %s`, xml.Header, rates(&s.Totals))
	fmt.Fprintf(out, ` lines-covered="%d" lines-valid="%d"`, lines.Covered, lines.Total)
	fmt.Fprintf(out, ` branches-covered="%d" branches-valid="%d"`, branches.Covered, branches.Total)
	fmt.Fprintf(out, ` version="profcov %s" timestamp="%d">`, escaped(c.Version), c.Time.UnixMilli())
	fmt.Fprintf(out, "\n<sources><source>%s</source></sources>\n<packages>\n", escaped(c.Repository))
	c.writePackages(out, s.Files)
	out.WriteString("</packages>\n</coverage>\n")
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

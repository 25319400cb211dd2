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
	return strconv.FormatFloat(float64(int64(t.Covered)*1e6/int64(t.Total))/1e6, 'f', -1, 64)
}

func rates(t *cover.Totals) string {
	return fmt.Sprintf(`line-rate="%s" branch-rate="%s" complexity="0"`, rate(t[cover.Lines]), rate(t[cover.BranchSides]))
}

// AppendFile renders a class.
func (c *Cobertura) AppendFile(dst []byte, file *render.File) []byte {
	dst = fmt.Appendf(dst, "<class name=\"%s\" filename=\"%[1]s\" %s>\n<methods>\n", escaped(file.Relative), rates(&file.Sums))
	for i, name := range render.FunctionNames(file.Functions, c.Names) {
		function := &file.Functions[i]
		var called cover.Totals
		called[cover.Lines].Count(function.Count > 0)
		dst = fmt.Appendf(dst, "<method name=\"%s\" signature=\"\" %s><lines><line number=\"%d\" hits=\"%d\" branch=\"false\"/></lines></method>\n",
			escaped(name), rates(&called), function.Start.Line(), function.Count)
	}
	dst = append(dst, "</methods>\n<lines>\n"...)
	for line, branches := range render.CodeLines(file.File) {
		dst = fmt.Appendf(dst, `<line number="%d" hits="%d" branch="%t"`, line.Number, line.Count, branches.Total > 0)
		if branches.Total > 0 {
			dst = fmt.Appendf(dst, ` condition-coverage="%d%% (%s)"`, branches.Covered*100/branches.Total, render.Fraction(branches))
		}
		dst = append(dst, "/>\n"...)
	}
	return append(dst, "</lines>\n</class>\n"...)
}

// WriteFile keeps a class.
func (c *Cobertura) WriteFile(class []byte) error {
	c.classes = append(c.classes, bytes.Clone(class))
	return nil
}

// Finish writes the document.
func (c *Cobertura) Finish(s *render.Summary) error {
	out, lines, branches := bufio.NewWriter(c.Out), s.Totals[cover.Lines], s.Totals[cover.BranchSides]
	fmt.Fprintf(out, `%s<coverage %s lines-covered="%d" lines-valid="%d" branches-covered="%d" branches-valid="%d" version="profcov %s" timestamp="%d">`,
		xml.Header, rates(&s.Totals), lines.Covered, lines.Total, branches.Covered, branches.Total, escaped(c.Version), c.Time.UnixMilli())
	fmt.Fprintf(out, "\n<sources><source>%s</source></sources>\n<packages>\n", escaped(c.Repository))
	folders := map[string][]int{}
	for i, file := range s.Files {
		folders[path.Dir(file.Relative)] = append(folders[path.Dir(file.Relative)], i)
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		var sums cover.Totals
		for _, i := range folders[folder] {
			sums.Add(&s.Files[i].Sums)
		}
		fmt.Fprintf(out, "<package name=\"%s\" %s>\n<classes>\n", escaped(folder), rates(&sums))
		for _, i := range folders[folder] {
			out.Write(c.classes[i])
		}
		out.WriteString("</classes>\n</package>\n")
	}
	out.WriteString("</packages>\n</coverage>\n")
	return out.Flush()
}

// Package render holds what the output formats share. Each format is a package below it.
//
// A report is written in one pass: each source file is viewed once, as a File, and handed to
// every Renderer that was asked for. A new output format is a new Renderer; lcovout has a
// small one to start from. Renderers only lay out what they are given. They decide no count
// and no total, so all formats agree.
package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/source"
)

// Renderer writes one format. It serves one report, whose files each go through AppendFile
// and then WriteFile.
type Renderer interface {
	// AppendFile renders a file. It runs on many goroutines at once, and must not keep the file.
	AppendFile(dst []byte, file *File) []byte
	// WriteFile receives what AppendFile made, one file at a time, in the order of their paths.
	// The fragment's storage is reused after the call.
	WriteFile(fragment []byte) error
	// Finish ends the output. It is not called for a report that failed.
	Finish(summary *Summary) error
}

// File is a source file as every format gets it. It belongs to the goroutine that views it,
// which reuses its storage for the next file.
type File struct {
	*cover.File
	*FileTotals
	// Index is its place in the report, and Worker tells apart the goroutines that render at once.
	Index, Worker int
	// Source is nil if the text cannot be read. Misfit is set if it is not the text that was compiled.
	Source *source.File
	Misfit bool
	// Excluded has the lines that are left out, and Changed those that a diff adds.
	Excluded, Changed cover.LineSet
	// Estimated has the lines that no binary has, and that count because they are expected.
	Estimated cover.LineSet
	// ExcludedBy has, for each line that lost anything, the name of the first rule that took from it.
	ExcludedBy map[uint32]string
	// Shares has what single tests ran, if some output shows that.
	Shares []Share
	// Problems are those that reading this file's text brought to light, other than a Misfit.
	Problems diag.List
}

// Summary is what is known once all files are done. All renderers share it, and none changes it.
type Summary struct {
	// Files is indexed by File.Index.
	Files    []FileTotals
	Totals   cover.Totals
	Used     Used
	Problems diag.List
	// Patch is nil without a diff.
	Patch  *cover.Tally
	Checks []Check
	// Components are those of the settings file, in its order.
	Components []Group
	// Baseline is nil without one.
	Baseline *Baseline
}

// FileTotals is one row of a summary.
type FileTotals struct {
	// Relative is the path within the repository, or the whole path of a file outside it.
	Relative string
	Sums     cover.Totals
	// Patch counts the changed lines that have code, and Untested lists those that never ran.
	Patch    cover.Tally
	Untested []LineRange
	// ChangedSums counts all that touches a changed line.
	ChangedSums cover.Totals
	// Missing lists the lines that never ran, if that was asked for.
	Missing []LineRange
	// Change is nil without a baseline. It is set before the file goes to any renderer.
	Change *FileChange
}

// LineRange is some lines with no covered or unchanged code between them.
type LineRange struct{ First, Last uint32 }

// Ranges writes lines as people do: 3, 7-9.
func Ranges(ranges []LineRange) string {
	texts := make([]string, len(ranges))
	for i, r := range ranges {
		texts[i] = fmt.Sprint(r.First)
		if r.Last > r.First {
			texts[i] += fmt.Sprint("-", r.Last)
		}
	}
	return strings.Join(texts, ", ")
}

// Check is a threshold with its result.
type Check struct {
	// Metric is the name of one, or "patch". Least is a percentage, in decimal.
	Metric, Least string
	cover.Tally
	Passed bool
	// Unmeasured is set if it did not pass because some or all of its code was not measured.
	Unmeasured bool
	// Component is set for the threshold of one. Under EachFile, Tally counts the files that pass.
	Component string
	EachFile  bool
}

// Title is the name of a metric at the head of a column.
func Title(m cover.Metric) string {
	return [...]string{"Lines", "Functions", "Regions", "Branches", "MC/DC"}[m]
}

// Fraction writes what is covered and the total.
func Fraction(t cover.Tally) string { return strconv.Itoa(t.Covered) + "/" + strconv.Itoa(t.Total) }

// Percent rounds down to a tenth, so that only full coverage reads as 100%.
func Percent(t cover.Tally) string {
	if t.Total == 0 {
		return "-"
	}
	tenths := int64(t.Covered) * 1000 / int64(t.Total)
	return strconv.FormatInt(tenths/10, 10) + "." + strconv.FormatInt(tenths%10, 10) + "%"
}

// MaskingVerdict says for which values a condition has decided its result. GCC records
// that in place of test vectors.
func MaskingVerdict(c *cover.Condition) string {
	switch c.Decided {
	case [2]bool{true, true}:
		return "decided both ways"
	case [2]bool{cover.True: true}:
		return "never decided as false"
	case [2]bool{cover.False: true}:
		return "never decided as true"
	}
	return "never decided"
}

// Package render holds what the output formats share. Each format is a package below it.
package render

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// Renderer writes one format.
type Renderer interface {
	// AppendFile renders a file. It runs on many goroutines at once, and must not keep the file.
	AppendFile(dst []byte, file *File) []byte
	// WriteFile receives what AppendFile made, one file at a time, in the order of their paths.
	WriteFile(fragment []byte) error
	Finish(summary *Summary) error
}

// File is a source file as every format gets it.
type File struct {
	*cover.File
	*FileTotals
	// Index is its place in the report, and Worker tells apart the goroutines that render at once.
	Index, Worker int
	// Source is nil if the text cannot be read. Misfit is set if it is not the text that was compiled.
	Source *Source
	Misfit bool
	// Excluded has the lines that markers leave out, and Changed those that a diff adds.
	Excluded, Changed cover.LineSet
}

// Summary is what is known once all files are done.
type Summary struct {
	Files    []FileTotals
	Totals   cover.Totals
	Used     Used
	Problems diag.List
	// Patch is nil without a diff.
	Patch  *cover.Tally
	Checks []Check
}

// FileTotals is one row of a summary.
type FileTotals struct {
	// Name is the path that the report shows, and Relative the same within the repository.
	Name, Relative string
	Sums           cover.Totals
	// Patch counts the changed lines that have code, and Untested lists those that never ran.
	Patch    cover.Tally
	Untested []LineRange
}

// LineRange is some lines with no covered or unchanged code between them.
type LineRange struct{ First, Last uint32 }

// Ranges writes lines as people do: 3, 7-9.
func Ranges(ranges []LineRange) string {
	texts := make([]string, len(ranges))
	for i, r := range ranges {
		if texts[i] = fmt.Sprint(r.First); r.Last > r.First {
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
}

// Title is the name of a metric at the head of a column.
func Title(m cover.Metric) string {
	return [...]string{"Lines", "Functions", "Regions", "Branches", "MC/DC"}[m]
}

// Fraction writes what is covered and the total.
func Fraction(t cover.Tally) string { return fmt.Sprintf("%d/%d", t.Covered, t.Total) }

// Used says what a report was made from, and what it leaves out.
type Used struct {
	RawProfiles    int `json:"rawProfiles"`
	MergedProfiles int `json:"mergedProfiles"`
	GcovNotes      int `json:"gcovNotes"`
	GcovData       int `json:"gcovData"`
	Tracefiles     int `json:"tracefiles"`
	Binaries       int `json:"binaries"`
	Objects        int `json:"objects"`
	// Unprofiled counts the binaries and objects without a profile that add source files, and PassedOver those that add nothing.
	Unprofiled     int `json:"unprofiled"`
	PassedOver     int `json:"passedOver"`
	ToolchainFiles int `json:"toolchainFiles"`
	FilteredFiles  int `json:"filteredFiles"`
	// FoundFiles were not at their recorded paths, and MissingFiles nowhere.
	FoundFiles       int `json:"foundFiles"`
	MissingFiles     int `json:"missingFiles"`
	ExcludedLines    int `json:"excludedLines"`
	ExcludedBranches int `json:"excludedBranches"`
}

// Sentences describes the use of inputs to people.
func (u Used) Sentences() []string {
	var sources []string
	for _, source := range []struct {
		n    int
		noun string
	}{{u.RawProfiles, "raw profile"}, {u.MergedProfiles, "merged profile"}, {u.GcovNotes, ".gcno file"}, {u.GcovData, ".gcda file"},
		{u.Tracefiles, "LCOV file"}, {u.Binaries, "binary"}, {u.Objects, "object file"}} {
		if source.n > 0 {
			sources = append(sources, diag.Count(source.n, source.noun))
		}
	}
	var sentences []string
	if len(sources) > 0 {
		sentences = append(sentences, "Used "+strings.Join(sources, ", ")+".")
	}
	add := func(n int, noun, format string) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf(format, diag.Count(n, noun)))
		}
	}
	add(u.Unprofiled, "binary", "Took source files that nothing else has, as uncovered, from %s with no profile.")
	add(u.PassedOver, "binary", "Passed over %s with no profile and no source file of its own.")
	add(u.ToolchainFiles, "source file", "Left out %s of the toolchain and of dependencies; --all-files keeps them.")
	add(u.FilteredFiles, "source file", "Left out %s by --include and --exclude.")
	if u.ExcludedLines+u.ExcludedBranches > 0 {
		sentences = append(sentences, fmt.Sprintf("Left out %s and %s by exclusion markers; --no-markers keeps them.",
			diag.Count(u.ExcludedLines, "line"), diag.Count(u.ExcludedBranches, "branch side")))
	}
	add(u.FoundFiles, "source file", "Found %s elsewhere than recorded.")
	add(u.MissingFiles, "source file", "Could not read %s; --source-root or --map-path says where to look.")
	return sentences
}

// Percent rounds down to a tenth, so that only full coverage reads as 100%.
func Percent(t cover.Tally) string {
	if t.Total == 0 {
		return "-"
	}
	tenths := int64(t.Covered) * 1000 / int64(t.Total)
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// FunctionNames returns names that differ, since the readers of some formats take equal ones for one function.
func FunctionNames(functions []cover.Function, table *symtab.Table) []string {
	names := make([]string, len(functions))
	taken := make(map[string]bool, len(names))
	for i := range functions {
		function := &functions[i]
		name := diag.Printable(symtab.Demangle(function.Symbol(table)))
		if taken[name] {
			name = fmt.Sprintf("%s [%d:%d]", name, function.Start.Line(), function.Start.Column())
		}
		names[i], taken[name] = name, true
	}
	return names
}

// MaskingVerdict describes a condition of GCC's.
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

// Grade is how good a coverage figure is.
type Grade uint8

// The grades.
const (
	Unmeasured Grade = iota
	Low
	Medium
	High
)

// GradeOf draws its lines at 50% and 80%.
func GradeOf(t cover.Tally) Grade {
	switch {
	case t.Total == 0:
		return Unmeasured
	case t.Covered*5 >= t.Total*4:
		return High
	case t.Covered*2 >= t.Total:
		return Medium
	}
	return Low
}

// Style is the parameter of a terminal's colour sequence.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	OnRed  Style = "97;41"
)

// Paint colours text if color is set.
func (s Style) Paint(color bool, text string) string {
	if !color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Style returns the colour of a grade.
func (g Grade) Style() Style { return [...]Style{Dim, Red, Yellow, Green}[g] }

// Package render holds what the output formats share. Each format is a package below it.
package render

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
)

// Renderer writes one format.
type Renderer interface {
	// AppendFile renders a file. It runs on many goroutines at once, and must not keep the file.
	AppendFile(dst []byte, file *cover.File) []byte
	// WriteFile receives what AppendFile made, one file at a time, in the order of their paths.
	WriteFile(fragment []byte) error
	Finish(summary *Summary) error
}

// Summary is what is known once all files are done.
type Summary struct {
	Files    []FileTotals
	Totals   cover.Totals
	Used     Used
	Problems diag.List
}

// FileTotals is one row of a summary.
type FileTotals struct {
	Path   string
	Totals cover.Totals
}

// Used says what a report was made from, and what it leaves out.
type Used struct {
	RawProfiles    int `json:"rawProfiles"`
	MergedProfiles int `json:"mergedProfiles"`
	GcovNotes      int `json:"gcovNotes"`
	GcovData       int `json:"gcovData"`
	Binaries       int `json:"binaries"`
	Objects        int `json:"objects"`
	// Unprofiled counts the binaries and objects without a profile that add source files, and PassedOver those that add nothing.
	Unprofiled     int `json:"unprofiled"`
	PassedOver     int `json:"passedOver"`
	ToolchainFiles int `json:"toolchainFiles"`
	FilteredFiles  int `json:"filteredFiles"`
}

// Sentences describes the use of inputs to people.
func (u Used) Sentences() []string {
	var sources []string
	for _, source := range []struct {
		n    int
		noun string
	}{{u.RawProfiles, "raw profile"}, {u.MergedProfiles, "merged profile"}, {u.GcovNotes, ".gcno file"}, {u.GcovData, ".gcda file"},
		{u.Binaries, "binary"}, {u.Objects, "object file"}} {
		if source.n > 0 {
			sources = append(sources, diag.Count(source.n, source.noun))
		}
	}
	sentences := []string{"Used " + strings.Join(sources, ", ") + "."}
	add := func(n int, noun, format string) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf(format, diag.Count(n, noun)))
		}
	}
	add(u.Unprofiled, "binary", "Took source files that nothing else has, as uncovered, from %s with no profile.")
	add(u.PassedOver, "binary", "Passed over %s with no profile and no source file of its own.")
	add(u.ToolchainFiles, "source file", "Left out %s of the toolchain and of dependencies; --all-files keeps them.")
	add(u.FilteredFiles, "source file", "Left out %s by --include and --exclude.")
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

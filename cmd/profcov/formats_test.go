package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/testkit"
)

// TestFormatsAgree reads the totals back from what each format lists, and from what it states.
func TestFormatsAgree(t *testing.T) {
	for _, inputs := range [][]string{
		{"releases/llvm22/mcdc", "releases/llvm22/mcdc.profraw"},
		{"template-totals"},
		{"macro-branches"},
		{"exclusion-markers"},
	} {
		t.Run(inputs[0], func(t *testing.T) { checkFormatsAgree(t, inputs) })
	}
}

// totalsReaders say how to get four figures from an output with sum: the lines covered and in all, and the branches
// covered and in all.
var totalsReaders = []struct {
	name, file string
	// without, if given, matches the parts of the file to pass over.
	without  string
	patterns [4]string
}{
	{
		name:     "LCOV's sums",
		file:     "lcov",
		patterns: [4]string{`LH:(\d+)`, `LF:(\d+)`, `BRH:(\d+)`, `BRF:(\d+)`},
	},
	{
		name:     "LCOV's records",
		file:     "lcov",
		patterns: [4]string{`\nDA:\d+,[1-9]`, `\nDA:`, `BRDA:.*,[1-9]\d*\n`, `BRDA:`},
	},
	{
		name: "Cobertura's head",
		file: "cobertura",
		patterns: [4]string{
			`lines-covered="(\d+)`, `lines-valid="(\d+)`,
			`branches-covered="(\d+)`, `branches-valid="(\d+)`,
		},
	},
	{
		name:     "Cobertura's lines",
		file:     "cobertura",
		without:  `(?s)<methods>.*?</methods>`,
		patterns: [4]string{`hits="[1-9]`, `<line `, `% \((\d+)/`, `% \(\d+/(\d+)`},
	},
	{
		name:     "Sonar",
		file:     "sonar",
		patterns: [4]string{`covered="true`, `<lineToCover`, `coveredBranches="(\d+)`, `branchesToCover="(\d+)`},
	},
	{
		name: "Markdown",
		file: "markdown",
		patterns: [4]string{
			`\n\| Lines \| (\d+)`, `\n\| Lines \| \d+ \| (\d+)`,
			`\n\| Branches \| (\d+)`, `\n\| Branches \| \d+ \| (\d+)`,
		},
	},
	{
		name: "HTML",
		file: "html/index.html",
		patterns: [4]string{
			`Lines<dd>.*?value=(\d+)`, `Lines<dd>.*?max=(\d+)`,
			`Branches<dd>.*?value=(\d+)`, `Branches<dd>.*?max=(\d+)`,
		},
	},
}

// reportEveryFormat returns the table, and a function that reads the output of a format by its name.
func reportEveryFormat(t *testing.T, inputs []string) (table string, read func(name string) string) {
	out := t.TempDir()
	args := append([]string{"report"}, inputs...)
	for _, format := range report.Formats() {
		args = append(args, "--"+format.Name, filepath.Join(out, format.Name))
	}
	command := exec.Command("profcov", args...)
	command.Dir = testkit.Path("")
	stdout, err := command.Output()
	must(t, err)
	return string(stdout), func(name string) string {
		data, err := os.ReadFile(filepath.Join(out, name))
		must(t, err)
		return string(data)
	}
}

// checkFormatsAgree compares the totals of each format with those of the JSON.
func checkFormatsAgree(t *testing.T, inputs []string) {
	table, read := reportEveryFormat(t, inputs)
	var report struct {
		Totals map[string]struct{ Covered, Total int }
	}
	must(t, json.Unmarshal([]byte(read("json")), &report))
	lines, branches := report.Totals["lines"], report.Totals["branches"]
	if lines.Covered == 0 {
		t.Fatal("JSON has no covered line")
	}

	want := [4]int{lines.Covered, lines.Total, branches.Covered, branches.Total}
	for _, reader := range totalsReaders {
		text := read(reader.file)
		if reader.without != "" {
			text = regexp.MustCompile(reader.without).ReplaceAllString(text, "")
		}
		var got [4]int
		for i, pattern := range reader.patterns {
			got[i] = sum(text, pattern)
		}
		if got != want {
			t.Errorf("%s: %v, but JSON has %v", reader.name, got, want)
		}
	}

	codecov := read("codecov")
	if got := [2]int{sum(codecov, `"\d+":"?[1-9]`), sum(codecov, `"\d+":`)}; got != [2]int(want[:2]) {
		t.Errorf("Codecov: %v, but JSON has %v", got, want[:2])
	}
	totalRow := fmt.Sprintf(`\nTotal +%d/%d `, lines.Covered, lines.Total)
	if !regexp.MustCompile(totalRow).MatchString(table) {
		t.Errorf("the table lacks %s:\n%s", totalRow, table)
	}
	for _, name := range []string{"cobertura", "sonar"} {
		if err := xml.Unmarshal([]byte(read(name)), new(struct{})); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// sum adds up the numbers that a pattern captures. A match without one counts as 1.
func sum(text, pattern string) (total int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, err := strconv.Atoi(match[len(match)-1])
		if err != nil {
			n = 1
		}
		total += n
	}
	return total
}

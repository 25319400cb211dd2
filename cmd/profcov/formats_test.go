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

	"github.com/profcov/profcov/internal/engine"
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
		t.Run(inputs[0], func(t *testing.T) {
			out, args := t.TempDir(), append([]string{"report"}, inputs...)
			for _, format := range engine.Formats() {
				args = append(args, "--"+format.Name, filepath.Join(out, format.Name))
			}
			command := exec.Command("profcov", args...)
			command.Dir = testkit.Path("")
			table, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			read := func(name string) string {
				data, err := os.ReadFile(filepath.Join(out, name))
				if err != nil {
					t.Fatal(err)
				}
				return string(data)
			}
			var report struct {
				Totals map[string]struct{ Covered, Total int }
			}
			if err := json.Unmarshal([]byte(read("json")), &report); err != nil {
				t.Fatal(err)
			}
			lines, branches := report.Totals["lines"], report.Totals["branches"]
			want := [4]int{lines.Covered, lines.Total, branches.Covered, branches.Total}
			lcov, cobertura, sonar, markdown, index := read("lcov"), read("cobertura"), read("sonar"), read("markdown"), read("html/index.html")
			listed := regexp.MustCompile(`(?s)<methods>.*?</methods>`).ReplaceAllString(cobertura, "")
			for name, got := range map[string][4]int{
				"LCOV's sums":       {sum(lcov, `LH:(\d+)`), sum(lcov, `LF:(\d+)`), sum(lcov, `BRH:(\d+)`), sum(lcov, `BRF:(\d+)`)},
				"LCOV's records":    {sum(lcov, `\nDA:\d+,[1-9]`), sum(lcov, `\nDA:`), sum(lcov, `BRDA:.*,[1-9]\d*\n`), sum(lcov, `BRDA:`)},
				"Cobertura's head":  {sum(cobertura, `lines-covered="(\d+)`), sum(cobertura, `lines-valid="(\d+)`), sum(cobertura, `branches-covered="(\d+)`), sum(cobertura, `branches-valid="(\d+)`)},
				"Cobertura's lines": {sum(listed, `hits="[1-9]`), sum(listed, `<line `), sum(listed, `% \((\d+)/`), sum(listed, `% \(\d+/(\d+)`)},
				"Sonar":             {sum(sonar, `covered="true`), sum(sonar, `<lineToCover`), sum(sonar, `coveredBranches="(\d+)`), sum(sonar, `branchesToCover="(\d+)`)},
				"Markdown":          {sum(markdown, `\n\| Lines \| (\d+)`), sum(markdown, `\n\| Lines \| \d+ \| (\d+)`), sum(markdown, `\n\| Branches \| (\d+)`), sum(markdown, `\n\| Branches \| \d+ \| (\d+)`)},
				"HTML":              {sum(index, `Lines<dd>.*?value=(\d+)`), sum(index, `Lines<dd>.*?max=(\d+)`), sum(index, `Branches<dd>.*?value=(\d+)`), sum(index, `Branches<dd>.*?max=(\d+)`)},
			} {
				if got != want || want[0] == 0 {
					t.Errorf("%s: %v, but JSON has %v", name, got, want)
				}
			}
			codecov := read("codecov")
			if got := [2]int{sum(codecov, `"\d+":"?[1-9]`), sum(codecov, `"\d+":`)}; got != [2]int(want[:2]) {
				t.Errorf("Codecov: %v, but JSON has %v", got, want[:2])
			}
			if total := fmt.Sprintf(`\nTotal +%d/%d `, lines.Covered, lines.Total); !regexp.MustCompile(total).Match(table) {
				t.Errorf("the table lacks %s:\n%s", total, table)
			}
			for _, document := range []string{cobertura, sonar} {
				if err := xml.Unmarshal([]byte(document), new(struct{})); err != nil {
					t.Error(err)
				}
			}
		})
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

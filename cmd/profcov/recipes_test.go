package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/profcov/profcov/internal/testkit"
)

// recipes returns the YAML blocks in a section of docs/ci.md.
func recipes(t *testing.T, heading string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "ci.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("there is no recipe under %q", heading)
	}
	return blocks
}

func TestGitHubRecipesPassActionlint(t *testing.T) {
	testkit.Need(t, "actionlint")
	for _, recipe := range append(recipes(t, "GitHub Actions"), recipes(t, "Scaling out")...) {
		folder := t.TempDir()
		writeFile(t, filepath.Join(folder, "coverage.yml"), []byte(recipe))
		mustRun(t, folder, "actionlint", "coverage.yml")
	}
}

// GitLab takes the last line that matches, of that the last group or else the whole match, and of that the first number.
func TestGitLabReadsThePercentageOfLines(t *testing.T) {
	var jobs map[string]struct{ Coverage string }
	must(t, yaml.Unmarshal([]byte(recipes(t, "GitLab")[0]), &jobs))
	pattern := regexp.MustCompile(strings.Trim(jobs["coverage"].Coverage, "/"))
	number := regexp.MustCompile(`\d+(\.\d+)?`)

	var figure string
	for line := range strings.Lines(mustRun(t, testkit.Root(), "profcov", "report", "example")) {
		if match := pattern.FindStringSubmatch(line); match != nil {
			figure = number.FindString(match[len(match)-1])
		}
	}
	if figure != "94.7" {
		t.Errorf("GitLab would show %q for 18 of 19 lines", figure)
	}
}

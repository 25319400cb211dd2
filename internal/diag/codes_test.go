package diag_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEveryCodeIsDocumented(t *testing.T) {
	find := func(path, pattern string) (codes []string) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			codes = append(codes, string(match[1]))
		}
		slices.Sort(codes)
		return codes
	}
	declared, documented := find("codes.go", `Code = "(.*)"`), find("../../docs/diagnostics.md", "(?m)^\\| `([a-z-]+)` \\|")
	if diff := cmp.Diff(declared, documented); diff != "" || len(declared) == 0 {
		t.Errorf("-declared +documented:\n%s", diff)
	}
}

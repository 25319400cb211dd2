package htmlout

import (
	"regexp"
	"testing"
	"time"
)

func TestIdentityShowsWhatIsKnown(t *testing.T) {
	const first, second = "0123456789abcdef", "fedcba9876543210"
	evening := time.Date(2024, 3, 1, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	tags := regexp.MustCompile(`<[^>]*>`)
	for want, identity := range map[string]Identity{
		"":                                   {},
		"Commit 0123456789 · 2024-03-02":     {Commits: []string{first}, Date: evening},
		"2 commits":                          {Commits: []string{first, second}},
		"Changes in &lt;b>.diff":             {Diff: "<b>.diff"},
		"Changes since main, fedcba9876":     {Diff: "main", DiffBase: second},
		"Changes since fedcba9876":           {Diff: second, DiffBase: second},
		"Commit abc · Changes in local.diff": {Commits: []string{"abc"}, Diff: "local.diff"},
	} {
		var m markup
		m.identity(&Options{Identity: identity})
		if got := tags.ReplaceAllString(string(m), ""); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
	options := Options{Title: "zlib", Identity: Identity{Commits: []string{first}}}
	if got := options.windowTitle("a.c"); got != "a.c · zlib · 0123456789" {
		t.Errorf("the title is %q", got)
	}
}

package impact

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/format/snapshot"
)

// Dialect is how a runner is told which tests to run. Each names the tests to leave out, so that new ones run.
type Dialect struct {
	Name string
	// Runner is as in snapshot.TestInfo.
	Runner string
	// unspellable has the characters that a name in the filter cannot have.
	unspellable string
	// spell returns a filter that leaves out just some names, which are in order, and whether the runner can take it.
	spell func(names []string) (filter string, fits bool)
}

// Dialects are the values of --filter.
var Dialects = []Dialect{
	{Name: "ctest", Runner: "ctest", unspellable: "\r\n", spell: ctestAllBut},
	{Name: "ctest-exclude", Runner: "ctest", unspellable: "\r\n", spell: ctestOneOf},
	{Name: "gtest", Runner: "gtest", unspellable: "\r\n*?:-", spell: gtestAllBut},
	// The shell splits this one into words, and would expand patterns.
	{Name: "cargo", Runner: "cargo", unspellable: "\r\n\t *?[", spell: cargoAllBut},
}

// Knows reports a test that the runner has. One that was recorded without a runner goes by its name.
func (d *Dialect) Knows(test snapshot.TestInfo) bool {
	return test.Runner == d.Runner || test.Runner == ""
}

// Filter lets through every test but the spared ones. If the runner cannot be told of them
// all, it leaves out the slowest, and extra is how many of the others it lets through.
func (d *Dialect) Filter(s *Selection) (filter string, extra int) {
	selectorOf := func(test snapshot.TestInfo) string { return cmp.Or(test.Selector, test.Name) }
	saved := map[string]time.Duration{}
	for _, test := range s.Spared {
		if d.Knows(test) && !strings.ContainsAny(selectorOf(test), d.unspellable) {
			saved[selectorOf(test)] += test.Duration
		}
	}
	// Two programs may have tests of one name.
	for _, test := range s.Needed {
		delete(saved, selectorOf(test))
	}
	names := slices.SortedFunc(maps.Keys(saved), func(a, b string) int {
		return cmp.Or(cmp.Compare(saved[b], saved[a]), cmp.Compare(a, b))
	})
	spellFirst := func(count int) (string, bool) { return d.spell(slices.Sorted(slices.Values(names[:count]))) }
	count := sort.Search(len(names), func(i int) bool {
		_, fits := spellFirst(i + 1)
		return !fits
	})
	for _, name := range names[count:] {
		delete(saved, name)
	}
	for _, test := range s.Spared {
		if _, isLeftOut := saved[selectorOf(test)]; d.Knows(test) && !isLeftOut {
			extra++
		}
	}
	filter, _ = spellFirst(count)
	return filter, extra
}

// longestArgument is below Linux's limit of 128 KiB for one argument. All of them together may have 2 MiB.
const longestArgument = 120_000

// gtestAllBut is for --gtest_filter.
func gtestAllBut(names []string) (string, bool) {
	if len(names) == 0 {
		return "*", true
	}
	filter := "*-" + strings.Join(names, ":")
	return filter, len(filter) <= longestArgument
}

// cargoAllBut is for the arguments after "cargo test --". Without --exact, a name would stand for all that contain it.
func cargoAllBut(names []string) (string, bool) {
	filter := strings.Join(append([]string{"--exact"}, names...), " --skip ")
	return filter, len(filter) <= 4*longestArgument
}

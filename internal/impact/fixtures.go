package impact

import (
	"slices"

	"github.com/profcov/profcov/internal/format/snapshot"
)

// withFixtures returns, in order, the names of the tests to run: the affected ones with all that
// they prepare for, the others that are wanted, and all that prepare for any of those.
func withFixtures(tests []snapshot.TestInfo, affected, wanted []string) []string {
	needs := map[string][]string{}
	preparesFor := map[string][]string{}
	for _, test := range tests {
		needs[test.Name] = test.Needs
		for _, fixture := range test.Needs {
			preparesFor[fixture] = append(preparesFor[fixture], test.Name)
		}
	}
	return closure(needs, slices.Concat(closure(preparesFor, affected), wanted))
}

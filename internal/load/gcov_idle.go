package load

import (
	"path/filepath"
	"slices"
)

// idleBuilds returns the units that a search for builds found in a build of which nothing ran, such as
// build-release beside build-debug, and the sources of all other units. Like a binary that did not run, an
// idle build adds only the files that the others lack: with other flags, it has other lines and branches.
func idleBuilds(units []*GcovUnit, sources [][]gcovSource) (isIdle map[*GcovUnit]bool, tested map[string]bool) {
	mayBeIdle := func(unit *GcovUnit) bool { return unit.OfBuild && len(unit.Data) == 0 }
	if !slices.ContainsFunc(units, mayBeIdle) {
		return nil, nil
	}
	roots := map[string]string{}
	hasRun := map[string]bool{}
	for _, unit := range units {
		folder := filepath.Dir(unit.Path)
		if _, isKnown := roots[folder]; !isKnown {
			roots[folder] = buildRoot(folder)
		}
		hasRun[roots[folder]] = hasRun[roots[folder]] || len(unit.Data) > 0
	}
	isIdle, tested = map[*GcovUnit]bool{}, map[string]bool{}
	for i, unit := range units {
		if root := roots[filepath.Dir(unit.Path)]; mayBeIdle(unit) && root != "" && !hasRun[root] {
			isIdle[unit] = true
			continue
		}
		for _, source := range sources[i] {
			tested[source.path] = true
		}
	}
	return isIdle, tested
}

package hot

import "slices"

// A profile often covers more than the binaries at hand: other programs, or a shared library. Their functions
// are in none of the binaries, just as deleted ones are, but the compiler loses nothing by that.

// splitSources sets apart the raw profiles of other programs, if more binaries were trained than are compared.
func (c *comparison) splitSources(sources []source) (own, foreign []source) {
	if countWriters(sources) <= len(c.builds) {
		return sources, nil
	}
	for _, s := range sources {
		if s.isRaw && !areRelated(s.records, c.today) {
			foreign = append(foreign, s)
		} else {
			own = append(own, s)
		}
	}
	if len(own) == 0 {
		return sources, nil
	}
	return own, foreign
}

// fateOfUnmatched decides between Gone and Elsewhere, or returns Absent if it cannot.
func (c *comparison) fateOfUnmatched(sources []source) Fate {
	isRebuilt := func(b Build) bool {
		return !slices.ContainsFunc(sources, func(s source) bool { return slices.Contains(s.buildIDs, b.BuildID) })
	}
	switch writers := countWriters(sources); {
	case !slices.ContainsFunc(c.builds, isRebuilt):
		return Elsewhere
	case writers > len(c.builds), len(c.trained[mainHash]) > len(c.builds):
		return Absent
	case writers == 0 && c.isAllTrained():
		// Nothing shows that the code has changed at all.
		return Absent
	}
	return Gone
}

// countWriters returns how many binaries are known to have written the sources.
func countWriters(sources []source) int {
	ids := map[string]bool{}
	anonymous := 0
	sharesIDs := false
	for _, s := range sources {
		for _, id := range s.buildIDs {
			ids[id] = true
		}
		if s.isRaw && len(s.buildIDs) == 0 {
			anonymous++
		}
		sharesIDs = sharesIDs || s.sharesIDs
	}
	if sharesIDs {
		// Each binary was built once for each pass.
		return anonymous + (len(ids)+1)/2
	}
	return anonymous + len(ids)
}

// isAllTrained reports whether the training has each of today's functions as it is.
func (c *comparison) isAllTrained() bool {
	for nameHash, all := range c.today {
		if slices.ContainsFunc(all, func(hash uint64) bool { return !c.trained.has(nameHash, hash) }) {
			return false
		}
	}
	return true
}

// WithoutBystanders leaves out the builds that a search found, and that had no part in a training
// whose writers are all among the builds. They are other programs, or other configurations.
func (t *Training) WithoutBystanders(builds []Build) []Build {
	wrote := map[string]bool{}
	for _, s := range t.sources {
		for _, id := range s.buildIDs {
			if !slices.ContainsFunc(builds, func(b Build) bool { return b.BuildID == id }) {
				return builds
			}
			wrote[id] = true
		}
	}
	isBystander := func(b Build) bool { return len(wrote) > 0 && !b.Named && !wrote[b.BuildID] }
	return slices.DeleteFunc(slices.Clone(builds), isBystander)
}

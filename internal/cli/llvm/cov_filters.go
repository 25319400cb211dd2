package llvm

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/fileio"
)

// filterOptions is the flags that choose functions. A function must fit one of the flags on names, if any is given,
// and one of the thresholds, if any is given.
type filterOptions struct {
	names, regexes, allowlists []string
	// thresholds has an entry for each flag that exists, given or not.
	thresholds []threshold
}

// threshold is a flag such as -line-coverage-gt.
type threshold struct {
	flag    string
	metric  cover.Metric
	above   bool
	percent float64
}

// admits reports whether a function's coverage is strictly on the wanted side of the threshold.
func (limit threshold) admits(viewer *llvmview.Viewer, function *llvmview.Function) bool {
	percent := llvmview.Percent(viewer.OfFunction(function)[limit.metric])
	if limit.above {
		return percent > limit.percent
	}
	return percent < limit.percent
}

func (o *filterOptions) addFlags(s *flagSet) {
	s.list(&o.names, "name", "<text>", "Show only the functions whose names hold this")
	s.list(&o.regexes, "name-regex", "<regex>", "Show only the functions whose names match")
	s.list(&o.allowlists, "name-allowlist", "<file>", "Show only the functions in the allowlist_fun: lines of a file")
	o.thresholds = []threshold{
		{flag: "line-coverage-gt", metric: cover.Lines, above: true},
		{flag: "line-coverage-lt", metric: cover.Lines},
		{flag: "region-coverage-gt", metric: cover.Regions, above: true},
		{flag: "region-coverage-lt", metric: cover.Regions},
	}
	for i := range o.thresholds {
		limit := &o.thresholds[i]
		s.decimal(&limit.percent, limit.flag, "Show only the functions on that side of a percentage")
	}
}

// filter returns the test that the given flags stand for, or nil if none of them chooses functions.
func (o *filterOptions) filter(t *tool, given map[string]bool) llvmview.Filter {
	var thresholds []threshold
	for _, limit := range o.thresholds {
		if given[limit.flag] {
			thresholds = append(thresholds, limit)
		}
	}
	globs, hasAllowlist := o.readAllowlists(t)
	choosesByName := len(o.names) > 0 || len(o.regexes) > 0 || hasAllowlist
	if !choosesByName && len(thresholds) == 0 {
		return nil
	}
	isWanted := o.nameTest(t, globs)

	return func(viewer *llvmview.Viewer, function *llvmview.Function) bool {
		if choosesByName && !isWanted(viewer.Name(function)) {
			return false
		}
		admits := func(limit threshold) bool { return limit.admits(viewer, function) }
		return len(thresholds) == 0 || slices.ContainsFunc(thresholds, admits)
	}
}

// readAllowlists returns the globs of all -name-allowlist files. As in LLVM, none counts if one cannot be read.
func (o *filterOptions) readAllowlists(t *tool) (globs []string, ok bool) {
	for _, path := range o.allowlists {
		data, err := fileio.ReadFile(path, nil)
		if err != nil {
			t.sayError("can't open file '%s': %s", path, systemWords(err))
			return nil, false
		}
		globs = append(globs, allowlistGlobs(fileio.Text(data))...)
	}
	return globs, len(o.allowlists) > 0
}

// nameTest returns a test for whether a name fits any -name, any -name-regex, or one of some globs.
func (o *filterOptions) nameTest(t *tool, globs []string) func(name string) bool {
	matchesRegex := t.anyRegex(o.regexes)
	return func(name string) bool {
		return matchesRegex(name) ||
			slices.ContainsFunc(o.names, func(part string) bool { return strings.Contains(name, part) }) ||
			slices.ContainsFunc(globs, func(glob string) bool { return matchesGlob(glob, name) })
	}
}

// matchesGlob hides the slashes from the matcher, so that * also matches the path in the name of a static function.
func matchesGlob(glob, name string) bool {
	hideSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	return doublestar.MatchUnvalidated(hideSlashes(glob), hideSlashes(name))
}

// allowlistGlobs returns the globs of the "allowlist_fun:GLOB" lines. One file may serve several tools: a line
// "[GLOB]" starts a section, which applies only if that glob matches "llvmcov".
func allowlistGlobs(text string) []string {
	var globs []string
	sectionApplies := true
	for _, line := range fileio.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			sectionApplies = doublestar.MatchUnvalidated(strings.Trim(line, "[]"), "llvmcov")
		} else if glob, isEntry := strings.CutPrefix(line, "allowlist_fun:"); isEntry && sectionApplies {
			globs = append(globs, glob)
		}
	}
	return globs
}

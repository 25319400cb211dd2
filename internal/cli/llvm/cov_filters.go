package llvm

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// filterOptions chooses functions: by any of the names, and then by any of the thresholds.
type filterOptions struct {
	names, regexes, allowlists []string
	thresholds                 []threshold
}

type threshold struct {
	flag    string
	metric  cover.Metric
	above   bool
	percent float64
}

func (o *filterOptions) addFlags(s *flagSet) {
	s.list(&o.names, "name", "<text>", "Show only the functions whose names hold this")
	s.list(&o.regexes, "name-regex", "<regex>", "Show only the functions whose names match")
	s.list(&o.allowlists, "name-allowlist", "<file>", "Show only the functions in the allowlist_fun: lines of a file")
	o.thresholds = []threshold{{flag: "line-coverage-gt", metric: cover.Lines, above: true}, {flag: "line-coverage-lt", metric: cover.Lines},
		{flag: "region-coverage-gt", metric: cover.Regions, above: true}, {flag: "region-coverage-lt", metric: cover.Regions}}
	for i := range o.thresholds {
		s.decimal(&o.thresholds[i].percent, o.thresholds[i].flag, "Show only the functions on that side of a percentage")
	}
}

// filter returns nil if no flag chooses functions.
func (o *filterOptions) filter(t *tool, given map[string]bool) (llvmview.Filter, error) {
	thresholds := slices.DeleteFunc(o.thresholds, func(limit threshold) bool { return !given[limit.flag] })
	byName := len(o.names)+len(o.regexes)+len(o.allowlists) > 0
	if !byName && len(thresholds) == 0 {
		return nil, nil
	}
	globs, err := readAllowlists(o.allowlists)
	matchesRegex := t.anyRegex(o.regexes)
	isNamed := func(name string) bool {
		return matchesRegex(name) || slices.ContainsFunc(o.names, func(part string) bool { return strings.Contains(name, part) }) ||
			slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(flatten(glob), flatten(name)) })
	}
	return func(v *llvmview.Viewer, f *llvmview.Function) bool {
		return (!byName || isNamed(v.Name(f))) && (len(thresholds) == 0 || slices.ContainsFunc(thresholds, func(limit threshold) bool {
			percent := llvmview.Percent(v.OfFunction(f)[limit.metric])
			return limit.above && percent > limit.percent || !limit.above && percent < limit.percent
		}))
	}, err
}

// flatten lets * match the slashes in the name of a static function.
func flatten(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

func readAllowlists(paths []string) (globs []string, err error) {
	for _, path := range paths {
		data, err := fileio.ReadFile(path, nil)
		if err != nil {
			return nil, diag.From(err, diag.InputUnreadable)
		}
		applies := true
		for _, line := range fileio.Lines(fileio.Text(data)) {
			line = strings.TrimSpace(line)
			if glob, isEntry := strings.CutPrefix(line, "allowlist_fun:"); isEntry && applies {
				globs = append(globs, glob)
			} else if strings.HasPrefix(line, "[") {
				applies = doublestar.MatchUnvalidated(strings.Trim(line, "[]"), "llvmcov")
			}
		}
	}
	return globs, nil
}

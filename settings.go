package profcov

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/config"
)

// withConfig returns the options with those that are unset filled from the settings file, and where its globs start.
func (o LoadOptions) withConfig() (LoadOptions, map[string]string, error) {
	if o.Config == "" {
		return o, nil, nil
	}
	file, err := config.ReadSettings(o.Config)
	if err != nil {
		return o, nil, err
	}
	var taken []string
	for key, field := range o.lists() {
		if *field == nil {
			*field = file.Values[key]
			taken = append(taken, key)
		}
	}
	for key, field := range map[string]*bool{"all-files": &o.AllFiles, "no-markers": &o.NoMarkers, "strict": &o.Strict} {
		*field = *field || slices.Contains(file.Values[key], "true")
	}
	if roots := file.Values["source-root"]; o.SourceRoot == "" && len(roots) > 0 {
		o.SourceRoot = roots[0]
	}
	if o.MapPaths == nil {
		o.MapPaths = map[string]string{}
		for _, mapping := range file.Values["map-path"] {
			from, to, _ := strings.Cut(mapping, "=")
			o.MapPaths[from] = to
		}
	}
	return o, file.GlobFolders(taken), nil
}

// lists has the fields that are lists, by their keys in a settings file.
func (o *LoadOptions) lists() map[string]*[]string {
	return map[string]*[]string{
		"include":          &o.Include,
		"exclude":          &o.Exclude,
		"expect":           &o.Expect,
		"ignore":           &o.Ignore,
		"exclude-macro":    &o.ExcludeMacros,
		"exclude-function": &o.ExcludeFunctions,
		"exclude-line":     &o.ExcludeLines,
		"exclude-branch":   &o.ExcludeBranches,
	}
}

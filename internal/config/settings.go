package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/profcov/profcov/internal/fileio"
)

// SettingsName is the name under which a settings file is looked for.
const SettingsName = "profcov.toml"

// Settings is a checked settings file. It does not change once it is read.
type Settings struct {
	// Path is as it was given or found, and Folder is the whole path of its folder.
	Path, Folder string
	// Values has, by key, what would follow that flag each time. Paths in them are whole.
	Values     map[string][]string
	Components []Component

	// lines has the line of each key. Those of components are under "component 0 name" and so on.
	lines map[string]int
}

// Component is a part of a project that has a row and a gate of its own. A file may be in several.
type Component struct {
	Name             string
	Include, Exclude []string
	// Folder is where the globs start.
	Folder     string
	Thresholds []Threshold
}

// FindSettings returns the nearest settings file from a folder up to top, or "".
func FindSettings(folder, top string) string {
	for {
		path := filepath.Join(folder, SettingsName)
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		if folder == top || folder == filepath.Dir(folder) {
			return ""
		}
		folder = filepath.Dir(folder)
	}
}

// ReadSettings returns an error, with its line, for anything in the file that cannot be right.
func ReadSettings(path string) (*Settings, error) {
	data, err := fileio.ReadRegular(path, nil)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	s := &Settings{Path: path, Folder: folder, Values: map[string][]string{}}
	return s, s.parse([]byte(fileio.Text(data)))
}

func (s *Settings) parse(text []byte) error {
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		if malformed, hasPlace := errors.AsType[*toml.DecodeError](err); hasPlace {
			line, _ := malformed.Position()
			return fmt.Errorf("%s:%d: %s", s.Path, line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	s.lines = keyLines(text)
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if key == "component" {
			continue
		}
		values, err := s.readKey(key, document[key])
		if err != nil {
			return s.Blame(key, err)
		}
		s.Values[key] = values
	}
	return s.readComponents(document["component"])
}

// Blame puts the place of a key before an error.
func (s *Settings) Blame(key string, err error) error {
	return fmt.Errorf("%s:%d: %w", s.Path, s.lines[key], err)
}

// keyLines finds where the keys of a valid document are.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	// scope is the table that keys now belong to.
	scope, components := "", 0
	for parser.NextExpression() {
		expression := parser.Expression()
		keys := expression.Key()
		keys.Next()
		name := string(keys.Node().Data)
		line := parser.Shape(keys.Node().Raw).Start.Line
		key := name
		switch {
		case expression.Kind == unstable.KeyValue:
			key = scope + name
		case name != "component":
			scope = name + " "
		case keys.Next():
			key = fmt.Sprintf("component %d %s", components-1, keys.Node().Data)
			scope = key + " "
		default:
			scope = fmt.Sprintf("component %d ", components)
			lines[scope] = line
			components++
		}
		if lines[key] == 0 {
			lines[key] = line
		}
	}
	return lines
}

func (s *Settings) readComponents(value any) error {
	tables, isList := value.([]any)
	if value != nil && !isList {
		return s.Blame("component", errors.New("write each component under [[component]]"))
	}
	for i, entry := range tables {
		table, _ := entry.(map[string]any)
		c := Component{Folder: s.Folder}
		blame := func(key string, err error) error {
			if place := fmt.Sprintf("component %d %s", i, key); s.lines[place] != 0 {
				return s.Blame(place, err)
			}
			return s.Blame("component", err)
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if err := c.set(key, table[key]); err != nil {
				return blame(key, err)
			}
		}
		if c.Name == "" {
			return blame("", errors.New("a component needs a name"))
		}
		if slices.ContainsFunc(s.Components, func(other Component) bool { return other.Name == c.Name }) {
			return blame("name", fmt.Errorf("two components are called %q", c.Name))
		}
		s.Components = append(s.Components, c)
	}
	return nil
}

func (c *Component) set(key string, value any) (err error) {
	switch key {
	case "name":
		c.Name, err = asText(key, value)
	case "include":
		c.Include, err = asGlobs(key, value)
	case "exclude":
		c.Exclude, err = asGlobs(key, value)
	case "fail-under":
		_, c.Thresholds, err = asThresholds(key, value)
	default:
		err = unknownKey(key, []string{"name", "include", "exclude", "fail-under"})
		if _, isKnown := keyKinds[key]; isKnown {
			err = fmt.Errorf("%s is no key of a component; put it before the first [[component]]", key)
		}
	}
	return err
}

// GlobFolders returns where the file's globs start, for Sources.GlobFolders, given the keys that were taken from it.
func (s *Settings) GlobFolders(keys []string) map[string]string {
	folders := map[string]string{}
	for _, key := range keys {
		for _, glob := range s.Values[key] {
			if keyKinds[key] == globList {
				folders[glob] = s.Folder
			}
		}
	}
	return folders
}

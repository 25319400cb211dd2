package config

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/srcpath"
)

// keyKind is what a key of the settings file takes.
type keyKind uint8

const (
	boolean keyKind = iota
	integer
	text
	textList
	globList
	pathList
	mappingList
	inputPath
	revisionOrPath
	outputPath
	thresholdTable
	// flagOnly keys reach beyond the project: into processes, the environment or other folders.
	flagOnly
)

// keyKinds is every key there is. The file comes with a pull request, so a flag is a key only if it is listed here.
var keyKinds = map[string]keyKind{
	"all-files": boolean, "no-markers": boolean, "strict": boolean, "missing": boolean, "all": boolean,
	"sparse": boolean, "salvage": boolean, "text": boolean, "tsv": boolean, "per-test": boolean,
	"limit": integer,
	"color": text, "sort": text, "by": text, "for": text, "function": text, "title": text,
	"ignore": textList, "exclude-macro": textList, "exclude-function": textList,
	"exclude-line": textList, "exclude-branch": textList,
	"include": globList, "exclude": globList, "expect": globList,
	"binaries": pathList, "map-path": mappingList, "source-root": inputPath, "diff": revisionOrPath,
	"html": outputPath, "lcov": outputPath, "lcov2": outputPath, "json": outputPath, "cobertura": outputPath,
	"sonar": outputPath, "codecov": outputPath, "markdown": outputPath, "profile": outputPath, "output": outputPath,
	"yaml": outputPath, "pprof": outputPath, "save": outputPath, "github": outputPath,
	"fail-under": thresholdTable, "fail-under-file": thresholdTable,
	"baseline": inputPath, "max-drop": thresholdTable, "max-lost": integer,
	"dir": flagOnly, "env": flagOnly, "invoke": flagOnly, "pid": flagOnly, "memory": flagOnly, "since": flagOnly,
	"each": flagOnly, "jobs": flagOnly, "timeout": flagOnly,
	"minimal": flagOnly, "lcov-tests": flagOnly, "open": flagOnly, "filter": flagOnly, "unrelated": flagOnly,
	"weighted": flagOnly, "against": flagOnly, "max-stale": flagOnly, "demangler": flagOnly,
	"config": flagOnly, "no-config": flagOnly,
}

// IsKey reports whether the settings file knows the name of a flag, if only to refuse it.
func IsKey(flag string) bool {
	_, isKnown := keyKinds[flag]
	return isKnown
}

// IsOutputKey reports a key whose value is a file to write.
func IsOutputKey(key string) bool { return keyKinds[key] == outputPath }

// readKey turns a value into the arguments of its flag.
func (s *Settings) readKey(key string, value any) ([]string, error) {
	kind, isKnown := keyKinds[key]
	if !isKnown {
		return nil, unknownKey(key, append(slices.Sorted(maps.Keys(keyKinds)), "component"))
	}
	switch kind {
	case flagOnly:
		return nil, fmt.Errorf("%s can be given only as the flag --%s", key, key)
	case boolean:
		return asPlain[bool](key, value, "true or false")
	case integer:
		return asPlain[int64](key, value, "a whole number")
	case textList:
		return asList(key, value)
	case globList:
		return asGlobs(key, value)
	case pathList, mappingList:
		return s.asPaths(key, value)
	case thresholdTable:
		items, _, err := asThresholds(key, value)
		return items, err
	}
	given, err := asText(key, value)
	switch {
	case err != nil:
		return nil, err
	case kind == outputPath && given != "-":
		return []string{s.whole(given)}, s.checkOutput(key, given)
	// A build may well leave a file called main, so a diff file is known by its ending or its folder.
	case kind == inputPath, kind == revisionOrPath && strings.Contains(given, ".") && srcpath.IsFile(s.whole(given)):
		return []string{s.whole(given)}, nil
	}
	return []string{given}, nil
}

func (s *Settings) whole(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Folder, path)
}

func asPlain[T any](key string, value any, wanted string) ([]string, error) {
	if _, fits := value.(T); !fits {
		return nil, fmt.Errorf("%s takes %s", key, wanted)
	}
	return []string{fmt.Sprint(value)}, nil
}

func asText(key string, value any) (string, error) {
	given, _ := value.(string)
	if given == "" {
		return "", fmt.Errorf("%s takes a text in quotes, which is not empty", key)
	}
	return given, nil
}

// asList takes one text for a list of one.
func asList(key string, value any) ([]string, error) {
	entries, isList := value.([]any)
	if !isList {
		entries = []any{value}
	}
	var list []string
	for _, entry := range entries {
		given, _ := entry.(string)
		if given == "" {
			return nil, fmt.Errorf(`%s takes a list of texts, such as ["a", "b"]`, key)
		}
		list = append(list, given)
	}
	return list, nil
}

func asGlobs(key string, value any) ([]string, error) {
	globs, err := asList(key, value)
	if err != nil {
		return nil, err
	}
	filter := srcpath.Filter{Include: globs}
	return globs, filter.Check()
}

func (s *Settings) asPaths(key string, value any) ([]string, error) {
	list, err := asList(key, value)
	for i, given := range list {
		from, to, isMapping := strings.Cut(given, "=")
		switch {
		case keyKinds[key] != mappingList:
			list[i] = s.whole(given)
		case isMapping && from != "":
			list[i] = from + "=" + s.whole(to)
		default:
			return nil, fmt.Errorf("%s takes FROM=TO, not %q", key, given)
		}
	}
	return list, err
}

// asThresholds takes { lines = 90 }, or what the flag takes. It returns the flag's items too.
func asThresholds(key string, value any) (items []string, thresholds []Threshold, err error) {
	switch given := value.(type) {
	case map[string]any:
		for _, metric := range slices.Sorted(maps.Keys(given)) {
			items = append(items, fmt.Sprintf("%s=%v", metric, given[metric]))
		}
	case string, int64, float64:
		items = strings.Split(fmt.Sprint(given), ",")
	}
	if len(items) == 0 {
		return nil, nil, fmt.Errorf("%s takes a table, such as { lines = 90 }", key)
	}
	thresholds, err = ParseThresholds(items)
	return items, thresholds, err
}

// checkOutput refuses a path that leads out of the file's folder, by its name or through a link, or into .git.
func (s *Settings) checkOutput(key, path string) error {
	refusal := fmt.Errorf("%s must stay within the folder of the settings file, without links; or give it as a flag", key)
	if !filepath.IsLocal(path) {
		return refusal
	}
	at := s.Folder
	for name := range strings.SplitSeq(filepath.Clean(path), string(filepath.Separator)) {
		at = filepath.Join(at, name)
		info, err := os.Lstat(at)
		if strings.EqualFold(name, ".git") || err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return refusal
		}
	}
	// Pages are written below their folder too.
	return filepath.WalkDir(at, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			return refusal
		}
		return nil
	})
}

func unknownKey(key string, known []string) error {
	nearest := slices.MinFunc(known, func(a, b string) int { return editDistance(key, a) - editDistance(key, b) })
	return fmt.Errorf("%q is no key; the nearest is %q", key, nearest)
}

// editDistance counts the bytes to add, remove or replace to make b of a.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replaced := diagonal
			if a[i] != b[j] {
				replaced++
			}
			diagonal = row[j+1]
			row[j+1] = min(replaced, row[j]+1, diagonal+1)
		}
	}
	return row[len(b)]
}

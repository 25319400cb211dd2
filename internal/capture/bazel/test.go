package bazel

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// Call is what Bazel tells the generator that runs after a test.
type Call struct {
	// CoverageFolder holds the counts that the test left.
	CoverageFolder string
	Output         string
	// Filters are regular expressions. A source is left out if one matches all of its path.
	Filters []string
	// Manifest, if there is one, lists the sources to report, gcov's notes, and lists of binaries.
	Manifest string
	// Replacements, if there is one, has lines of the form RECORDED:ACTUAL.
	Replacements string
	// Runfiles is the folder of the test's binaries and data.
	Runfiles  string
	Workspace Workspace
}

// Test is the files of one run of a test.
type Test struct {
	// Counts are the raw profiles, gcov's files and the LCOV files. Builds are where the binaries may be.
	Counts, Builds []string
	Workspace      Workspace

	filters []*regexp.Regexp
	// listed is nil without a manifest.
	listed map[string]bool
}

const (
	// exportName is the LCOV that Bazel has llvm-cov make from the raw profiles beside it.
	exportName = "_cc_coverage.dat"
	fixCall    = "this file comes from Bazel; run profcov through bazel coverage"
)

// ReadTest finds the files of a call.
func ReadTest(call *Call) (*Test, error) {
	t := &Test{Workspace: call.Workspace}
	for _, filter := range call.Filters {
		whole, err := regexp.Compile("^(?:" + filter + ")$")
		if err != nil {
			return nil, fmt.Errorf("--filter_sources: %w", err)
		}
		t.filters = append(t.filters, whole)
	}
	left, err := listByExtension(call.CoverageFolder, call.Output)
	if err != nil {
		return nil, err
	}
	notes, err := t.readManifest(call.Manifest)
	if err != nil {
		return nil, err
	}
	if err := t.readReplacements(call.Replacements); err != nil {
		return nil, err
	}
	if call.Manifest == "" {
		notes = left[".gcno"]
	}

	profiles := left[".profraw"]
	if len(profiles) == 0 {
		t.Builds = nil
	} else {
		t.Builds = slices.DeleteFunc(append(t.Builds, call.Runfiles), isAbsent)
	}
	tracefiles := slices.DeleteFunc(left[".dat"], isEmpty)
	isExport := func(path string) bool { return filepath.Base(path) == exportName }
	if len(t.Builds) > 0 {
		tracefiles = slices.DeleteFunc(tracefiles, isExport)
	} else if slices.ContainsFunc(tracefiles, isExport) {
		// Without binaries, the export is all that the profiles can give.
		profiles = nil
	}
	t.Counts = slices.Concat(profiles, gcovFiles(notes, left[".gcda"], call.CoverageFolder), tracefiles)
	return t, nil
}

// Reports says whether Bazel wants a source, as Workspace spells it, in the report.
func (t *Test) Reports(source string) bool {
	matches := func(filter *regexp.Regexp) bool { return filter.MatchString(source) }
	return (t.listed == nil || t.listed[source]) && !slices.ContainsFunc(t.filters, matches)
}

// readManifest notes the sources and the binaries, and returns gcov's notes.
func (t *Test) readManifest(manifest string) (notes []string, err error) {
	if manifest == "" {
		return nil, nil
	}
	entries, err := readList(manifest, fixCall)
	if err != nil {
		return nil, err
	}
	t.listed = map[string]bool{}
	for _, entry := range entries {
		switch {
		case strings.HasSuffix(entry, ".gcno"):
			notes = append(notes, entry)
		case strings.HasSuffix(entry, "runtime_objects_list.txt"):
			binaries, err := readList(entry, fixCall)
			if err != nil {
				return nil, err
			}
			t.Builds = append(t.Builds, binaries...)
		default:
			t.listed[entry] = true
		}
	}
	return notes, nil
}

func (t *Test) readReplacements(path string) error {
	if path == "" {
		return nil
	}
	lines, err := readList(path, fixCall)
	t.Workspace.Actual = map[string]string{}
	for _, line := range lines {
		recorded, actual, isPair := strings.Cut(line, ":")
		if !isPair {
			return diag.Errorf(diag.InputUnknown, "expected RECORDED:ACTUAL, and found %.60q", line).
				In(path).WithFix(fixCall)
		}
		t.Workspace.Actual[recorded] = actual
	}
	return err
}

// gcovFiles returns the notes with their data, or nothing if none has any. The data is where its notes are,
// but below the coverage folder. Other data is of code that the manifest does not ask for.
func gcovFiles(notes, data []string, folder string) []string {
	// Bazel makes empty notes for code that is not compiled for gcov.
	notes = slices.DeleteFunc(slices.Clone(notes), isEmpty)
	isExpected := map[string]bool{}
	for i, path := range notes {
		// A copy beside the data would be read anyway, as its partner.
		if copied := filepath.Join(folder, path); !isAbsent(copied) {
			notes[i] = copied
		}
		beside := strings.TrimSuffix(path, ".gcno") + ".gcda"
		isExpected[beside] = true
		isExpected[filepath.Join(folder, beside)] = true
	}
	data = slices.DeleteFunc(slices.Clone(data), func(path string) bool { return !isExpected[path] })
	if len(data) == 0 {
		return nil
	}
	return append(notes, data...)
}

// listByExtension lists the files below a folder, but for one.
func listByExtension(folder, except string) (map[string][]string, error) {
	files := map[string][]string{}
	// The final separator makes a link count as a folder.
	err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != filepath.Clean(except) {
			files[filepath.Ext(path)] = append(files[filepath.Ext(path)], path)
		}
		return err
	})
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable).WithFix(fixCall)
	}
	return files, nil
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// isEmpty is false for a file that is absent, whose reader will say so.
func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

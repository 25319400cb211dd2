package bazel

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/lcov"
)

// ReportsList is where Bazel lists the files that go into its combined report, from the workspace's root.
const ReportsList = "bazel-out/_coverage/lcov_files.tmp"

// Reports are what the tests of one "bazel coverage" left.
type Reports struct {
	// Counts are the snapshots and LCOV files.
	Counts []string
	// Baseline has, in order, the sources that Bazel names without counts: those of all targets, tested or not.
	Baseline []string
}

// ReadReports reads a list like ReportsList. An empty file in it is that of a test which covered nothing.
func ReadReports(list string) (*Reports, error) {
	paths, err := readList(list, "run bazel coverage --combined_report=lcov, and then profcov in the workspace's root")
	if err != nil {
		return nil, err
	}
	reports := new(Reports)
	for _, path := range paths {
		// The list lies in a folder of bazel-out, which its users may know by another name.
		if rest, isOutput := strings.CutPrefix(path, "bazel-out/"); isOutput && isAbsent(path) {
			path = filepath.Join(filepath.Dir(list), "..", rest)
		}
		if isEmpty(path) {
			continue
		}
		if sources := uncountedSources(path); sources != nil {
			reports.Baseline = append(reports.Baseline, sources...)
		} else {
			reports.Counts = append(reports.Counts, path)
		}
	}
	slices.Sort(reports.Baseline)
	reports.Baseline = slices.Compact(reports.Baseline)
	return reports, nil
}

// uncountedSources returns the sources of a baseline that has no lines, and nil for any other file.
func uncountedSources(path string) (sources []string) {
	if filepath.Base(path) != "baseline_coverage.dat" {
		return nil
	}
	// A file that cannot be read stays among the counts, whose reader says why.
	_ = fileio.BorrowFile(path, func(data []byte) error {
		if !bytes.Contains(data, []byte("DA:")) {
			sources = slices.Collect(lcov.Sources(data))
		}
		return nil
	})
	return sources
}

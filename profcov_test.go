package profcov_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/profcov/profcov"
)

func TestCoverageCanBeWrittenManyTimesAtOnce(t *testing.T) {
	coverage, err := profcov.Load(t.Context(), []string{"example"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for _, format := range []profcov.Format{
		profcov.FormatLCOV, profcov.FormatJSON, profcov.FormatSonar, profcov.FormatCodecov, profcov.FormatMarkdown,
	} {
		group.Go(func() {
			var first, second strings.Builder
			err := errors.Join(
				coverage.Write(t.Context(), &first, format),
				coverage.Write(t.Context(), &second, format))
			if err != nil || first.Len() == 0 || first.String() != second.String() {
				t.Errorf("%s: %v\n%s\n%s", format, err, &first, &second)
			}
		})
	}
	group.Wait()
	site := filepath.Join(t.TempDir(), "folder.html")
	if err := coverage.WriteHTML(t.Context(), site); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(site, "coverage", "example", "calendar.c.html")); err != nil {
		t.Error(err)
	}
	if coverage.Write(t.Context(), io.Discard, "pdf") == nil {
		t.Error("an unknown format was written")
	}
	if coverage.Write(t.Context(), io.Discard, "html") == nil {
		t.Error("a folder of pages went into one file")
	}
	var page strings.Builder
	if err := coverage.Write(t.Context(), &page, profcov.FormatHTMLFile); !strings.Contains(page.String(), "calendar.c") {
		t.Errorf("the pages in one file lack a source: %v", err)
	}
}

func TestAnEndedContextIsItsOwnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, loading := profcov.Load(ctx, []string{"example"}, nil)
	_, merging := profcov.Merge(ctx, io.Discard, []string{"example"}, nil)
	if !errors.Is(loading, context.Canceled) || !errors.Is(merging, context.Canceled) {
		t.Error(loading, merging)
	}
}

func TestBaselineIsComparedWith(t *testing.T) {
	coverage, err := profcov.Load(t.Context(), []string{"example"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var saved, report strings.Builder
	options := profcov.LoadOptions{Baseline: filepath.Join(t.TempDir(), "main.cov")}
	err = coverage.Write(t.Context(), &saved, profcov.FormatSnapshot)
	if err := errors.Join(err, os.WriteFile(options.Baseline, []byte(saved.String()), 0o644)); err != nil {
		t.Fatal(err)
	}
	compared, err := profcov.Load(t.Context(), []string{"example"}, &options)
	if err != nil {
		t.Fatal(err)
	}
	err = compared.Write(t.Context(), &report, profcov.FormatJSON)
	const unchanged = `"change":{"branches":0,"functions":0,"lines":0,"mcdc":0,"regions":0}`
	if err != nil || !strings.Contains(report.String(), unchanged) {
		t.Errorf("%v: %s", err, &report)
	}
}

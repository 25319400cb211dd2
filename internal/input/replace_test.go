package input_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/input"
)

func TestOnlyAnEarlierOutputIsReplaced(t *testing.T) {
	for _, c := range []struct {
		format, name, contents string
		isReplaced             bool
	}{
		{format: "lcov", name: "any.name", contents: tracefile, isReplaced: true},
		{format: "lcov", name: "empty.c", isReplaced: true},
		{format: "json", name: "cov.json", contents: `{"by":"another tool"}`, isReplaced: true},
		{format: "markdown", name: "step_summary", contents: "# Tests\n", isReplaced: true},
		{format: "runtime", name: "rt.c", contents: "/* profcov's portable profile runtime. */", isReplaced: true},
		{format: "runtime", name: "a.c", contents: "int a;\n"},
		{format: "output", name: "lib.rs", contents: "fn f() {}\n"},
		{format: "lcov", name: "vector", contents: "// A header.\n#pragma once\n"},
		{format: "lcov", name: "CMakeLists.txt", contents: "project(a)\n"},
		{format: "lcov", name: "package.json", contents: "{}"},
		{format: "markdown", name: "README.md", contents: "# A project\n"},
		{format: "json", name: "shard", contents: tracefile},
		{format: "json", name: "shard.out", contents: gzipped(tracefile)},
	} {
		path := filepath.Join(folderWith(t, map[string]string{c.name: c.contents}), c.name)
		if err := input.CheckReplaceable(config.Output{Format: c.format, Path: path}); (err == nil) != c.isReplaced {
			t.Errorf("%s over %s: %v", c.format, c.name, err)
		}
	}
}

func TestTheFirstMatchOfAGlobIsNoOutput(t *testing.T) {
	for line, isSlip := range map[string]bool{
		"shard-1.info shard-2.info":            true,
		"a.profdata b.profdata c.profdata":     true,
		"cov-linux.info cov-mac.info":          true,
		"linux/cov.info mac/cov.info":          true,
		"all.info linux.info mac.info":         false,
		"app.info shard-1.info shard-2.info":   false,
		"cov-all.info cov-linux.info":          false,
		"z.info a.info":                        false,
		"app.profdata b.profraw":               false,
		"newer.profdata x.profdata y.profdata": false,
	} {
		paths := strings.Fields(line)
		files := map[string]string{}
		for _, path := range paths {
			files[path] = tracefile
		}
		t.Chdir(folderWith(t, files))
		for _, path := range paths {
			if path != "newer.profdata" {
				os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))
			}
		}
		if err := input.CheckForgottenName(paths[0], paths[1:]); (err != nil) != isSlip {
			t.Errorf("%s: %v", line, err)
		}
	}
}

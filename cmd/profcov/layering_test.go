package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// layers is the table in docs/architecture.md, from the top.
var layers = [][]string{
	{"cmd", ".", "bench", "packaging"},
	internal("cli"),
	internal("pipeline", "llvmcompat"),
	internal("report", "pgo", "hot", "doctor"),
	internal("match", "policy", "gaps", "pertest", "linematch", "impact"),
	internal("load"),
	internal("input"),
	internal("render", "capture", "source"),
	internal("format", "config", "recording", "startup", "debuginfod"),
	internal("object", "profile", "sample", "heap", "cover", "symtab", "srcpath"),
	internal("diag", "wire", "fileio", "hashtab", "par", "bulk", "progress", "version", "testkit", "cruntime"),
}

func internal(names ...string) []string {
	for i, name := range names {
		names[i] = "internal/" + name
	}
	return names
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(roots []string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(folder+"/", root+"/") })
	})
}

func TestImportsFlowDownwards(t *testing.T) {
	packages := 0
	err := filepath.WalkDir(testkit.Root(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == ".git" || entry.Name() == ".ci" {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(path, 0)
		if len(pkg.GoFiles) == 0 {
			return nil
		}
		packages++
		folder, _ := filepath.Rel(testkit.Root(), path)
		own := layerOf(filepath.ToSlash(folder))
		if own < 0 {
			t.Errorf("%s is in no layer", folder)
		}
		for _, imported := range pkg.Imports {
			other, isOurs := strings.CutPrefix(imported, "github.com/profcov/profcov/")
			if isOurs && layerOf(other) < own {
				t.Errorf("%s imports %s, which is above it", folder, other)
			}
		}
		return nil
	})
	if err != nil || packages == 0 {
		t.Fatalf("walked %d packages: %v", packages, err)
	}
}

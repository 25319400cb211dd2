package main

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func TestClangReadsTheMergeOfItsOwnProfiles(t *testing.T) {
	for _, clang := range []string{"clang++-14", "clang++-16", "clang++-19", "clang++-22"} {
		for _, mode := range []string{"-fprofile", "-fprofile-instr"} {
			t.Run(clang+mode, func(t *testing.T) {
				testkit.Need(t, clang)
				t.Parallel()
				checkClangReadsMerge(t, clang, mode)
			})
		}
	}
}

// checkClangReadsMerge trains the program of testdata/releases, and builds it again with profcov's merge of that run.
func checkClangReadsMerge(t *testing.T, clang, mode string) {
	a := testkit.Path("releases/src/a.cpp")
	b := testkit.Path("releases/src/b.cpp")
	folder := t.TempDir()
	mustRun(t, folder, clang, "-std=c++17", "-O1", "-w", mode+"-generate", a, b, "-o", "app")
	mustRun(t, folder, "./app")
	if said := mustRun(t, folder, "profcov", "merge", ".", "-o", "app.profdata"); strings.Contains(said, "warning") {
		t.Error(said)
	}

	// Any function that the profile lacks, or has with another hash, is an error.
	ir := mustRun(t, folder, clang, "-std=c++17", "-O1", "-Wno-everything",
		"-Werror=profile-instr-missing", "-Werror=profile-instr-out-of-date", "-Werror=profile-instr-unprofiled",
		"-Werror=backend-plugin", "-mllvm", "-pgo-warn-missing-function",
		mode+"-use=app.profdata", "-S", "-emit-llvm", "-o", "-", a)
	if !strings.Contains(ir, `"function_entry_count", i64 1`) {
		t.Error("the compiler attached no counts")
	}
}

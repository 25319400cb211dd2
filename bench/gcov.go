package main

import (
	"fmt"
	"path/filepath"
)

// gcovToJSON is the first step of tools such as fastcov, which must then read the JSON and add it up.
const gcovToJSON = "ls -S obj/*.gcda | xargs -n1 -P$(nproc) gcov --json-format --stdout --branch-probabilities"

// compareGcov prints a table of the costs of whole reports from GCC's files, beside that of gcov on every core.
func compareGcov(folder string) {
	const table = "profcov report --all-files obj"
	costs := alternate(filepath.Join(folder, "gcov"), 11, gcovToJSON, table, table+" --lcov -")
	theirs := costs[0]
	fmt.Println("| From GCC's files | `gcov --json-format` | profcov | Speed |\n|---|--:|--:|--:|")
	for i, name := range []string{"Table", "LCOV"} {
		ours := costs[i+1]
		fmt.Printf("| %s | %v | %v | %.1fx |\n", name, theirs, ours, theirs.seconds/ours.seconds)
	}
}

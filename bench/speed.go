package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

func compareSpeed(folder string) {
	dropIn := strings.NewReplacer("llvm-profdata-22", "profcov llvm-profdata", "llvm-cov-22", "profcov llvm-cov").Replace
	lcov, json := fmt.Sprintf(llvmCov, "export -format=lcov"), fmt.Sprintf(llvmCov, "export")
	fmt.Println("| Job | C++: LLVM | profcov | Rust: LLVM | profcov | Speed | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, job := range []struct{ name, variant, theirs, ours string }{
		{"Merge", "", llvmMerge, ourMerge},
		{"Merge, ten times the profiles", "profiles", llvmMerge, ourMerge},
		{"Table", "", fmt.Sprintf(llvmCov, "report"), ourReport},
		{"LCOV", "", lcov, ourReport + " --lcov -"},
		{"HTML", "", fmt.Sprintf(llvmCov, "show -format=html -show-instantiations=false -o out/html"), ourReport + " --html out/html"},
		{"Drop-in LCOV", "", lcov, dropIn(lcov)},
		{"Drop-in JSON", "", json, dropIn(json)},
	} {
		fmt.Printf("| %s ", job.name)
		speed, memory := 1.0, 1.0
		for _, workload := range []string{"cxx", "rust"} {
			costs := alternate(tenfold(filepath.Join(folder, workload), job.variant), 5, job.theirs, job.ours)
			speed, memory = speed*costs[0].seconds/costs[1].seconds, memory*costs[1].megabytes/costs[0].megabytes
			fmt.Printf("| %v | %v ", costs[0], costs[1])
		}
		fmt.Printf("| %.0fx | %.2f |\n", math.Sqrt(speed), math.Sqrt(memory))
	}
}

// tenfold returns a workload that has ten copies of the "profiles" or the "binaries" of another, or for "" that one.
func tenfold(workload, what string) string {
	if what == "" {
		return workload
	}
	return prepared(workload+"-"+what, func(folder string) {
		from := "../" + filepath.Base(workload)
		shell(folder, map[string]string{
			"profiles": "cp " + from + "/objects.txt . && mkdir profiles && for i in $(seq 10); do cp -r " + from + "/profiles profiles/$i; done",
			"binaries": "cp -r " + from + "/profiles . && mkdir bin && for i in $(seq 10); do cp -r " + from + "/bin bin/$i; done; ls bin/*/* >objects.txt",
		}[what])
	})
}

// prepared fills a folder, unless an earlier run has.
func prepared(folder string, fill func(folder string)) string {
	if _, err := os.Stat(filepath.Join(folder, "done")); err != nil {
		must(0, errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o777)))
		fill(folder)
		shell(folder, "touch done")
	}
	return folder
}

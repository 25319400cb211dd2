package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// speedJob is the same work as LLVM and profcov are asked for it.
type speedJob struct {
	name string
	// copies is what the workload has ten times, if anything. See tenfold.
	copies       string
	theirs, ours string
}

func speedJobs() []speedJob {
	dropIn := strings.NewReplacer("llvm-profdata-22", "profcov llvm-profdata", "llvm-cov-22", "profcov llvm-cov")
	table := fmt.Sprintf(llvmCov, "report")
	lcov := fmt.Sprintf(llvmCov, "export -format=lcov")
	json := fmt.Sprintf(llvmCov, "export")
	html := fmt.Sprintf(llvmCov, "show -format=html -show-instantiations=false -o out/html")
	return []speedJob{
		{name: "Merge", theirs: llvmMerge, ours: ourMerge},
		{name: "Merge, ten times the profiles", copies: "profiles", theirs: llvmMerge, ours: ourMerge},
		{name: "Table", theirs: table, ours: ourReport},
		{name: "LCOV", theirs: lcov, ours: ourReport + " --lcov -"},
		{name: "HTML", theirs: html, ours: ourReport + " --html out/html"},
		{name: "Drop-in LCOV", theirs: lcov, ours: dropIn.Replace(lcov)},
		{name: "Drop-in JSON", theirs: json, ours: dropIn.Replace(json)},
	}
}

// compareSpeed prints a table of both sides' costs. Its ratios are the geometric means of the two workloads.
func compareSpeed(folder string) {
	fmt.Println("| Job | C++: LLVM | profcov | Rust: LLVM | profcov | Speed | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, job := range speedJobs() {
		fmt.Printf("| %s ", job.name)
		speed, memory := 1.0, 1.0
		for _, workload := range []string{"cxx", "rust"} {
			costs := alternate(tenfold(filepath.Join(folder, workload), job.copies), 5, job.theirs, job.ours)
			theirs, ours := costs[0], costs[1]
			speed *= theirs.seconds / ours.seconds
			memory *= ours.megabytes / theirs.megabytes
			fmt.Printf("| %v | %v ", theirs, ours)
		}
		fmt.Printf("| %.0fx | %.2f |\n", math.Sqrt(speed), math.Sqrt(memory))
	}
}

// copyScripts fill a workload from the one in the folder $from.
var copyScripts = map[string]string{
	"profiles": `cp $from/objects.txt .
		mkdir profiles
		for i in $(seq 10); do cp -r $from/profiles profiles/$i; done`,
	"binaries": `cp -r $from/profiles .
		mkdir bin
		for i in $(seq 10); do cp -r $from/bin bin/$i; done
		ls bin/*/* >objects.txt`,
}

// tenfold returns a workload that has ten copies of the "profiles" or the "binaries" of another, or for "" that one.
func tenfold(workload, what string) string {
	if what == "" {
		return workload
	}
	return prepared(workload+"-"+what, func(folder string) {
		shell(folder, "from=../"+filepath.Base(workload)+"\n"+copyScripts[what])
	})
}

// prepared fills a folder, unless an earlier run has.
func prepared(folder string, fill func(folder string)) string {
	if _, err := os.Stat(filepath.Join(folder, "done")); err != nil {
		check(os.RemoveAll(folder))
		check(os.MkdirAll(folder, 0o777))
		fill(folder)
		shell(folder, "touch done")
	}
	return folder
}

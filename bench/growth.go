package main

import (
	"fmt"
	"path/filepath"
)

// growthJob is an output that is made of a small and a large workload.
type growthJob struct{ name, command string }

var (
	tableJob = growthJob{name: "Table", command: ourReport}
	filesJob = growthJob{name: "HTML, LCOV", command: ourReport + " --html out/html --lcov out/lcov"}
)

// growthPair is the folders of two workloads, of which one is ten times the other.
type growthPair struct{ small, large string }

// growthPairs has one for each thing that can grow.
type growthPairs struct{ profiles, binaries, runs, files, macros, templates, vectors growthPair }

// buildPairs makes those that are missing, so that all is built before anything is measured.
func buildPairs(folder string) growthPairs {
	cxx := filepath.Join(folder, "cxx")
	copied := func(what string) growthPair { return growthPair{small: cxx, large: tenfold(cxx, what)} }
	generated := func(name string, n int, write func(folder string, n int)) growthPair {
		ofSize := func(n int) string {
			return prepared(filepath.Join(folder, fmt.Sprint(name, "-", n)), func(folder string) { write(folder, n) })
		}
		return growthPair{small: ofSize(n / 10), large: ofSize(n)}
	}
	return growthPairs{
		profiles:  copied("profiles"),
		binaries:  copied("binaries"),
		runs:      generated("runs", 100_000, manyRuns),
		files:     generated("files", 20_000, manyFiles),
		macros:    generated("macros", 20_000, manyMacros),
		templates: generated("templates", 50_000, manyInstantiations),
		vectors:   generated("vectors", 30_000, manyVectors),
	}
}

// compareGrowth prints a table of how profcov's costs rise when one thing in its input grows tenfold.
func compareGrowth(folder string) {
	pairs := buildPairs(folder)
	fmt.Println("| What grows | Job | profcov: a tenth | All | LLVM, for a table of all |\n|---|---|--:|--:|--:|")
	printGrowth("2,060 profiles of the C++ workload", pairs.profiles, tableJob)
	printGrowth("230 binaries of the C++ workload", pairs.binaries, tableJob)
	printGrowth("100,000 profiles, `ulimit -n 256`", pairs.runs, tableJob)
	printGrowth("1,000,000 functions in 20,000 files", pairs.files, tableJob)
	printGrowth("The same", pairs.files, filesJob)
	printGrowth("20,000 macros in a function", pairs.macros, filesJob)
	printGrowth("50,000 instantiations in a file", pairs.templates, filesJob)
	printGrowth("30,000 MC/DC test vectors", pairs.vectors, filesJob)

	const starts = 200
	all := measure(pairs.profiles.small, fmt.Sprintf("for i in $(seq %d); do profcov --version; done", starts))
	fmt.Printf("\nStart-up takes %.1f ms.\n", all.seconds*1000/starts)
}

// printGrowth measures and prints one row.
func printGrowth(name string, pair growthPair, job growthJob) {
	const limit = "ulimit -n 256; "
	small := alternate(pair.small, 3, limit+job.command)[0]
	large := alternate(pair.large, 3, limit+job.command)[0]
	theirs := measure(pair.large, limit+fmt.Sprintf(llvmCov, "report"))
	fmt.Printf("| %s | %s | %v | %v | %v |\n", name, job.name, small, large, theirs)
}

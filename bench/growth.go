package main

import (
	"fmt"
	"path/filepath"
)

func compareGrowth(folder string) {
	generated := func(name string, n int, write func(folder string, n int)) string {
		return prepared(filepath.Join(folder, fmt.Sprint(name, "-", n)), func(folder string) { write(folder, n) })
	}
	cxx, everything := filepath.Join(folder, "cxx"), ourReport+" --html out/html --lcov out/lcov"
	fmt.Println("| What grows | Job | profcov: a tenth | All | LLVM, for a table of all |\n|---|---|--:|--:|--:|")
	for _, c := range []struct{ name, small, large, job, ours string }{
		{"2,060 profiles of the C++ workload", cxx, tenfold(cxx, "profiles"), "Table", ourReport},
		{"230 binaries of the C++ workload", cxx, tenfold(cxx, "binaries"), "Table", ourReport},
		{"100,000 profiles, `ulimit -n 256`", generated("runs", 10_000, manyRuns), generated("runs", 100_000, manyRuns), "Table", ourReport},
		{"1,000,000 functions in 20,000 files", generated("files", 2_000, manyFiles), generated("files", 20_000, manyFiles), "Table", ourReport},
		{"The same", generated("files", 2_000, manyFiles), generated("files", 20_000, manyFiles), "HTML, LCOV", everything},
		{"20,000 macros in a function", generated("macros", 2_000, manyMacros), generated("macros", 20_000, manyMacros), "HTML, LCOV", everything},
		{"50,000 instantiations in a file", generated("templates", 5_000, manyInstantiations), generated("templates", 50_000, manyInstantiations), "HTML, LCOV", everything},
		{"30,000 MC/DC test vectors", generated("vectors", 3_000, manyVectors), generated("vectors", 30_000, manyVectors), "HTML, LCOV", everything},
	} {
		const limit = "ulimit -n 256; "
		fmt.Printf("| %s | %s | %v | %v ", c.name, c.job, alternate(c.small, 3, limit+c.ours)[0], alternate(c.large, 3, limit+c.ours)[0])
		fmt.Printf("| %v |\n", measure(c.large, limit+fmt.Sprintf(llvmCov, "report")))
	}
	const starts = 200
	fmt.Printf("\nStart-up takes %.1f ms.\n", measure(cxx, fmt.Sprintf("for i in $(seq %d); do profcov --version; done", starts)).seconds*1000/starts)
}

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// The large workload is generated C. Its programs link one common library, and each has some units of its own.
const (
	largePrograms     = 6
	commonUnits       = 60
	ownUnits          = 10
	headersInUnit     = 100
	functionsInHeader = 50
)

// compareLarge prints a table of both sides' costs on the large workload, and what bounds ours.
func compareLarge(folder string) {
	workload := prepared(filepath.Join(folder, "large"), buildLarge)
	fmt.Println("| Job | LLVM | profcov | Speed | Memory |\n|---|--:|--:|--:|--:|")
	for _, job := range speedJobs() {
		if job.copies != "" || strings.HasPrefix(job.name, "Drop-in") {
			continue
		}
		costs := alternate(workload, 3, job.theirs, job.ours)
		theirs, ours := costs[0], costs[1]
		fmt.Printf("| %s | %v | %v | %.0fx | %.2f |\n",
			job.name, theirs, ours, theirs.seconds/ours.seconds, ours.megabytes/theirs.megabytes)
	}

	fmt.Println("\n| Job | Cost |\n|---|--:|")
	for _, job := range []growthJob{
		{name: "Table of 100 files, by `--include`", command: ourReport + ` --include "**/src/7/*"`},
		{name: "`show` for one file", command: "profcov show src/7/7.h profiles @objects.txt"},
		{name: "Only reading the profiles", command: readOnly("profiles/*")},
		{name: "Only reading the profiles, mappings and sources", command: readOnly("profiles/* mappings/* src/*/*")},
	} {
		fmt.Printf("| %s | %v |\n", job.name, alternate(workload, 5, job.command)[0])
	}
}

// readOnly is a command that reads some files on every core, and only counts their lines.
func readOnly(files string) string {
	return `printf "%s\n" ` + files + ` >out/list; split -n r/$(nproc) --filter "xargs wc -l" out/list`
}

func buildLarge(folder string) {
	random := rand.New(rand.NewPCG(1, 1))
	for unit := range commonUnits + largePrograms*ownUnits {
		writeLargeUnit(folder, unit, random)
	}
	const compile = "clang-22 -w -fprofile-instr-generate -fcoverage-mapping"
	shell(folder, `mkdir bin mappings; ls *.c | xargs -n1 -P"$(nproc)" `+compile+" -c")
	for program := range largePrograms {
		var calls, objects string
		for i := range commonUnits + ownUnits {
			unit := i
			if i >= commonUnits {
				unit += program * ownUnits
			}
			calls += fmt.Sprintf("  void unit%[1]d(int);\n  unit%[1]d(count);\n", unit)
			objects += fmt.Sprintf(" %d.o", unit)
		}
		writeSource(folder, fmt.Sprintf("main/%d.c", program), "int main(int count, char **words) {\n"+calls+"}\n")
		shell(folder, fmt.Sprintf(`n=%d
			%s -fuse-ld=lld -Wl,--build-id main/$n.c %s -o bin/$n
			echo bin/$n >>objects.txt
			llvm-objcopy-22 --dump-section __llvm_covfun=mappings/$n bin/$n copy
			LLVM_PROFILE_FILE=profiles/$n-first.profraw bin/$n
			LLVM_PROFILE_FILE=profiles/$n-second.profraw bin/$n with more words`, program, compile, objects))
	}
	shell(folder, "rm copy *.o")
}

// writeLargeUnit writes some headers, and a source that includes them and calls half of their functions.
func writeLargeUnit(folder string, unit int, random *rand.Rand) {
	var includes, calls strings.Builder
	for file := range headersInUnit {
		var text strings.Builder
		for i := range functionsInHeader {
			name := fmt.Sprintf("unit%d_header%d_function%d", unit, file, i)
			fmt.Fprintf(&text, "int %s(int x) {\n%s  return x;\n}\n\n", name, randomBody(random))
			if i%2 == 0 {
				fmt.Fprintf(&calls, "  %s(x);\n", name)
			}
		}
		header := fmt.Sprintf("src/%d/%d.h", unit, file)
		writeSource(folder, header, text.String())
		fmt.Fprintf(&includes, "#include %q\n", header)
	}
	source := fmt.Sprintf("%svoid unit%d(int x) {\n%s}\n", &includes, unit, &calls)
	writeSource(folder, fmt.Sprint(unit, ".c"), source)
}

// randomBody returns one to three statements.
func randomBody(random *rand.Rand) string {
	statements := []string{
		"  x += %d;\n",
		"  if (x < %d)\n    x++;\n",
		"  while (x > %d)\n    x /= 2;\n",
		"  x = x > 2 ? x - 1 : %d;\n",
		"  if (x > 3 && x != %d)\n    return 0;\n",
	}
	var body string
	for range 1 + random.IntN(3) {
		body += fmt.Sprintf(statements[random.IntN(len(statements))], random.IntN(1000))
	}
	return body
}

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// repeated joins n copies of a text, in each of which # is its number.
func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

func writeSource(folder, name, text string) {
	path := filepath.Join(folder, name)
	must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

func buildAndRun(folder, main, flags string) {
	writeSource(folder, "main.cpp", main)
	shell(folder, `flags="-w -fprofile-instr-generate -fcoverage-mapping `+flags+`"
		ls *.cpp | xargs -n1 -P"$(nproc)" clang++-22 $flags -c
		clang++-22 $flags -fuse-ld=lld -Wl,--build-id *.o -o program && rm *.o
		echo program >objects.txt
		LLVM_PROFILE_FILE=profiles/first.profraw ./program`)
}

func manyRuns(folder string, n int) {
	buildAndRun(folder, repeated(20, "int f#(int n) { return n > # ? 1 : 0; }\n")+"int main() {"+repeated(20, "f#(9);")+"}\n", "")
	profile := string(must(os.ReadFile(filepath.Join(folder, "profiles", "first.profraw"))))
	for i := 1; i < n; i++ {
		writeSource(folder, fmt.Sprintf("profiles/%d.profraw", i), profile)
	}
}

// manyFiles has 50 functions in a file, and 100 files in a unit.
func manyFiles(folder string, n int) {
	for unit := range n / 100 {
		var text, calls string
		for file := range 100 {
			name, id := fmt.Sprintf("src/%d/%d.h", unit, file), fmt.Sprintf("f%d_%d_#", unit, file)
			blank := strings.Repeat(" ", (unit+file)%40) // This keeps the functions from sharing a few shapes.
			writeSource(folder, name, strings.Repeat("\n", unit)+repeated(50, "int "+id+"(int n) {\n"+blank+"if (n > #)\n    return 1;\n  return 0;\n}\n"))
			text, calls = text+fmt.Sprintf("#include %q\n", name), calls+repeated(25, id+"(9);")
		}
		writeSource(folder, fmt.Sprint(unit, ".cpp"), fmt.Sprintf("%svoid unit%d() {%s}\n", text, unit, calls))
	}
	buildAndRun(folder, repeated(n/100, "void unit#();\n")+"int main() {"+repeated(n/100, "unit#();")+"}\n", "")
}

func manyMacros(folder string, n int) {
	buildAndRun(folder, "#define CHECK(x) if (count == (x)) failed++\nint main(int count, char **) {\n  int failed = 0;\n"+repeated(n, "  CHECK(#);\n")+"}\n", "")
}

func manyInstantiations(folder string, n int) {
	buildAndRun(folder, "template <int N> int f(int n) {\n  if (n > N)\n    return 1;\n  return 0;\n}\nint main() {\n"+repeated(n, "  f<#>(100);\n")+"}\n", "")
}

// manyVectors runs one decision in n ways. Half of its conditions get no pair, so a search for one cannot stop early.
func manyVectors(folder string, n int) {
	buildAndRun(folder, fmt.Sprintf("bool f(int n, bool yes) {\n  return %s(n & 1);\n}\nint main() {\n  for (int n = 0; n < %d; n++)\n    f(n, true);\n}\n",
		repeated(15, "(n >> # & 2 || yes) && "), n), "-fcoverage-mcdc")
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The functions named many... each write, build and run a program in which one thing grows with n.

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
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(text), 0o666))
}

// buildAndRun makes a workload of main and the other .cpp files in a folder.
func buildAndRun(folder, main, flags string) {
	writeSource(folder, "main.cpp", main)
	shell(folder, `flags="-w -fprofile-instr-generate -fcoverage-mapping `+flags+`"
		ls *.cpp | xargs -n1 -P"$(nproc)" clang++-22 $flags -c
		clang++-22 $flags -fuse-ld=lld -Wl,--build-id *.o -o program && rm *.o
		echo program >objects.txt
		LLVM_PROFILE_FILE=profiles/first.profraw ./program`)
}

// mainCalling returns a main that makes n calls, in each of which # is its number.
func mainCalling(n int, call string) string { return "int main() {" + repeated(n, call) + "}\n" }

// manyRuns has n copies of the profile of a small program.
func manyRuns(folder string, n int) {
	functions := repeated(20, "int f#(int n) { return n > # ? 1 : 0; }\n")
	buildAndRun(folder, functions+mainCalling(20, "f#(9);"), "")
	profile := string(must(os.ReadFile(filepath.Join(folder, "profiles", "first.profraw"))))
	for i := 1; i < n; i++ {
		writeSource(folder, fmt.Sprintf("profiles/%d.profraw", i), profile)
	}
}

// manyFiles has n headers, with 50 functions in each and 100 headers in a unit.
func manyFiles(folder string, n int) {
	units := n / 100
	for unit := range units {
		var includes, calls string
		for file := range 100 {
			header := fmt.Sprintf("src/%d/%d.h", unit, file)
			name := fmt.Sprintf("f%d_%d_#", unit, file)
			// Blank lines and indents keep the functions from sharing a few shapes.
			indent := strings.Repeat(" ", (unit+file)%40)
			function := "int " + name + "(int n) {\n" + indent + "if (n > #)\n    return 1;\n  return 0;\n}\n"
			writeSource(folder, header, strings.Repeat("\n", unit)+repeated(50, function))
			includes += fmt.Sprintf("#include %q\n", header)
			calls += repeated(25, name+"(9);")
		}
		writeSource(folder, fmt.Sprint(unit, ".cpp"), fmt.Sprintf("%svoid unit%d() {%s}\n", includes, unit, calls))
	}
	buildAndRun(folder, repeated(units, "void unit#();\n")+mainCalling(units, "unit#();"), "")
}

// manyMacros has one function that expands a macro n times.
func manyMacros(folder string, n int) {
	const start = `#define CHECK(x) if (count == (x)) failed++
int main(int count, char **) {
  int failed = 0;
`
	buildAndRun(folder, start+repeated(n, "  CHECK(#);\n")+"}\n", "")
}

// manyInstantiations has one template that is instantiated n times.
func manyInstantiations(folder string, n int) {
	const start = `template <int N> int f(int n) {
  if (n > N)
    return 1;
  return 0;
}
int main() {
`
	buildAndRun(folder, start+repeated(n, "  f<#>(100);\n")+"}\n", "")
}

// manyVectors runs one decision in n ways. Half of its conditions get no pair, so a search for one cannot stop early.
func manyVectors(folder string, n int) {
	const program = `bool f(int n, bool yes) {
  return %s(n & 1);
}
int main() {
  for (int n = 0; n < %d; n++)
    f(n, true);
}
`
	conditions := repeated(15, "(n >> # & 2 || yes) && ")
	buildAndRun(folder, fmt.Sprintf(program, conditions, n), "-fcoverage-mcdc")
}

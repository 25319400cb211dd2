package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// bareStart runs main, and sends what the runtime writes to standard output, with no library at all.
const bareStart = `
#include <stddef.h>
int main(void);
int profcov_write(int (*)(void *, const char *, const void *, size_t), void *);
void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = (char)value;
  return to;
}
void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
  return to;
}
enum { EXIT = 1, WRITE = 4, STDOUT = 1 };
static long call(long number, long a, long b, long c) {
  register long r7 __asm("r7") = number, r0 __asm("r0") = a, r1 __asm("r1") = b, r2 __asm("r2") = c;
  __asm volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
  return r0;
}
static int send(void *context, const char *file, const void *data, size_t size) {
  return call(WRITE, STDOUT, (long)data, size) != (long)size;
}
void _start(void) {
  main();
  call(EXIT, profcov_write(send, NULL), 0, 0);
}
`

// Pieces of the compilers' command lines.
const (
	coverage = "-fprofile-instr-generate -fcoverage-mapping"
	withMCDC = coverage + " -fcoverage-mcdc"

	forWASI  = " --target=wasm32-wasi -Wno-deprecated"
	forArm   = " --target=armv7-none-eabi -mcpu=cortex-a15 -mfpu=none -mfloat-abi=soft"
	forMinGW = " --target=x86_64-w64-mingw32 -L/usr/lib/gcc/x86_64-w64-mingw32/12-win32" +
		" -Wno-unused-command-line-argument"

	portableObjects = " main.o calculator.o shapes.o"
	compileRuntime  = " -O2 -Wall -Wextra -Werror -c runtime.c"
	linkApp         = portableObjects + " runtime.o -o app"
	linkForMinGW    = "clang-22 -fuse-ld=lld" + forMinGW + linkApp + ".exe; mv app.exe app"
)

// runtimeCase is one way to build the portable program with profcov's runtime.
type runtimeCase struct {
	name string
	// needs lists the programs that it takes beside clang and LLVM's tools.
	needs []string
	// The clang of that release compiles the program with target and flags.
	release, target, flags string
	// correlated leaves the names and records in the file, with -profile-correlate=binary.
	correlated bool
	// These are shell commands, which make runtime.o, app and default.profraw.
	compile, link, run string
}

var runtimeCases = []runtimeCase{
	{
		name:    "clang 14",
		release: "14",
		flags:   coverage,
		compile: "clang-14" + compileRuntime,
		link:    "clang-14" + linkApp,
		run:     "./app",
	},
	{
		name:    "clang 16",
		release: "16",
		flags:   coverage,
		compile: "clang-22" + compileRuntime,
		link:    "clang-16" + linkApp,
		run:     "./app",
	},
	{
		name:    "clang 19",
		needs:   []string{"gcc"},
		release: "19",
		flags:   withMCDC,
		compile: "gcc" + compileRuntime,
		link:    "gcc" + linkApp,
		run:     "./app",
	},
	{
		name:    "single bytes",
		release: "22",
		flags:   coverage + " -mllvm -enable-single-byte-coverage",
		compile: "clang-22 -std=c99" + compileRuntime,
		link:    "clang-22" + linkApp,
		run:     "./app",
	},
	{
		name:    "wasi",
		needs:   []string{"wasm-ld-22"},
		release: "22",
		target:  forWASI,
		flags:   withMCDC,
		compile: "clang-22" + forWASI + compileRuntime,
		link:    "clang-22" + forWASI + linkApp,
		run:     "profcov run --dir . -- app",
	},
	{
		name:    "mingw",
		needs:   []string{"wine"},
		release: "22",
		target:  forMinGW,
		flags:   withMCDC,
		compile: "clang-22" + forMinGW + compileRuntime,
		link:    linkForMinGW,
		run:     "wine ./app",
	},
	{
		name:    "mingw gcc",
		needs:   []string{"wine", "x86_64-w64-mingw32-gcc"},
		release: "22",
		target:  forMinGW,
		flags:   withMCDC,
		compile: "x86_64-w64-mingw32-gcc" + compileRuntime,
		link:    linkForMinGW,
		run:     "wine ./app",
	},
	{
		name:    "freestanding",
		needs:   []string{"qemu-arm"},
		release: "22",
		target:  forArm,
		flags:   withMCDC,
		compile: "clang-22 -ffreestanding" + forArm + compileRuntime + " start.c -w",
		link:    "ld.lld-22 --gc-sections start.o" + linkApp,
		run:     "qemu-arm app > default.profraw",
	},
	{
		name:       "correlated",
		release:    "19",
		flags:      withMCDC,
		correlated: true,
		compile:    "clang-22" + compileRuntime,
		link:       "clang-19" + linkApp,
		run:        "./app",
	},
	{
		name:       "freestanding correlated",
		needs:      []string{"qemu-arm"},
		release:    "22",
		target:     forArm,
		flags:      withMCDC,
		correlated: true,
		compile:    "clang-22 -ffreestanding" + forArm + compileRuntime + " start.c -w",
		link:       "ld.lld-22 --gc-sections start.o" + linkApp,
		run:        "qemu-arm app > default.profraw",
	},
}

// buildPortable compiles the portable program in a new folder, puts runtime.c and start.c there, and returns a shell
// in that folder.
func buildPortable(t *testing.T, compiler, flags string) func(string) string {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "start.c"), []byte(bareStart))
	shell := shellIn(t, folder)
	shell("profcov runtime -o runtime.c")
	for _, name := range []string{"main.cpp", "calculator.cpp", "shapes.cpp"} {
		shell(compiler + " -fno-exceptions -fno-rtti " + flags + " -c '" + testkit.Path("portable/"+name) + "'")
	}
	return shell
}

// TestRuntimeEqualsANativeTwin checks that the runtime gives the counts that compiler-rt gives on this machine.
func TestRuntimeEqualsANativeTwin(t *testing.T) {
	for _, test := range runtimeCases {
		t.Run(test.name, test.check)
	}
}

func (c runtimeCase) check(t *testing.T) {
	clang := "clang-" + c.release
	cov := "llvm-cov-" + c.release
	profdata := "llvm-profdata-" + c.release
	testkit.Need(t, clang, cov, profdata, "clang-22")
	testkit.Need(t, c.needs...)
	t.Parallel()
	export := profdata + " merge default.profraw -o p; " +
		cov + " export -instr-profile p app -format lcov; " +
		profdata + " merge --text p -o -"

	// The program's exit status does not matter.
	twin := buildPortable(t, clang, c.flags)
	twin(clang + " -fprofile-instr-generate" + portableObjects + " -o app; ./app || :")
	want := twin(export)

	flags := c.flags
	if c.correlated {
		flags += " -mllvm -profile-correlate=binary"
		export = strings.Replace(export, " merge ", " merge --binary-file app ", 1)
	}
	shell := buildPortable(t, clang+c.target, flags)
	shell(c.compile)
	shell(c.link)
	shell(c.run + " || :")
	got := shell(export)
	if err := sameLines(got, want); err != nil {
		t.Error(err)
	}
	// llvm-profdata drops the MC/DC bitmap when it correlates.
	if !c.correlated {
		if err := same(sortedLines(got), sortedLines(want)); err != nil {
			t.Error(err)
		}
	}
	if err := sameLines(shell("profcov report --strict app default.profraw --lcov -"), want); err != nil {
		t.Error(err)
	}
}

// sortedLines leaves out mangled names, which depend on the target's size_t.
func sortedLines(text string) []string {
	return slices.Sorted(strings.Lines(regexp.MustCompile(`_Z.*`).ReplaceAllString(text, "")))
}

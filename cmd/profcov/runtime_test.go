package main

import (
	"os"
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
void *memset(void *to, int value, size_t size) { for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = (char)value; return to; }
void *memcpy(void *to, const void *from, size_t size) { for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i]; return to; }
static long call(long number, long a, long b, long c) {
  register long r7 __asm("r7") = number, r0 __asm("r0") = a, r1 __asm("r1") = b, r2 __asm("r2") = c;
  __asm volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
  return r0;
}
static int send(void *context, const char *file, const void *data, size_t size) { return call(4, 1, (long)data, size) != (long)size; }
void _start(void) { main(); call(1, profcov_write(send, NULL), 0, 0); }
`

const (
	coverage = "-fprofile-instr-generate -fcoverage-mapping"
	strictC  = " -O2 -Wall -Wextra -Werror -c runtime.c"
)

// buildPortable compiles the portable program and the runtime's source in a new folder.
func buildPortable(t *testing.T, compiler, flags string) (shell func(string) string, folder string) {
	folder = t.TempDir()
	shell = shellIn(t, folder)
	if err := os.WriteFile(filepath.Join(folder, "start.c"), []byte(bareStart), 0o666); err != nil {
		t.Fatal(err)
	}
	shell("profcov runtime -o runtime.c; for f in main calculator shapes; do " + compiler + " -fno-exceptions -fno-rtti " + flags + " -c '" + testkit.Path("portable") + "'/$f.cpp; done")
	return shell, folder
}

func TestRuntimeEqualsANativeTwin(t *testing.T) {
	const objects, mingw = " main.o calculator.o shapes.o ", " --target=x86_64-w64-mingw32 -L/usr/lib/gcc/x86_64-w64-mingw32/12-win32 -Wno-unused-command-line-argument"
	const wasi, arm = " --target=wasm32-wasi -Wno-deprecated", " --target=armv7-none-eabi -mcpu=cortex-a15 -mfpu=none -mfloat-abi=soft"
	const link, onWasi = objects + "runtime.o -o app", "profcov run --dir . -- app"
	for _, c := range []struct{ name, needs, release, target, flags, build, run string }{
		{"clang 14", "", "14", "", coverage, "clang-14" + strictC + "; clang-14" + link, "./app"},
		{"clang 16", "", "16", "", coverage, "clang-22" + strictC + "; clang-16" + link, "./app"},
		{"clang 19", "gcc", "19", "", coverage + " -fcoverage-mcdc", "gcc" + strictC + "; gcc" + link, "./app"},
		{"single bytes", "", "22", "", coverage + " -mllvm -enable-single-byte-coverage", "clang-22 -std=c99" + strictC + "; clang-22" + link, "./app"},
		{"wasi", "wasm-ld-22", "22", wasi, coverage + " -fcoverage-mcdc", "clang-22" + wasi + strictC + "; clang-22" + wasi + link, onWasi},
		{"mingw", "wine", "22", mingw, coverage + " -fcoverage-mcdc", "clang-22" + mingw + strictC + "; clang-22 -fuse-ld=lld" + mingw + link + ".exe; mv app.exe app", "wine ./app"},
		{"mingw gcc", "wine x86_64-w64-mingw32-gcc", "22", mingw, coverage + " -fcoverage-mcdc",
			"x86_64-w64-mingw32-gcc" + strictC + "; clang-22 -fuse-ld=lld" + mingw + link + ".exe; mv app.exe app", "wine ./app"},
		{"freestanding", "qemu-arm", "22", arm, coverage + " -fcoverage-mcdc",
			"clang-22 -ffreestanding" + arm + strictC + " start.c -w; ld.lld-22 --gc-sections start.o" + link, "qemu-arm app > default.profraw"},
	} {
		t.Run(c.name, func(t *testing.T) {
			clang, cov, profdata := "clang-"+c.release, "llvm-cov-"+c.release, "llvm-profdata-"+c.release
			testkit.Need(t, append(strings.Fields(c.needs), clang, cov, profdata, "clang-22")...)
			t.Parallel()
			export := profdata + " merge default.profraw -o p; " + cov + " export -instr-profile p app -format lcov; " + profdata + " merge --text p -o -"
			twin, _ := buildPortable(t, clang, c.flags)
			want := twin(clang + " -fprofile-instr-generate" + objects + "-o app; ./app || :; " + export)
			shell, _ := buildPortable(t, clang+c.target, c.flags)
			shell(c.build + "; " + c.run + " || :")
			if err := same(sortedLines(shell(export)), sortedLines(want)); err != nil {
				t.Error(err)
			}
			if err := sameLines(shell("profcov report --strict app default.profraw --lcov -"), want); err != nil {
				t.Error(err)
			}
		})
	}
}

// sortedLines leaves out mangled names, which depend on the target's size_t.
func sortedLines(text string) []string {
	return slices.Sorted(strings.Lines(regexp.MustCompile(`_Z.*`).ReplaceAllString(text, "")))
}

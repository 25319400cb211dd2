package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

// TestOtherSystems builds profcov for them, and compares what it makes of the example.
func TestOtherSystems(t *testing.T) {
	if !testkit.InCI() {
		t.Skip("two builds take minutes, so this runs only in CI")
	}
	testkit.Need(t, "wine", "qemu-aarch64", "x86_64-w64-mingw32-gcc")
	folder := t.TempDir()
	inRoot := shellIn(t, testkit.Root())
	inRoot("export CGO_ENABLED=0; GOOS=windows GOARCH=amd64 go build -o '" + folder + "/profcov.exe' ./cmd/profcov; " +
		"GOOS=linux GOARCH=arm64 go build -o '" + folder + "/arm64' ./cmd/profcov; cp -r example '" + folder + "'")
	sh := shellIn(t, folder)
	// Go needs this library, which wine has only from 8.15.
	sh(`echo 'int SystemFunction036(void *, unsigned long); int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }' |
		x86_64-w64-mingw32-gcc -shared -xc - -o bcryptprimitives.dll -ladvapi32`)
	sh(`export WINEDEBUG=-all WINEPREFIX="$PWD/wine"; wineboot -i 2>/dev/null; cp -n bcryptprimitives.dll wine/drive_c/windows/system32 || true`)
	results := func(program string) string {
		text := sh(`export WINEDEBUG=-all WINEPREFIX="$PWD/wine"; rm -rf out; p() { ` + program + ` "$@" </dev/null | cat; }
			p report example --html out/site --lcov out/lcov; p report example --html out/site --sonar -; p show calendar.c example
			p merge example -o out/p; p merge out/p example -o out/p; p merge out/p --text -o -; p who calendar.c:5 example; p doctor example
			p llvm-cov export -summary-only example/calendar -instr-profile out/p; p report out/lcov --lcov NUL; rm -f NUL
			cat out/lcov out/site/index.html out/site/coverage/example/calendar.c.html`)
		return strings.NewReplacer("Z:"+folder, folder, `example\\`, "example/", `example\`, "example/").Replace(text)
	}
	want := results("profcov")
	for _, program := range []string{"qemu-aarch64 ./arm64", "wine ./profcov.exe"} {
		if diff := cmp.Diff(want, results(program)); diff != "" || !strings.Contains(want, "LH:18") {
			t.Errorf("%s:\n%s", program, diff)
		}
	}
}

package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

const wineSetup = `export WINEDEBUG=-all WINEPREFIX="$PWD/wine"; `

// prepareWine makes a wine prefix with a library that Go needs, and that wine has only from 8.15.
const prepareWine = wineSetup + `
x86_64-w64-mingw32-gcc -shared -xc - -o bcryptprimitives.dll -ladvapi32 <<END
int SystemFunction036(void *, unsigned long);
int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }
END
wineboot -i 2>wineboot.log
cp -n bcryptprimitives.dll wine/drive_c/windows/system32 || true`

// tourOfExample prints what the main commands make of the example. The shell function p runs profcov.
const tourOfExample = `
rm -rf out
p report example --html out/site --lcov out/lcov
p report example --html out/site --sonar -
p show calendar.c example
p merge example -o out/p
p merge out/p example -o out/p
p merge out/p --text -o -
p who calendar.c:5 example
p doctor example
p llvm-cov export -summary-only example/calendar -instr-profile out/p
p report out/lcov --lcov NUL
rm -f NUL
cat out/lcov out/site/index.html out/site/coverage/example/calendar.c.html`

// TestOtherSystems builds profcov for them, and compares what it makes of the example.
func TestOtherSystems(t *testing.T) {
	if !testkit.InCI() {
		t.Skip("two builds take minutes, so this runs only in CI")
	}
	testkit.Need(t, "wine", "qemu-aarch64", "x86_64-w64-mingw32-gcc")
	folder := t.TempDir()
	inRoot := shellIn(t, testkit.Root())
	inRoot("CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o '" + folder + "/profcov.exe' ./cmd/profcov")
	inRoot("CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -o '" + folder + "/arm64' ./cmd/profcov")
	inRoot("cp -r example '" + folder + "'")
	shell := shellIn(t, folder)
	shell(prepareWine)

	asUnixPaths := strings.NewReplacer("Z:"+folder, folder, `example\\`, "example/", `example\`, "example/")
	tour := func(program string) string {
		defineP := `p() { ` + program + ` "$@" </dev/null | cat; }`
		return asUnixPaths.Replace(shell(wineSetup + defineP + tourOfExample))
	}
	want := tour("profcov")
	if !strings.Contains(want, "LH:18") {
		t.Fatalf("the example has no report:\n%s", want)
	}
	for _, program := range []string{"qemu-aarch64 ./arm64", "wine ./profcov.exe"} {
		if diff := cmp.Diff(want, tour(program)); diff != "" {
			t.Errorf("%s:\n%s", program, diff)
		}
	}
}

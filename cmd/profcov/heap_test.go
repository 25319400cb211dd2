package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// heapCompiler returns the start of a command that compiles portable/heap.cpp with the debug flags that MemProf needs.
func heapCompiler(release string) string {
	return "clang++-" + release + " -std=c++20 -O2 -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer " +
		"-mno-omit-leaf-frame-pointer -fno-optimize-sibling-calls '" + testkit.Path("portable/heap.cpp") + "' "
}

func TestClangTakesOurHeapProfileAsLLVMs(t *testing.T) {
	for _, release := range []string{"19", "22"} {
		t.Run(release, func(t *testing.T) {
			testkit.Need(t, "clang++-"+release, "llvm-profdata-"+release, "llvm-profdata-22")
			t.Parallel()
			shell := shellIn(t, t.TempDir())
			shell(heapCompiler(release) + "-fmemory-profile -no-pie -Wl,-z,noseparate-code,--build-id -o app")
			shell("./app; mv memprof.profraw.* raw")
			checkHeapHints(t, shell, release)
			checkHeapListings(t, shell)
		})
	}
}

// checkHeapHints makes the profile p from app and raw in several ways. Each must lead the compiler to the same code as
// LLVM's own merge does.
func checkHeapHints(t *testing.T, shell func(string) string, release string) {
	thenCompile := "; " + heapCompiler(release) + "-fmemory-profile-use=p -S -emit-llvm -o -"
	want := shell("llvm-profdata-" + release + " merge raw --profiled-binary app -o p" + thenCompile)
	if !strings.Contains(want, `!"cold"`) || !strings.Contains(want, "!callsite") {
		t.Fatal("the program has no cold context")
	}
	for _, merge := range []string{
		"profcov merge app raw -o p >log",
		"profcov llvm-profdata merge raw --profiled-binary app -o p",
		"profcov llvm-profdata merge raw --profiled-binary app --memprof-version=2 -o p",
		"profcov heap app raw --yaml y >log; profcov merge y -o p >log",
	} {
		if shell(merge+thenCompile) != want {
			t.Errorf("%s: the compiler's output differs", merge)
		}
	}
}

// checkHeapListings runs scripts that must print the same whether $TOOL is LLVM's llvm-profdata or ours.
func checkHeapListings(t *testing.T, shell func(string) string) {
	const merge = " merge raw --profiled-binary app -o p"
	const show = " show --memory p"
	for _, script := range []string{
		"$TOOL show --memory raw --profiled-binary app",
		"$TOOL" + merge + "; llvm-profdata-22" + show,
		"$TOOL" + merge + " --memprof-version=4 --memprof-full-schema; llvm-profdata-22" + show,
		"llvm-profdata-22" + merge + " --memprof-version=2; $TOOL" + show,
		"llvm-profdata-22" + merge + " --memprof-version=4; $TOOL" + show + " | tee y; $TOOL merge y -o p; $TOOL" + show,
	} {
		got := shell("TOOL='profcov llvm-profdata'; " + script)
		want := shell("TOOL=llvm-profdata-22; " + script)
		if err := same(strings.Split(got, "\n"), strings.Split(want, "\n")); err != nil {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestThinLTOGivesTheAllocatorOurHints(t *testing.T) {
	testkit.Need(t, "clang++-22", "ld.lld-22")
	t.Parallel()
	shell := shellIn(t, t.TempDir())
	shell(heapCompiler("22") + "-fmemory-profile -Wl,--build-id -o app; ./app; profcov merge app memprof.* -o p")
	// The calls of these operators appear late in the link, so they must be compiled without LTO to be kept.
	shell("clang++-22 -c '" + testkit.Path("portable/hot_cold_new.cpp") + "'")
	shell(heapCompiler("22") + "hot_cold_new.o -fmemory-profile-use=p -flto=thin -fuse-ld=lld -o fast " +
		"-Wl,-mllvm,-enable-memprof-context-disambiguation,-mllvm,-optimize-hot-cold-new,-mllvm,-supports-hot-cold-new")

	// Both sizes come from one "new", which only the callers tell apart.
	got := shell("./fast | sort -u")
	for _, want := range []string{"4104 bytes: cold\n", "64 bytes: not cold\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	if strings.Count(got, ": cold") != 1 {
		t.Errorf("more than the archive is cold:\n%s", got)
	}
}

func TestHeapAndCallsOfAPositionIndependentProgram(t *testing.T) {
	testkit.Need(t, "clang++-14", "clang++-16", "clang++-22", "go")
	t.Parallel()
	shell := shellIn(t, t.TempDir())
	expect := func(line string, wanted ...string) {
		t.Helper()
		got := shell(line)
		for _, pattern := range wanted {
			if !regexp.MustCompile(pattern).MatchString(got) {
				t.Errorf("%s: no %s in\n%s", line, pattern, got)
			}
		}
	}
	for _, release := range []string{"14", "16", "22"} {
		shell("rm -f memprof.*;" + heapCompiler(release) + "-fmemory-profile -Wl,--build-id -o app; ./app")
		expect("profcov heap . --pprof heap.gz",
			`4104 +1 +300.000 +0.00 +cold +buffer\(int\) at heap.cpp:14`,
			`\n    cold +buffer.*\n +padded.*\n +archive\(\).*`)
	}
	expect("profcov heap app memprof.* memprof.*", `8208 +2 +300.000`)
	expect("go tool pprof -top -sample_index=cold_space heap.gz", `4.01kB +100% .* allocate`)
	expect("cp app stripped; strip stripped; ! profcov heap stripped memprof.*", "debug-missing")

	shell(heapCompiler("22") + "-fprofile-generate -Wl,--build-id -o pgo; LLVM_PROFILE_FILE=pgo.profraw ./pgo")
	expect("! profcov heap pgo memprof.*", "binary-missing")
	expect("profcov calls --tsv .", `\t1\t_Z7collecti.resume\t10000\s`)
	expect("profcov doctor . || true", "raw heap profile, version 5")
	shell("profcov merge . -o both")
	expect(heapCompiler("22")+"-fprofile-use=both -fmemory-profile-use=both -S -emit-llvm -o -",
		`!"cold"`, "function_entry_count")
	expect("profcov heap both app", `cold +buffer\(int\) at line \+0`)
}

package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func heapCompiler(release string) string {
	return "clang++-" + release + " -std=c++20 -O2 -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -fno-optimize-sibling-calls '" +
		testkit.Path("portable/heap.cpp") + "' "
}

func TestClangTakesOurHeapProfileAsLLVMs(t *testing.T) {
	for _, release := range []string{"19", "22"} {
		t.Run(release, func(t *testing.T) {
			testkit.Need(t, "clang++-"+release, "llvm-profdata-"+release, "llvm-profdata-22")
			t.Parallel()
			shell, compile := shellIn(t, t.TempDir()), heapCompiler(release)
			shell(compile + "-fmemory-profile -no-pie -Wl,-z,noseparate-code,--build-id -o app; ./app; mv memprof.profraw.* raw")
			use := "; " + compile + "-fmemory-profile-use=p -S -emit-llvm -o -"
			want := shell("llvm-profdata-" + release + " merge raw --profiled-binary app -o p" + use)
			if !strings.Contains(want, `!"cold"`) || !strings.Contains(want, "!callsite") {
				t.Fatal("the program has no cold context")
			}
			for _, merge := range []string{"profcov merge app raw -o p >/dev/null", "profcov llvm-profdata merge raw --profiled-binary app -o p",
				"profcov llvm-profdata merge raw --profiled-binary app --memprof-version=2 -o p", "profcov heap app raw --yaml y >/dev/null; profcov merge y -o p >/dev/null"} {
				if shell(merge+use) != want {
					t.Errorf("%s: the compiler's output differs", merge)
				}
			}
			for _, line := range []string{"$T show --memory raw --profiled-binary app", "$T merge raw --profiled-binary app -o p; llvm-profdata-22 show --memory p",
				"llvm-profdata-22 merge raw --profiled-binary app --memprof-version=2 -o p; $T show --memory p",
				"$T merge raw --profiled-binary app --memprof-version=4 --memprof-full-schema -o p; llvm-profdata-22 show --memory p",
				"llvm-profdata-22 merge raw --profiled-binary app --memprof-version=4 -o p; $T show --memory p | tee y; $T merge y -o q; $T show --memory q"} {
				if err := same(strings.Split(shell("T='profcov llvm-profdata';"+line), "\n"), strings.Split(shell("T=llvm-profdata-22;"+line), "\n")); err != nil {
					t.Errorf("%s: %v", line, err)
				}
			}
		})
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
		expect("profcov heap . --pprof heap.gz", `4104 +1 +300.000 +0.00 +cold +buffer\(int\) at heap.cpp:14`, `\n    cold +buffer.*\n +padded.*\n +archive\(\).*`)
	}
	expect("profcov heap app memprof.* memprof.*", `8208 +2 +300.000`)
	expect("go tool pprof -top -sample_index=cold_space heap.gz", `4.01kB +100% .* allocate`)
	expect("cp app stripped; strip stripped; ! profcov heap stripped memprof.*", "debug-missing")
	shell(heapCompiler("22") + "-fprofile-generate -Wl,--build-id -o pgo; LLVM_PROFILE_FILE=pgo.profraw ./pgo")
	expect("! profcov heap pgo memprof.*", "binary-missing")
	expect("profcov calls --tsv .", `\t1\t_Z7collecti.resume\t10000\n`, "target-ambiguous")
	expect("! profcov doctor .", "_Z7collecti, .*_Z7collecti.destroy, _Z7collecti.resume", "raw heap profile, version 5")
	expect("profcov merge . -o both; "+heapCompiler("22")+"-fprofile-use=both -fmemory-profile-use=both -S -emit-llvm -o -", `!"cold"`, "function_entry_count")
	expect("profcov heap both app", `cold +buffer\(int\) at line \+0`)
}

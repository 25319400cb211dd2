package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// These tests hold "profcov calls" to the remarks that the compilers make as they promote. Both are turned into
// lines of the form "FILE:LINE:COLUMN COUNT TARGET".
var (
	promotionRemark = regexp.MustCompile(`([^\s/]+:\d+:\d+).* Promote indirect call to (\S+) with count (\d+)`)
	siteHeading     = regexp.MustCompile(`, site \d+: \d+ calls?(?: at (.*))?$`)
	markedTarget    = regexp.MustCompile(`^ +(\d+) +[\d.]+%  (promoted|needs LTO|promoted\?) +(.*)`)
)

func promotionsRemarked(remarks string) (lines []string) {
	for _, match := range promotionRemark.FindAllStringSubmatch(remarks, -1) {
		name, _, _ := strings.Cut(match[2], ".llvm.")
		lines = append(lines, match[1]+" "+match[3]+" "+symtab.Demangle(name))
	}
	slices.Sort(lines)
	return lines
}

// promotionsRemarkedExcept leaves out some coroutines. Whether the link finds one, or one of its parts, is chance.
func promotionsRemarkedExcept(remarks string, coroutines ...string) []string {
	return slices.DeleteFunc(promotionsRemarked(remarks), func(line string) bool {
		return slices.ContainsFunc(coroutines, func(name string) bool { return strings.HasSuffix(line, " "+name+"(int)") })
	})
}

// promotionsClaimed returns the targets of a listing that have one of the marks.
func promotionsClaimed(listing string, marks ...string) (lines []string) {
	place := ""
	for line := range strings.SplitSeq(listing, "\n") {
		if match := siteHeading.FindStringSubmatch(line); match != nil {
			place = filepath.Base(match[1])
		}
		if match := markedTarget.FindStringSubmatch(line); match != nil && slices.Contains(marks, match[2]) {
			lines = append(lines, place+" "+match[1]+" "+match[3])
		}
	}
	slices.Sort(lines)
	return lines
}

func expectPromotions(t *testing.T, build string, remarked, claimed []string) {
	t.Helper()
	if len(remarked) == 0 {
		t.Errorf("%s: the compiler promoted nothing", build)
	}
	if difference := cmp.Diff(remarked, claimed); difference != "" {
		t.Errorf("%s (-compiler +profcov):\n%s", build, difference)
	}
}

// shellWithCalls returns a shell in a copy of testdata/calls.
func shellWithCalls(t *testing.T) func(string) string {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("testdata/calls")))
	return shellIn(t, folder)
}

const (
	compileCalls = "clang++-22 -std=c++20 -O2 -fuse-ld=lld main.cpp other.cpp "
	trainCalls   = " -o app; LLVM_PROFILE_FILE=raw ./app; profcov merge raw --for llvm-22 -o p"
	withRemarks  = " -g -Rpass=pgo-icall-prom -Wl,-mllvm,-pass-remarks=pgo-icall-prom -o fast"
	// withWrappers follows the advice of target-ambiguous.
	withWrappers = " -DWRAP_COROUTINES "
)

func TestCallsAgreesWithClang(t *testing.T) {
	testkit.Need(t, "clang++-22", "ld.lld-22")
	t.Parallel()
	shell := shellWithCalls(t)
	shell(compileCalls + withWrappers + "-g -fprofile-generate" + trainCalls)
	listing := shell("profcov calls --strict app raw")
	use := compileCalls + withWrappers + "-fprofile-use=p" + withRemarks

	compiled := promotionsRemarked(shell(use))
	expectPromotions(t, "no LTO", compiled, promotionsClaimed(listing, "promoted"))
	linked := promotionsClaimed(listing, "promoted", "needs LTO")
	for _, lto := range []string{" -flto=thin", " -flto=full"} {
		expectPromotions(t, lto, promotionsRemarked(shell(use+lto)), linked)
	}

	expectPromotions(t, "indexed profile", compiled, promotionsClaimed(shell("profcov calls app p"), "promoted"))
	if claimed := promotionsClaimed(shell("profcov calls p"), "promoted", "needs LTO"); len(claimed) > 0 {
		t.Errorf("without the binary, it claims %q", claimed)
	}
	for _, flags := range []string{"-gline-tables-only -fno-pic -no-pie", "-g -flto=full -fcf-protection"} {
		shell(compileCalls + withWrappers + "-fprofile-generate " + flags + trainCalls)
		expectPromotions(t, flags, linked, promotionsClaimed(shell("profcov calls app raw"), "promoted", "needs LTO"))
	}
	if listing := shell("strip -g app; profcov calls app raw"); strings.Contains(listing, " at ") {
		t.Errorf("places without debug information:\n%s", listing)
	}
}

func TestCallsClaimsNoCoroutineOfAnotherFile(t *testing.T) {
	testkit.Need(t, "clang++-22", "ld.lld-22")
	t.Parallel()
	shell := shellWithCalls(t)
	shell(compileCalls + "-g -fprofile-generate" + trainCalls)
	listing := shell("profcov calls app raw 2>warnings")
	remarks := shell(compileCalls + "-flto=full -fprofile-use=p" + withRemarks)
	remarked := promotionsRemarkedExcept(remarks, "farTask", "staticTask")
	expectPromotions(t, "full LTO", remarked, promotionsClaimed(listing, "promoted", "needs LTO"))

	for _, said := range []string{shell("cat warnings"), shell("! profcov doctor app raw")} {
		isWarned := strings.Contains(said, "target-ambiguous") && strings.Contains(said, "farTask(int)")
		if !isWarned || strings.Contains(said, "nearTask") || strings.Contains(said, "area") {
			t.Errorf("the warning must name the coroutines of other.cpp alone:\n%s", said)
		}
	}
}

func TestCallsOfAFrontEndProfileNeedLTO(t *testing.T) {
	testkit.Need(t, "clang++-22", "ld.lld-22")
	t.Parallel()
	shell := shellWithCalls(t)
	compile := compileCalls + withWrappers + "-g -mllvm -enable-value-profiling "
	shell(compile + "-fprofile-instr-generate" + trainCalls)
	listing := shell("profcov calls app raw")
	use := compile + "-fprofile-instr-use=p" + withRemarks
	if early := slices.Concat(promotionsRemarked(shell(use)), promotionsClaimed(listing, "promoted")); len(early) > 0 {
		t.Errorf("promoted without LTO: %q", early)
	}
	remarked := promotionsRemarkedExcept(shell(use+" -flto=full"), "nearTask")
	expectPromotions(t, "full LTO", remarked, promotionsClaimed(listing, "needs LTO"))
}

func TestCallsAgreesWithRustc(t *testing.T) {
	testkit.Need(t, "rustc")
	t.Parallel()
	shell := shellWithCalls(t)
	build := func(flags, lto string) string {
		rustc := "rustc -O -g --edition 2021 -Ccodegen-units=1 " + flags
		return shell(rustc + " --crate-type rlib shapes.rs; " + rustc + lto + " --extern shapes=libshapes.rlib main.rs")
	}
	build("-Cprofile-generate=train", "")
	shell("./main; profcov doctor main train; profcov merge train -o p")
	listing := shell("profcov calls --strict main train")

	// -Cremark shows only what is promoted before LTO, and LLVM's own option the rest.
	const use = `-Cprofile-use="$PWD/p" -Cremark=pgo-icall-prom -Cllvm-args=-pass-remarks=pgo-icall-prom`
	expectPromotions(t, "no LTO", promotionsRemarked(build(use, "")), promotionsClaimed(listing, "promoted"))
	for _, lto := range []string{" -Clto=thin", " -Clto=fat"} {
		expectPromotions(t, lto, promotionsRemarked(build(use, lto)), promotionsClaimed(listing, "promoted", "needs LTO"))
	}
}

package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

var sampleSeeds = flag.Int("sample-seeds", 4, "how many made-up sample profiles to try beside LLVM")

// sampleTrial runs llvm-profdata and profcov on the profiles of one generator, in one folder.
type sampleTrial struct {
	*testing.T
	*sampleGenerator
	ours, theirs workspace
}

func TestSampleProfilesAgreeWithLLVM(t *testing.T) {
	testkit.Need(t, "llvm-profdata-22")
	for seed := range *sampleSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			trial := sampleTrial{t, newSampleGenerator(seed), workspace{ourTools, folder}, workspace{llvmTools, folder}}
			writeFile(t, filepath.Join(folder, "a.txt"), trial.profile())
			writeFile(t, filepath.Join(folder, "b.txt"), trial.profile())
			writeFile(t, filepath.Join(folder, "counters.txt"), trial.instrumented())
			writeFile(t, filepath.Join(folder, "symbols"), []byte("main\nunsampled\n"))

			trial.checkEncodings()
			trial.checkMerges()
			trial.checkShow("a.txt")
			trial.checkOverlap("a.txt b.txt")
			trial.checkSupplement()
		})
	}
}

// oneOf picks among flags, so that each seed is quick and many seeds try all combinations.
func (s sampleTrial) oneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s sampleTrial) compare(what, want, got string) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s: -LLVM +profcov:\n%s", what, diff)
	}
}

// same checks that both tools print the same for a subcommand.
func (s sampleTrial) same(format string, args ...any) {
	s.Helper()
	line := "llvm-profdata " + fmt.Sprintf(format, args...)
	s.compare(line, s.theirs.stdout(s.T, line), s.ours.stdout(s.T, line))
}

// sameButForTies is same for a table, in which LLVM's order of equal contexts is an accident.
func (s sampleTrial) sameButForTies(format string, args ...any) {
	s.Helper()
	if !s.hasContexts {
		s.same(format, args...)
		return
	}
	line := "llvm-profdata " + fmt.Sprintf(format, args...)
	sorted := func(w workspace) string {
		return strings.Join(slices.Sorted(strings.Lines(w.stdout(s.T, line))), "")
	}
	s.compare(line, sorted(s.theirs), sorted(s.ours))
}

// checkEncodings has each tool read what the other wrote, and runs each subcommand on LLVM's files.
func (s sampleTrial) checkEncodings() {
	const symbols = "--prof-sym-list=symbols "
	encodings := []string{
		symbols + s.oneOf("", "--gen-partial-profile", "--compress-all-sections"),
		symbols + "--use-md5 " + s.oneOf("", "--compress-all-sections"),
	}
	if !s.hasContexts {
		encodings = append(encodings, symbols+"--split-layout")
	}
	if !s.hasContexts && !s.hasProbes {
		encodings = append(encodings, "--binary")
	}
	for _, flags := range encodings {
		s.theirs.stdout(s.T, "llvm-profdata merge --sample a.txt -o theirs.prof "+flags)
		s.ours.stdout(s.T, "llvm-profdata merge --sample a.txt -o ours.prof "+flags)
		show := "llvm-profdata show --sample --detailed-summary "
		if flags != "--binary" {
			show += "--show-prof-sym-list "
			s.same("show --sample --show-sec-info-only theirs.prof")
		}
		want := s.theirs.stdout(s.T, show+"theirs.prof")
		s.compare("written with "+flags, want, s.theirs.stdout(s.T, show+"ours.prof"))
		s.compare("read with "+flags, want, s.ours.stdout(s.T, show+"theirs.prof"))
		s.same("merge --sample --text theirs.prof")
		s.sameButForTies("show --sample --hot-func-list --function=main theirs.prof")
		s.theirs.stdout(s.T, "llvm-profdata merge --sample b.txt -o other.prof "+flags)
		s.sameButForTies("overlap --sample --value-cutoff=0 theirs.prof other.prof")
	}
}

func (s sampleTrial) checkMerges() {
	const merge = "merge --sample --text a.txt "
	s.same(merge+"--weighted-input=3,b.txt %s", s.oneOf("", "--function=^f1", "--no-function=main"))
	s.same(merge+"%s --convert-sample-profile-layout=flat", s.oneOf("", "b.txt"))
	s.same(merge+"b.txt --convert-sample-profile-layout=nest %s", s.oneOf("", "--generate-merged-base-profiles"))

	cold := s.oneOf("", "--profile-summary-cold-count=500", "--profile-summary-cutoff-cold=990000",
		"--profile-summary-contextless=0")
	s.same(merge+"--sample-trim-cold-context %s", cold)
	if s.hasContexts {
		s.same(merge+"b.txt --sample-merge-cold-context --sample-frame-depth-for-cold-context=%s %s %s",
			s.oneOf("1", "2"), s.oneOf("", "--sample-trim-cold-context"), cold)
	}
}

func (s sampleTrial) checkShow(path string) {
	s.same("show --sample --detailed-summary %s %s", path, s.oneOf("", "--all-functions", "--function=helper"))
	s.same("show --sample --show-format=json %s", path)
	s.same("show --sample --profile-isfs --fs-discriminator-pass=%s %s", s.oneOf("Base", "Pass1", "Pass2", "Pass3"), path)
	s.sameButForTies("show --sample --hot-func-list %s", path)
	if !s.hasContexts {
		s.same("show --sample --topn=2 %s", path)
	}
}

func (s sampleTrial) checkOverlap(paths string) {
	s.same("overlap --sample %s %s", paths,
		s.oneOf("", "--profile-summary-cutoff-hot=800000", "--profile-summary-hot-count=20"))
	s.sameButForTies("overlap --sample %s %s", paths,
		s.oneOf("--value-cutoff=0", "--value-cutoff=1000", "--function=f1", "--similarity-cutoff=300000"))
}

func (s sampleTrial) checkSupplement() {
	line := "llvm-profdata merge --text counters.txt --supplement-instr-with-sample=a.txt -o supplemented " +
		s.oneOf("", "--suppl-min-size-threshold=0 ") + s.oneOf("", "--zero-counter-threshold=0.4 ") +
		s.oneOf("", "--instr-prof-cold-threshold=30 ") + s.oneOf("", "--sparse")
	result := func(w workspace) string {
		w.stdout(s.T, line)
		text, err := os.ReadFile(filepath.Join(w.folder, "supplemented"))
		must(s.T, err)
		return string(text)
	}
	s.compare(line, result(s.theirs), result(s.ours))
}

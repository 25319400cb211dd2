package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

const sampledSource = `int work(int);
int pick(int n) {
  if (n > 3)
    return work(n);
  return work(-n) + 1;
}
int serve(int n, int (*next)(int)) {
  n = pick(n);
  return next(n);
}
`

// The profiles of sampledSource. $NAME stands for the checksum of that function.
const (
	samplesByLine = `serve:9000:100
 1: pick:6000
  1: 3000
  2: 2900
  3: 100
 2: 3000 work:2500 pick:500
pick:1000:500
 1: 500
 2: 10
 3: 490
`
	samplesByContext = `[serve]:6000:100
 1: 3000
 2: 3000 pick:3000
 3: 3000 work:2500
 !CFGChecksum: $serve
[serve:2 @ pick]:9000:3000
 1: 3000
 2: 2900
 4: 100
 !CFGChecksum: $pick
 !Attributes: 2
[pick]:1000:500
 1: 500
 2: 10
 4: 490
 !CFGChecksum: $pick
`
)

func TestClangOptimisesAlikeFromOurSampleProfiles(t *testing.T) {
	testkit.Need(t, "clang-22", "llvm-profdata-22")
	t.Parallel()
	folder := t.TempDir()
	ours, theirs := workspace{ourTools, folder}, workspace{llvmTools, folder}
	writeFile(t, filepath.Join(folder, "serve.c"), []byte(sampledSource))
	const (
		clang  = "clang -O2 -gline-tables-only -S -emit-llvm serve.c -o - "
		probes = "-fpseudo-probe-for-profiling "
	)
	contexts := samplesByContext
	descriptor := regexp.MustCompile(`!\{i64 -?\d+, i64 (\d+), !"(\w+)"\}`)
	for _, match := range descriptor.FindAllStringSubmatch(theirs.stdout(t, clang+probes), -1) {
		contexts = strings.ReplaceAll(contexts, "$"+match[2], match[1])
	}
	for _, test := range []struct{ samples, compile, merge string }{
		{samplesByLine, clang, "--binary"},
		{samplesByLine, clang, "--use-md5 --split-layout --compress-all-sections --gen-partial-profile"},
		{contexts, clang + probes, "--extbinary"},
		{contexts, clang + probes, "--use-md5"},
		{contexts, clang + probes, "--convert-sample-profile-layout=nest"},
	} {
		writeFile(t, filepath.Join(folder, "samples.txt"), []byte(test.samples))
		optimise := func(w workspace) string {
			w.stdout(t, fmt.Sprintf("llvm-profdata merge --sample --weighted-input=3,samples.txt %s -o p", test.merge))
			return theirs.stdout(t, test.compile+"-fprofile-sample-use=p")
		}
		want := optimise(theirs)
		if !strings.Contains(want, "branch_weights") {
			t.Fatalf("%s: clang did not use the profile:\n%s", test.merge, want)
		}
		if diff := cmp.Diff(want, optimise(ours)); diff != "" {
			t.Errorf("%s: -LLVM +profcov:\n%s", test.merge, diff)
		}
	}
}

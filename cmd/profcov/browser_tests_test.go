package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/profcov/profcov/internal/testkit"
)

const twoWays = `int main(int n, char **v) {
  if (n > 1)
    return 0;
  return n - 1;
}
`

func TestPagesShowTheTestsOfALine(t *testing.T) {
	testkit.Need(t, "clang-22")
	b := openBrowser(t)
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "a.c"), []byte(twoWays))
	shell := shellIn(t, folder)
	shell(`clang-22 -fprofile-instr-generate -fcoverage-mapping a.c
		LLVM_PROFILE_FILE='x <b>&é".profraw' ./a.out early
		LLVM_PROFILE_FILE=late.profraw ./a.out`)
	// With this many, one set of tests is a bitmap and another a list.
	for i := range 250 {
		writeFile(t, filepath.Join(folder, fmt.Sprint("late", i, ".profraw")), contentsOf(t, folder+"/late.profraw"))
	}
	shell("profcov report --per-test --html site")

	b.do(chromedp.Navigate("file://" + folder + "/site/coverage/a.c.html"))
	b.click("#L4 .tests")
	b.expect("#test-list h2", "^Line 4: 251 tests$")
	b.expect("#test-list p", "first 200 of 251")
	b.do(chromedp.KeyEvent("te249"))
	b.expect("#test-list li", "^late249$")
	b.click("#test-list li button")
	b.expect("p.z > a", "^3$")

	b.click("#L3 .tests")
	b.expect("#test-list li", `^x <b>&é"$`)
	b.click("#test-list li button")
	b.do(chromedp.Navigate(b.run("location.href")))
	b.expect("#test-alone span", `^x <b>&é" alone ran 4 of 5 lines.$`)
	b.expect("p.z > a", "^4$")
	b.click("#test-alone button")
	b.expect("p[data-n]:not(.z) > a", "^1,2,3,4,5$")
	b.click("#tests")
	b.expect("#test-list h2", "^This file: 252 tests$")

	shell("profcov report --html site; test ! -e site/profcov-test-names.js")
}

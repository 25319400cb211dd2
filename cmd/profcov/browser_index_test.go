package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/profcov/profcov/internal/testkit"
)

const fileRows = "#files a.name"

func TestIndexInABrowser(t *testing.T) {
	site := awkwardSite(t)
	b := openBrowser(t)

	b.do(chromedp.Navigate(site + "index.html"))
	b.expect(fileRows, "^main.cpp,#max.h,idle.cpp$")
	b.expect("#map", "^$")
	b.click(`[data-key="sort lines"]`)
	b.expect(fileRows, "^idle.cpp,#max.h,main.cpp$")
	b.click(`[data-key="sort lines"]`)
	b.expect(fileRows, "^main.cpp,#max.h,idle.cpp$")
	// Unlike a keyboard, chromedp types a character even if the page has taken its key.
	const search = "/" + kb.Backspace
	b.do(chromedp.KeyEvent(search + kb.ArrowDown + kb.ArrowLeft))
	b.expect(fileRows, "^#max.h,idle.cpp$")
	b.do(chromedp.KeyEvent(search + "MAX"))
	b.expect("#found", "^1 of 3 files$")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect("h1 b", "^#max.h$")
	b.click("h1 a:nth-of-type(2)")
	b.expect("#way-up > *", "^All files,lib é$")
	b.expect(fileRows, "^#max.h,idle.cpp$")
}

// largeIndex opens the report of 301 files below proj/. The last one, in a folder that starts closed, misses most.
func largeIndex(t *testing.T) (b browser, address string) {
	b = openBrowser(t)
	folder := t.TempDir()
	var tracefile strings.Builder
	add := func(name string, covered, missed int) {
		writeFile(t, filepath.Join(folder, "proj", name), []byte(strings.Repeat("f();\n", covered+missed)))
		fmt.Fprintf(&tracefile, "SF:proj/%s\n", name)
		for line := range covered + missed {
			fmt.Fprintf(&tracefile, "DA:%d,%d\n", line+1, max(covered-line, 0))
		}
		tracefile.WriteString("end_of_record\n")
	}
	for i := range 20 {
		add(fmt.Sprintf("src/s%02d.c", i), 90, 10+i)
		add(fmt.Sprintf("lib/src/l%02d.c", i), 40, 0)
	}
	for i := range 260 {
		add(fmt.Sprintf("zone/deep/z%03d.c", i), 1, 1)
	}
	add("zone/deep/zparse.c", 0, 1234)
	writeFile(t, filepath.Join(folder, "lcov.info"), []byte(tracefile.String()))
	mustRun(t, folder, "profcov", "report", "lcov.info", "--html", "site")
	address = "file://" + folder + "/site/index.html"
	b.do(chromedp.Navigate(address))
	return b, address
}

func (b browser) search(text string) {
	b.Helper()
	b.run(fmt.Sprintf(`(box => { box.focus(); box.value = %q; box.dispatchEvent(new Event("input")) })
		(document.getElementById("search"))`, text))
}

// expectFocus does not use :focus, which matches nothing in a window that is not the active one.
func (b browser) expectFocus(text string) {
	b.Helper()
	if got := b.run("document.activeElement.textContent"); got != text {
		b.Errorf("the focus is on %.40q, want %q", got, text)
	}
}

func TestIndexRanksFilesByMissedLines(t *testing.T) {
	b, _ := largeIndex(t)
	b.expect(".cards span", "^1,884 of 4,744 missed$")
	b.expect("#gaps a", "^1,234zparse.czone/deep/,29s19.csrc/,")
	b.click("#all-gaps")
	b.expect(fileRows, "^zone/deep/zparse.c,src/s19.c,src/s18.c,")
	b.run(`document.querySelector("#files .more").focus()`)
	b.click("#files .more")
	b.expect("#files tr:last-child a", "^lib/src/l19.c$")
	b.expectFocus("zone/deep/z179.c")
}

func TestIndexShowsAFolderAlone(t *testing.T) {
	b, address := largeIndex(t)
	b.do(chromedp.EmulateViewport(390, 800))
	b.click(`#map [data-key="proj/zone/deep/"]`)
	b.expect("#map a", `^zparse.c\s0.0%,260 smaller\s50.0%$`)
	b.run("history.back()")
	b.expect("#found", "^301 files")
	b.click(`#map [data-key="proj/src/"]`)
	b.expect(fileRows, `^(s\d\d.c,?){20}$`)
	b.expect(".cards span", "^390 of 2,190 missed$")
	b.click("#way-up a")
	b.expect("#found", "^301 files in proj/$")
	b.run("history.back()")
	b.expect("#found", "^20 files in proj/src/$")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"#gone%/"))
	b.expect("#nothing", "no folder gone%/")
}

func TestIndexSearch(t *testing.T) {
	b, _ := largeIndex(t)
	b.search("proj")
	b.expect("#nothing", "No file matches “proj”")
	b.click("#nothing button")
	b.expect("#found", "^301 files")
	b.search("proj/src/s07.c")
	b.expect(fileRows, "^s07.c$")
	b.search("zone")
	b.expect(fileRows, "^$")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect("h1 b", "^z000.c$")
}

func TestIndexKeepsThePlace(t *testing.T) {
	b, _ := largeIndex(t)
	b.search("src")
	b.click(`[data-key="sort -missed-lines"]`)
	b.click(`#files [data-key="proj/lib/src/"]`)
	const view = `[document.getElementById("search").value, document.getElementById("files").innerText]`
	want := b.run(view)
	link := b.run("location.href")
	check := func(how string) {
		t.Helper()
		b.expect(fileRows, `^s19.c,(s\d\d.c,?){19}$`)
		if got := b.run(view); got != want {
			t.Errorf("after %s: %q, want %q", how, got, want)
		}
	}

	// A page that is kept alive would pass with no help from its script.
	b.run(`addEventListener("unload", () => {}), scrollTo(0, 300)`)
	b.click(`#files [data-key="proj/src/s03.c"]`)
	b.expect("h1 b", "^s03.c$")
	for _, step := range []string{"history.back()", "location.reload()"} {
		// The page must answer before it goes, and must not be taken for the next one.
		b.run(`document.querySelector("#files tbody")?.replaceChildren(), setTimeout(() => ` + step + ")")
		check(step)
		b.expectFocus("s03.c")
		if got := b.run("scrollY"); got != "300" {
			t.Errorf("after %s: scrolled to %s, want 300", step, got)
		}
	}
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	check("a shared link")
}

func TestIndexLeavesAltLeftToTheBrowser(t *testing.T) {
	b, _ := largeIndex(t)
	const press = `(folder => (folder.focus(), folder.dispatchEvent(new KeyboardEvent("keydown",
		{key: "ArrowLeft", altKey: %t, bubbles: true, cancelable: true}))))(document.querySelector("[aria-expanded=true]"))`
	for _, withAlt := range []bool{true, false} {
		if isLeftAlone := b.run(fmt.Sprintf(press, withAlt)); isLeftAlone != strconv.FormatBool(withAlt) {
			t.Errorf("with Alt %t, the browser gets the key: %s", withAlt, isLeftAlone)
		}
	}
}

const changedProgram = `int main(int n, char **v) {
  if (n > 5 && n < 9) {
    n++;

    n--;
    n *= 2;
    n /= 2;
  }
  return 0;
}
`

// changeToProgram adds all lines of the if but the third that has code.
const changeToProgram = `--- a/zone/a_rather_long_name_for_a_file.c
+++ b/zone/a_rather_long_name_for_a_file.c
@@ -1,3 +1,8 @@
 int main(int n, char **v) {
+  if (n > 5 && n < 9) {
+    n++;
+
+    n--;
     n *= 2;
+    n /= 2;
   }
`

// changedIndex opens a report with all metrics, a diff, a baseline, a component and a warning.
func changedIndex(t *testing.T) browser {
	testkit.Need(t, "clang-22")
	b := openBrowser(t)
	folder := t.TempDir()
	for name, text := range map[string]string{
		"zone/a_rather_long_name_for_a_file.c": changedProgram,
		"app/idle.c":                           "int idle(void) { return 0; } // LCOV_EXCL_STOP\n",
		"change.diff":                          changeToProgram,
		"profcov.toml":                         "[[component]]\nname = \"Core\"\n",
	} {
		writeFile(t, filepath.Join(folder, name), []byte(text))
	}
	shell := shellIn(t, folder)
	shell("clang-22 -w -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc */*.c")
	shell("./a.out 1 2 3 4 5; profcov report a.out default.profraw --save base.cov")
	shell("./a.out; profcov report a.out default.profraw --diff change.diff --baseline base.cov --html site")
	b.do(chromedp.Navigate("file://" + folder + "/site/index.html"))
	return b
}

func TestIndexLeadsToUntestedChanges(t *testing.T) {
	b := changedIndex(t)
	b.expect("#changes h2", "^3 places to test")
	b.expect("#changes :is(.never, .partly)", "^◐ 2,✕ 3-5,✕ 7$")
	b.expect("#files tr:has(a.name) th", `^a_rather\w+\.c3 places to test▼ \d lost,idle.c⚠ warning$`)
	b.click("#changes .never")
	b.expect("#L3:target", "n")
	b.expect("#position", "^2 of 3")
	b.click("#next")
	b.expect("#position", "^3 of 3")
}

func TestIndexFitsNarrowWindows(t *testing.T) {
	b := changedIndex(t)
	for _, width := range []int64{390, 900, 940, 1200} {
		b.do(chromedp.EmulateViewport(width, 800))
		if excess := b.run("document.documentElement.scrollWidth - document.documentElement.clientWidth"); excess != "0" {
			t.Errorf("at %d px the page scrolls sideways by %s", width, excess)
		}
		if b.run(`document.querySelector("#files a.name").getClientRects().length <= 2`) != "true" {
			t.Errorf("at %d px a name takes more than two lines", width)
		}
	}
}

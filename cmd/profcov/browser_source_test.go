package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/profcov/profcov/internal/testkit"
)

func TestSourcePagesInABrowser(t *testing.T) {
	site := awkwardSite(t)
	b := openBrowser(t)

	b.do(chromedp.Navigate(site + "coverage/lib%20%C3%A9/%23max.h.html"))
	b.expect(".functions a", `^2100%larger$`)
	b.click("#L2 .badge")
	b.expect(".instantiations [title]", `^larger<int>,larger<double>$`)
	b.click(".instantiations li")
	b.expect(".excerpt .x", "^b$")

	b.do(chromedp.Navigate(site + "coverage/app/main.cpp.html"))
	b.expect("#L4 .x", `^idle\(\)$`)
	b.expect("#L4 q", `^"é😀<b>"$`)
	b.expect(".mcdc td.w", "^test 2 is missing,test 3 is missing$")
	b.do(chromedp.KeyEvent("nnn" + "p"))
	b.expect(".current > a", "^5$")
	b.expect("#position", "^2 of 4$")
	b.click("#L6 .m")
	b.expect(".excerpt .x", "^a$")
	b.do(chromedp.KeyEvent("bf"))
	b.expect("#L4 + aside :is(th, td)", "^n > 5,never true,false 1$")
	b.expect(".functions a", "^$")
	b.do(chromedp.KeyEvent("?"))
	b.expect("#legend h2", "^Signs,Keys$")
}

// guidedSource has macros that hide code, a decision that starts open, and a template whose instantiations differ.
const guidedSource = `#define ONE 1
#define CLAMP_LO(v) ((v) < 0 ? 0 : (v))
#define CLAMP_HI(v) ((v) > 100 ? 100 : (v))
#define IN_RANGE(v) ((v) >= -5 && \
                     (v) + 1000000 + 2000000 + 3000000 + 4000000 + 5000000 + 6000000 + 7000000 < \
                     99999999)
#define BUMP(v) do { (v)++; } while (0)
namespace ns { template <int N> int sign(int v) {
  if (v < 0)
    return -1;
  return 1;
} }
int score(int v) {
  if (IN_RANGE(v))
    BUMP(v);

  if (v == 2) v++;
  return ONE + CLAMP_LO(v) + CLAMP_HI(v);
}
int main() {
  ns::sign<1>(1), ns::sign<1>(-1), ns::sign<2>(1), ns::sign<3>(1), ns::sign<3>(-1);
  return score(1) + score(-3) == 0;
}
`

// openGuidedPage shows the page of guidedSource, and returns its address.
func openGuidedPage(t *testing.T) (browser, string) {
	testkit.Need(t, "clang++-22")
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "a.cpp"), []byte(guidedSource))
	shellIn(t, folder)(`clang++-22 -w -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc a.cpp
		./a.out; profcov report --strict --html site`)
	b := openBrowser(t)
	page := "file://" + folder + "/site/coverage/a.cpp.html"
	b.do(chromedp.Navigate(page))
	return b, page
}

// selectAndCopy returns what pasting gives after the text from one element to another was copied.
func (b browser) selectAndCopy(first, last string) string {
	b.Helper()
	b.run(fmt.Sprintf(`((first, last) => getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length))(
		document.querySelector(%q), document.querySelector(%q))`, first, last))
	b.do(chromedp.KeyEvent("c", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.run(`document.body.appendChild(document.createElement("textarea")).focus()`)
	b.do(chromedp.KeyEvent("v", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	return b.run("document.activeElement.value")
}

func TestCopyingGivesTheCodeAlone(t *testing.T) {
	b, _ := openGuidedPage(t)
	b.expect("#L14 + aside .mcdc", "MC/DC")
	from := strings.Index(guidedSource, "  if (IN_RANGE")
	to := strings.Index(guidedSource, "(v) + CLAMP_HI")
	if got := b.selectAndCopy("#L14", "#L18 .m:nth-of-type(2)"); got != guidedSource[from:to] {
		t.Errorf("copied %q, want %q", got, guidedSource[from:to])
	}
}

func TestLineNumbersAreLinks(t *testing.T) {
	b, page := openGuidedPage(t)
	b.click("#L17 > a")
	link := b.run(`document.querySelector("#L17 > a").href`)
	if address := b.run("location.href"); link != page+"#L17" || address != link {
		t.Errorf("the link is %s, and a click leads to %s", link, address)
	}
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	b.expect(".current > a", "^17$")
	b.click(".functions a")
	b.expect(".current > a", "^8$")
}

func TestBranchesKeyClosesOnlyWhatItOpened(t *testing.T) {
	b, _ := openGuidedPage(t)
	const openRows = "p:has(+ aside.open) > a"
	b.do(chromedp.KeyEvent("b"))
	b.expect(openRows, "^9,14,17,18$")
	b.do(chromedp.KeyEvent("b"))
	b.expect(openRows, "^14$")
}

func TestNextReachesInstantiationsThatMissedALine(t *testing.T) {
	b, _ := openGuidedPage(t)
	b.expect("#L8 .badge.w", "^×3$")
	b.click("#L7 > a")
	b.do(chromedp.KeyEvent("n"))
	b.expect(".current > a", "^8$")
	b.expect(".instantiations li", `^1sign<2>missed line 10,2sign<[13]>,2sign<[13]>$`)
}

func TestMacrosShowWhatTheyHide(t *testing.T) {
	b, _ := openGuidedPage(t)
	b.expect(".m.w", "^CLAMP_HI$")
	b.click("#L18 .m.w")
	b.expect("details[open] > summary", "^macro CLAMP_HI from a.cpphas code that never ran$")
	b.expect(".excerpt .x", "^100$")
	b.click("#L18 .m")
	b.expect("details[open] > summary code", "^ONE$")

	const conditions = `^\(v\) >= -5 in IN_RANGE,\(v\) \+ 1000000 .* 7000000 < 99999999 in IN_RANGE$`
	b.expect("#L14 + aside .branches th", conditions)
	b.expect("#L14 + aside .mcdc tbody th", conditions)
	b.expect("#L15 > :is(a, .badge)", "^15$")
}

func TestSourcePagesFitNarrowWindows(t *testing.T) {
	b, page := openGuidedPage(t)
	for _, width := range []int64{390, 940} {
		b.do(chromedp.EmulateViewport(width, 400), chromedp.Navigate("about:blank"), chromedp.Navigate(page))
		b.run("scrollTo(0, 400)")
		for _, claim := range []string{
			"scrollY > 0",
			"document.documentElement.scrollWidth <= innerWidth",
			`document.querySelector("#L13 u").getBoundingClientRect().left -
				document.querySelector("main").getBoundingClientRect().left < 0.3 * innerWidth`,
			`((at) => document.elementFromPoint(at.x + 9, at.y + 9)?.id)(
				document.querySelector("#next").getBoundingClientRect()) === "next"`,
		} {
			if b.run(claim) != "true" {
				t.Errorf("at %d px, this is false: %s", width, claim)
			}
		}
	}
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

func TestPagesDemangleAsTheToolDoes(t *testing.T) {
	b := openBrowser(t)
	script, err := os.ReadFile(filepath.Join(testkit.Root(), "internal/render/htmlout/assets/profcov-names.js"))
	if err != nil {
		t.Fatal(err)
	}
	b.run(fmt.Sprintf("(globalThis.demangled = eval(%q))", string(script)+"; demangled"))
	symbols := []string{
		"_Z1fIJicEEvDpOT_",
		"_ZNK1AIiEcvPT_IcEEv",
		"_Z1fIRA3_KcEvOT_PFviEM1AFvvE",
		"_ZZ4mainENKUliE0_clEi",
		"_ZN1AI1BILb1ELi3EEED2Ev",
		"_RINvCs1_1a1fTReQShAjj4_EEB2_",
		"_RNCNvXCs1_1aNtB4_1SNtB4_1T1f0B4_",
		"_Z",
	}
	for _, build := range []string{"llvm22", "rust"} {
		text := mustRun(t, testkit.Path("releases/"+build), "profcov", "merge", "cov.profraw", "--text", "-o", "-")
		symbols = append(symbols, regexp.MustCompile(`(?m)^_[ZR].*`).FindAllString(text, -1)...)
	}
	for _, symbol := range symbols {
		got := b.run(fmt.Sprintf("demangled(%q)", symbol))
		if want := symtab.DemangleSymbol(symbol); got != want {
			t.Errorf("%s: %s, want %s", symbol, got, want)
		}
	}
}

func TestSourcePagesInABrowser(t *testing.T) {
	site := awkwardSite(t)
	b := openBrowser(t)

	b.do(chromedp.Navigate(site + "coverage/lib%20%C3%A9/%23max.h.html"))
	b.expect(".functions span", `^larger\((int|double), `)
	b.click("#L2 button")
	b.expect(".instantiations li", `^1int larger<int>\(int, int\),1double larger<double>\(double, double\)$`)
	b.click(".instantiations li")
	b.expect(".excerpt i.x", "^b$")

	b.do(chromedp.Navigate(site + "coverage/app/main.cpp.html"))
	b.expect("#L4 i.x", `^idle\(\)$`)
	b.expect("#L4 i.s", `^"é😀<b>"$`)
	b.expect(".mcdc td.w", "^test 2 is missing,test 3 is missing$")
	b.do(chromedp.KeyEvent("nnn" + "p"))
	b.expect(":target > a", "^5$")
	b.expect("#position", "^2 of 4$")
	b.click("#L6 i.m")
	b.expect(".excerpt i.x", "^a$")
	b.do(chromedp.KeyEvent("bf"))
	b.expect("#L4 + aside td.w", "^never true$")
	b.expect(".functions a", "^$")
}

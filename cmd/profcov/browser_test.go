package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

// browser is a headless Chromium. Each of its methods fails the test if it cannot do its job.
type browser struct {
	*testing.T
	ctx context.Context
}

// openBrowser fails the test if any page writes to the console.
func openBrowser(t *testing.T) browser {
	testkit.Need(t, "chromium")
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WindowSize(1400, 900))
	ctx, _ = chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	b := browser{T: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	t.Cleanup(func() {
		defer cancel()
		defer chromedp.Cancel(ctx)
		b.run(`console.log("end")`)
		for message, err := range messages {
			if err != nil || message.Text == "end" {
				break
			}
			t.Errorf("console: %s", message)
		}
	})
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// run returns the value of a JavaScript expression.
func (b browser) run(script string) string {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil {
		b.Fatalf("%s: %v", script, err)
	}
	return result
}

func (b browser) click(selector string) {
	b.Helper()
	b.run(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

// expect waits until the texts of what is visible, joined by commas, match a pattern.
func (b browser) expect(selector, pattern string) {
	b.Helper()
	script := fmt.Sprintf(`String([...document.querySelectorAll(%q)]
		.filter((e) => e.checkVisibility())
		.map((e) => e.textContent))`, selector)
	var got string
	for range 200 {
		// It fails while one page gives way to the next.
		got, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		if regexp.MustCompile(pattern).MatchString(got) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("%s has %q, want %s", selector, got, pattern)
}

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

// awkwardSources has what pages get wrong most easily: a byte-order mark, CRLF, markup, bytes that are no UTF-8, and
// paths that a URL must escape.
var awkwardSources = map[string]string{
	"app/main.cpp": "\ufeff#include \"../lib é/#max.h\"\r\n" +
		"int idle();\r\n" +
		"int main(int n, char **) {\r\n" +
		"\tconst char *s = \"é😀<b>\"; /* \xe9 */ if (n > 5) idle();\r\n" +
		"\tif (n > 0 && n < 9)\r\n" +
		"\t\treturn larger(n, 0) + larger(0.0, 1.0) - MAX(n, 2);\r\n" +
		"\treturn *s;\r\n" +
		"}\r\n",
	"lib é/#max.h": "#define MAX(a, b) (a > b ? a : b)\n" +
		"template <class T> T larger(T a, T b) {\n" +
		"  return a > b ? a : b;\n" +
		"}\n",
	"lib é/idle.cpp": "int idle() { return 0; }\n",
}

func TestPagesInABrowser(t *testing.T) {
	testkit.Need(t, "clang++-22")
	b := openBrowser(t)
	folder := t.TempDir()
	for name, text := range awkwardSources {
		writeFile(t, filepath.Join(folder, name), []byte(text))
	}
	shell := shellIn(t, folder)
	shell("clang++-22 -w -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc */*.cpp; ./a.out")
	shell("profcov report --strict --html site")

	const files = "#files tbody a"
	b.do(chromedp.Navigate("file://" + folder + "/site/index.html"))
	b.expect(files, "^main.cpp,#max.h,idle.cpp$")
	b.expect("#map a:not(.folder)", "idle.cpp\\s+0.0%")
	b.click("thead th:nth-child(2) button")
	b.expect(files, "^idle.cpp,#max.h,main.cpp$")
	b.click("thead th:nth-child(2) button")
	b.expect(files, "^main.cpp,#max.h,idle.cpp$")
	// Unlike a keyboard, chromedp types a character even if the page has taken its key.
	const search = "/" + kb.Backspace
	b.do(chromedp.KeyEvent(search + kb.ArrowDown + kb.ArrowLeft))
	b.expect(files, "^#max.h,idle.cpp$")
	b.do(chromedp.KeyEvent(search + "MAX"))
	b.expect("#found", "^1 of 3 files$")
	b.do(chromedp.KeyEvent(kb.Enter))

	b.expect("h1 b", "^#max.h$")
	b.expect(".functions span", `^larger\((int|double), `)
	b.click("#L2 button")
	b.expect(".instantiations li", `^1int larger<int>\(int, int\),1double larger<double>\(double, double\)$`)
	b.click(".instantiations li")
	b.expect(".excerpt i.x", "^b$")
	b.click("h1 a:nth-of-type(2)")
	b.expect(files, "^#max.h,idle.cpp$")

	b.do(chromedp.Navigate("file://" + folder + "/site/coverage/app/main.cpp.html"))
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

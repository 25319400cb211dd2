package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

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

// awkwardSite builds and runs awkwardSources, and returns the URL of their report's folder.
func awkwardSite(t *testing.T) string {
	testkit.Need(t, "clang++-22")
	folder := t.TempDir()
	for name, text := range awkwardSources {
		writeFile(t, filepath.Join(folder, name), []byte(text))
	}
	shell := shellIn(t, folder)
	shell("clang++-22 -w -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc */*.cpp; ./a.out")
	shell("profcov report --strict --html site")
	return "file://" + folder + "/site/"
}

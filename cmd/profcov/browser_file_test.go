package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/profcov/profcov/internal/testkit"
)

// reportInOneFile returns the path of a report with two tests, on a source whose name and text need escaping.
func reportInOneFile(t *testing.T) string {
	testkit.Need(t, "clang-22")
	folder := t.TempDir()
	source := twoWays + `// </script><script src="x"></script> $& <!--` + "\n"
	writeFile(t, filepath.Join(folder, "lib é/#a!.c"), []byte(source))
	shellIn(t, folder)(`clang-22 -fprofile-instr-generate -fcoverage-mapping */*.c
		LLVM_PROFILE_FILE='</script>!.profraw' ./a.out early
		LLVM_PROFILE_FILE=late.profraw ./a.out
		profcov report --per-test --title Awkward --html report.html`)
	return filepath.Join(folder, "report.html")
}

// await waits until a JavaScript expression is true.
func (b browser) await(condition string) {
	b.Helper()
	for range 200 {
		// It fails while one document gives way to the next.
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.Fatalf("%s is false at %s", condition, b.run("location.href"))
}

func TestOneFileInABrowser(t *testing.T) {
	report := contentsOf(t, reportInOneFile(t))
	// The server has the policy that the query gives. Its sandbox is that of an iframe.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/report.html" {
			t.Errorf("the report asked for %s", r.URL)
		}
		w.Header().Set("Content-Security-Policy", r.FormValue("policy"))
		_, _ = w.Write(report)
	}))
	t.Cleanup(server.Close)
	b := openBrowser(t)

	const file, page = "#files tbody a[href*='.c.html']", "#coverage/lib%20%C3%A9/%23a%21.c.html"
	for _, policy := range []string{"", "sandbox+allow-scripts"} {
		address := server.URL + "/report.html?policy=" + policy
		b.do(chromedp.Navigate(address))
		b.expect(file, `#a!\.c$`)
		b.search("a!")
		b.await(`/^#index.html!.*q=a/.test(location.hash)`)

		// A link that is copied, or opened in another tab, leads into the file.
		copied := b.run(fmt.Sprintf(`(link => {
			link.dispatchEvent(new MouseEvent("contextmenu", {bubbles: true}));
			return link.href;
		})(document.querySelector(%q))`, file))
		if copied != address+page {
			t.Errorf("the link is %s, want %s", copied, address+page)
		}
		b.await(fmt.Sprintf(`!document.querySelector(%q).hash`, file))

		b.click(file)
		b.expect("#L6", `// </script><script src="x"></script> \$& <!--`)
		b.await(fmt.Sprintf(`location.hash == %q && document.title.startsWith("#a!.c · Awkward")`, page))
		b.run("history.back()")
		b.await(`document.querySelector("#search")?.value == "a!"`)
		b.run("history.forward()")

		// A line and a test are in the address, and so survive a reload.
		b.await(`document.querySelector("#L3 .tests")`)
		b.click("#L3 > a")
		b.click("#L3 .tests")
		b.click("#test-list li button")
		b.await(`/\?test=.*!L3$/.test(location.hash)`)
		b.do(chromedp.Reload())
		b.expect("#test-alone span", "! alone ran")
		b.await(`document.querySelector("#L3.current")`)

		b.run(fmt.Sprintf("location.hash = %q", page+"!L4"))
		b.await(`document.querySelector("#L4.current") && location.hash.endsWith(".html!L4")`)
		b.run(`location.hash = "#coverage/gone.c.html"`)
		b.expect("p", "no such page")
		b.click("a")
		b.expect(file, `#a!\.c$`)
	}

	cut := filepath.Join(t.TempDir(), "cut.html")
	writeFile(t, cut, report[:len(report)*3/4])
	b.do(chromedp.Navigate("file://" + cut))
	b.expect("p", "This report is damaged")

	// Markup that is set in this way runs no script.
	b.do(chromedp.Navigate("about:blank"))
	b.run(fmt.Sprintf(`document.documentElement.setHTMLUnsafe(%q)`, report))
	b.expect("td", `(?s)^Total,100.0% 5/5,.*,lib é/#a!\.c,100.0% 5/5,`)
}

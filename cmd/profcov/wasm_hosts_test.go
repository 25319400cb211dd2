package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/profcov/profcov/internal/testkit"
)

// pageLibrary is the lib.c of the recipes in docs/targets.md. Only a host with page.alert gets past its line 4.
const pageLibrary = `__attribute__((import_module("page"), import_name("alert"))) void alert(int);
__attribute__((export_name("twice"))) int twice(int n) {
  if (n < 0)
    alert(n);
  return 2 * n;
}
`

// hostRecipe returns the first block in a language from the section on other hosts.
func hostRecipe(t *testing.T, language string) string {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs/targets.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(page), "### In Node or a browser")
	_, block, found := strings.Cut(section, "```"+language+"\n")
	if !found {
		t.Fatalf("docs/targets.md has no recipe in %s", language)
	}
	block, _, _ = strings.Cut(block, "```")
	return block
}

// buildPageLibrary returns a new folder with lib.wasm.
func buildPageLibrary(t *testing.T) string {
	testkit.Need(t, "clang-22", "wasm-ld-22")
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "lib.c"), []byte(pageLibrary))
	versioned := strings.NewReplacer("clang ", "clang-22 ", "wasm-ld ", "wasm-ld-22 ", "$COV", coverage)
	shellIn(t, folder)(versioned.Replace(hostRecipe(t, "sh")))
	return folder
}

func expectAlertReturned(t *testing.T, folder string) {
	lcov := shellIn(t, folder)("profcov report --strict lib.wasm --memory lib.mem --lcov -")
	if !strings.Contains(lcov, "DA:4,1\nDA:5,1\n") {
		t.Errorf("want lines 4 and 5 to have run once:\n%s", lcov)
	}
}

func TestRecipeForNode(t *testing.T) {
	testkit.Need(t, "node")
	folder := buildPageLibrary(t)
	writeFile(t, filepath.Join(folder, "test.mjs"), []byte(hostRecipe(t, "js")))
	mustRun(t, folder, "node", "test.mjs")
	expectAlertReturned(t, folder)
}

// divertDownloads makes a page send what it would download to the test's server, and say when that is done.
const divertDownloads = `<link rel="icon" href="data:,"><p></p><script>
const log = console.log;
console.log = (text) => text === "end" && log(text);
HTMLAnchorElement.prototype.click = async function () {
  await fetch(this.download, {method: "PUT", body: await (await fetch(this.href)).arrayBuffer()});
  document.querySelector("p").textContent = "saved";
};
</script>`

func TestRecipeForABrowser(t *testing.T) {
	folder := buildPageLibrary(t)
	writeFile(t, filepath.Join(folder, "index.html"), []byte(divertDownloads+hostRecipe(t, "html")))
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServer(http.Dir(folder)))
	saved := make(chan []byte, 1)
	routes.HandleFunc("PUT /lib.mem", func(_ http.ResponseWriter, request *http.Request) {
		memory, _ := io.ReadAll(request.Body) // A short one fails the report.
		saved <- memory
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)

	b := openBrowser(t)
	b.do(chromedp.Navigate(server.URL))
	b.expect("p", "^saved$")
	writeFile(t, filepath.Join(folder, "lib.mem"), <-saved)
	expectAlertReturned(t, folder)
}

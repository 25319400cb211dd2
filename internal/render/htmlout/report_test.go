package htmlout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

func TestDocumentMarksLinesAndKeepsTextText(t *testing.T) {
	file, names := rendertest.File(t, "<i>.c")
	options := Everything()
	var out strings.Builder
	document := NewDocument(t.Context(), &out, &options, &Code{Names: names, Spell: symtab.WithoutFile})
	if err := rendertest.Render(document, file); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(), "<h1>&lt;i>.c</h1>", " &lt; ",
		"<p id=L1 data-n=3>", "<p id=L2 class=y data-n=3>", "<p id=L4 class=z>", "<i class=x>1</i>", "never true")
}

// renderSite writes a site of one file, and leaves it to be committed.
func renderSite(t *testing.T, folder, name string) *Site {
	t.Helper()
	file, names := rendertest.File(t, name)
	options := Everything()
	site := NewSite(t.Context(), folder, []string{name}, &options, &Code{Names: names, Spell: symtab.WithoutFile})
	t.Cleanup(site.Discard)
	if err := rendertest.Render(site, file); err != nil {
		t.Fatal(err)
	}
	return site
}

func TestSiteReplacesOnlyItsOwnPages(t *testing.T) {
	folder := t.TempDir()
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, pageFolder, name))
		return err == nil
	}
	if err := renderSite(t, folder, "old/a.c").Commit(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, pageFolder, "notes.html"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	site := renderSite(t, folder, "b.c")
	if !exists("old/a.c.html") || exists("b.c.html") {
		t.Error("the report changed before Commit")
	}
	if err := site.Commit(); err != nil {
		t.Fatal(err)
	}
	if exists("old") || !exists("b.c.html") || !exists("notes.html") {
		t.Error("Commit must remove the stale page with its folder, and nothing else")
	}
	if err := CheckFolder(folder); err != nil {
		t.Errorf("our own index is refused: %v", err)
	}
	if CheckFolder(folder, pageFolder+"/notes.html") == nil {
		t.Error("a user's page would be replaced")
	}
}

func TestSiteRemovesThePagesOfAKilledRun(t *testing.T) {
	folder := t.TempDir()
	left := filepath.Join(folder, ".profcov-tmp-KILLED")
	if err := os.MkdirAll(filepath.Join(left, "src"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := renderSite(t, folder, "a.c").Commit(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(left); err == nil {
		t.Error("the unfinished folder is still there")
	}
}

func TestPageNamesDifferInMoreThanCase(t *testing.T) {
	got := pageNames([]string{"a.c", "A.c", "b", "b.html/c"})
	want := []string{"coverage/a.c.html", "coverage/A.c~2.html", "coverage/b~2.html", "coverage/b.html/c.html"}
	if !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestEscapingKeepsEveryColumn(t *testing.T) {
	if got := string(appendEscaped(nil, "é\xe9\x01\t\"")); got != "éé␁\t&#34;" {
		t.Errorf("%q", got)
	}
}

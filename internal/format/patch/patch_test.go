package patch

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const mixed = `diff --git a/gone.c b/gone.c
deleted file mode 100644
--- a/gone.c
+++ /dev/null
@@ -1 +0,0 @@
-x
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/old.c b/renamed.c
similarity index 90%
rename from old.c
rename to renamed.c
--- a/old.c
+++ b/renamed.c
@@ -4,3 +4,3 @@
 kept

-before
\ No newline at end of file
+after
\ No newline at end of file
diff --git "a/caf\303\251.c" "b/caf\303\251.c"
--- "a/caf\303\251.c"
+++ "b/caf\303\251.c"
@@ -0,0 +1 @@
+++ counter;
--- one two.c.orig	2026-01-01 10:00:00.000000000 +0100
+++ one two.c	2026-01-02 10:00:00.000000000 +0100
@@ -2,0 +3 @@
+plain
`

func TestParse(t *testing.T) {
	want := []File{
		{Path: "b/café.c", Added: []Line{{Number: 1, Text: "++ counter;"}}},
		{Path: "b/logo.png", Omitted: Binary},
		{Path: "b/renamed.c", Added: []Line{{Number: 6, Text: "after"}}},
		{Path: "one two.c", Added: []Line{{Number: 3, Text: "plain"}}},
	}
	for name, text := range map[string]string{
		"as written":          mixed,
		"BOM and CRLF":        "\ufeff" + strings.ReplaceAll(mixed, "\n", "\r\n"),
		"no final newline":    strings.TrimSpace(mixed),
		"spaces after a name": strings.ReplaceAll(mixed, "renamed.c\n", "renamed.c  \n"),
		"blank lines":         "\n" + mixed + "\n\n",
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for name, text := range map[string]string{
		"source code":           "int main(void);\n",
		"the diff of a merge":   "diff --cc a.c\n",
		"bare carriage returns": strings.ReplaceAll(mixed, "\n", "\r"),
		"a short hunk":          "--- a\n+++ b\n@@ -1,5 +1,5 @@\n+short\n",
		"colours":               "\x1b[1mdiff --git a/a b/a\x1b[m\n",
	} {
		if files, err := Parse([]byte(text)); err == nil {
			t.Errorf("%s gives %v", name, files)
		}
	}
}

func TestParseNamesTheFileThatTheChangeLeaves(t *testing.T) {
	for header, want := range map[string]string{
		"--- util.h\n+++ util.hpp\n":                  "util.hpp",
		"--- ./a.c\t2026\n+++ ./a.cc\t2026\n":         "a.cc",
		"index 12..34 100644\n--- a.h\n+++ a.h.inc\n": "a.h.inc",
		"--- a.c\n+++ a.c.new\n":                      "a.c",
	} {
		files, err := Parse([]byte(header + "@@ -1,0 +2 @@\n+x\n"))
		if err != nil || len(files) != 1 || files[0].Path != want {
			t.Errorf("%q gives %v and the error %v, want %s", header, files, err, want)
		}
	}
}

func TestParseNamesWhatADiffOmits(t *testing.T) {
	const shown = "diff --git a/lib/a.c b/lib/a.c\n"
	for text, want := range map[string][]File{
		"Binary files a/p and q.c and b/p and q.c differ\n":     {{Path: "b/p and q.c", Omitted: Binary}},
		`Binary files /dev/null and "b/\303\251.c" differ`:      {{Path: "b/é.c", Omitted: Binary}},
		"diff --git a/a.c b/a.c\nGIT binary patch\n":            {{Path: "b/a.c", Omitted: Binary}},
		"Submodule lib 1234567..89abcde:\n  > subject\n":        {{Path: "lib", Omitted: Submodule}},
		"Submodule lib 1234567...89abcde (commits not present)": {{Path: "lib", Omitted: Submodule}},
		"--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n-Subproject commit 1234567\n+Subproject commit 89abcde\n": {
			{Path: "b/lib", Omitted: Submodule},
		},
		"Submodule lib 1234567..89abcde:\n" + shown:                     nil,
		shown + "Submodule lib 1234567...0000000 (submodule deleted)\n": nil,
		shown + "Binary files a/a.c and /dev/null differ\n":             nil,
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

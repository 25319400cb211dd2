package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/format/patch"
)

func TestMayAddCode(t *testing.T) {
	// A line that starts with a plus is added.
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{name: "a.c", text: "int f(void) {\n+  return 1;\n}", want: true},
		{name: "a.c", text: "+DEFINE_LIST(int);", want: true},
		{name: "a.c", text: "char *s = \"/*\";\n+int f(void) { return 1; } /**/", want: true},
		{name: "a.c", text: "/* Licence\n+ (new) */\n+\nint f(void) { return 1; }"},
		{name: "a.c", text: "+const int table[] = {1, 2};"},
		{name: "a.rs", text: "+pub mod parse;\n+pub(crate) use parse::Tree; // fn"},
		{name: "a.rs", text: "+fn f<'a>(s: &'a str) {}", want: true},
		{name: "a.rs", text: "+getters!(a, b);", want: true},
		{name: "a.h", text: "+int f(int);\n+struct s { int (*g)(void); };"},
		{name: "a.h", text: "+#define SWAP(a) \\\n+  if (a) { a = 0; }"},
		{name: "a.h", text: "+struct __attribute__((packed)) { int a; } s;"},
		{name: "a.h", text: "+class alignas(8) A : B { int a; };"},
		{name: "a.h", text: "inline int f() { return 1; }\n+int g();"},
		{name: "a.h", text: "struct A {\n  int f() const {\n+    return 1;\n  }\n};", want: true},
		{name: "a.inc", text: "case 1:\n+  x = 2;\n  break;", want: true},
		{name: "a.h", text: "+template <class T> auto f(T t) -> T { return t; }", want: true},
		{name: "a.h", text: "+static inline struct s make(int a) { return new_s(a); }", want: true},
	} {
		lines := strings.Split(c.text, "\n")
		var added []patch.Line
		for i, line := range lines {
			if text, isAdded := strings.CutPrefix(line, "+"); isAdded {
				lines[i] = text
				added = append(added, patch.Line{Number: uint32(i + 1), Text: text})
			}
		}
		local := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(local, []byte(strings.Join(lines, "\r\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := mayAddCode(local, added); got != c.want {
			t.Errorf("%s gives %t for:\n%s", c.name, got, c.text)
		}
	}
}

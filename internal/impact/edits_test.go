package impact

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/source"
)

// describeEdits compares a text with itself after a replacement, which is written within it as «old→new».
func describeEdits(path, marked string) string {
	start, rest, _ := strings.Cut(marked, "«")
	replacement, end, _ := strings.Cut(rest, "»")
	old, changed, _ := strings.Cut(replacement, "→")
	var texts [2]source.File
	texts[before].Set(path, []byte(start+old+end))
	texts[after].Set(path, []byte(start+changed+end))
	isOnlyIn := func(own era, name string) bool { return !texts[after-own].Mentions(name) }

	found := compare(texts[before].Pieces(), texts[after].Pieces(), isOnlyIn)
	if found.hasDeclarations {
		return "declarations"
	}
	var words []string
	for _, function := range found.bodies {
		words = append(words, function.Name)
	}
	for _, test := range found.newTests {
		words = append(words, "new "+test.Name)
	}
	return strings.Join(words, ", ")
}

func TestEditsArePlaced(t *testing.T) {
	const nothing, outside = "", "declarations"
	for _, c := range []struct{ path, text, want string }{
		{"a.c", "«→// New.\n\n»int f() { return 1; }", nothing},
		{"a.c", "int f(«→/* none */»)«→\r\n»{ return 1; }", nothing},
		{"a.c", "int f() { return «1→2»; } int g() { return 1; }", "f"},
		{"a.c", "void f() {\n«→// »g();\n}", "f"},
		{"a.c", "void f() {\n// Why.«→\\»\ng();\n}", "f"},
		{"a.c", "int f(int a) { return -«→ »-a; }", "f"},
		{"a.c", `char *f() { return "a // «b→c»"; }`, "f"},
		{"a.cc", "void f() { g(R\"(\n«→\n»)\"); }", "f"},
		{"a.cc", "void f() { g([] { return «1→2»; }); }", "f"},
		{"a.c", "«→static int h() { return 2; }» int f() { return 1; }", nothing},
		{"a.c", "«static int h() { return 2; }→» int f() { return 1; }", "h"},
		{"a.c", "«int h() { return 2; }→» int f() { return h(); }", "h"},
		{"a.cc", "struct A { «int size() { return 2; }→» };", outside},
		{"a.cc", "«→TEST(Suite, Name) { g(); }»", "new Suite.Name"},
		{"a.cc", "«→static int h(int) { return 2; }» int f() { return h(1); }", outside},
		{"a.c", "«→__attribute__((constructor)) static void h() { g(); }»", outside},
		{"a.c", "«→void *malloc(long n) { return 0; }»", outside},
		{"a.cc", "int f(int a = «1→2») { return a; }", outside},
		{"a.cc", "constexpr int f() { return «1→2»; }", outside},
		{"a.cc", "auto f() { return «1→1.5»; }", outside},
		{"a.c", "void f() {\n#define N «1→2»\n}", outside},
		{"a.c", "#define F«→ »(x)\n", outside},
		{"a.c", "#define N 1 «\\→»\nint a;\n", outside},
		{"a.c", "#if «0→1»\nvoid f() {}\n#endif\n", outside},
		{"a.c", "static int table[] = { «1→2» };", outside},
		{"a.rs", "/// «Old→New».\nfn f() {}", nothing},
		{"a.rs", "impl A { fn f(&self) -> u8 { «1→2» } }", "f"},
		{"a.rs", "impl A { «→pub fn fresh(&self) {}» }", nothing},
		{"a.rs", "mod tests { «→#[test] fn works() {}» }", "new works"},
		{"a.rs", "#[test] «→#[should_panic]» fn works() {}", "works, new works"},
		{"a.rs", "impl Iterator for A { «→fn count(self) -> usize { 0 }» }", outside},
		{"a.rs", "const fn f() -> u8 { «1→2» }", outside},
		{"a.rs", "macro_rules! m { () => { fn f() -> u8 { «1→2» } } }", outside},
		{"a.rs", "fn f() { impl A { const N: u8 = «1→2»; } }", outside},
		{"a.rs", "/// ```\n/// assert!(«true→false»);\n/// ```\nfn f() {}", outside},
	} {
		if got := describeEdits(c.path, c.text); got != c.want {
			t.Errorf("%s: %q is placed in %q, want %q", c.path, c.text, got, c.want)
		}
	}
}

package source

import (
	"slices"
	"testing"
)

func TestSharesData(t *testing.T) {
	for text, want := range map[string]bool{
		"int limit = N;":                                  true,
		"char buffer[N];":                                 true,
		"namespace a { const Table table{N}; }":           true,
		`extern "C" { int (*hook)(int) = f; }`:            true,
		`static Registrar r("name");`:                     true,
		"static bool added = add(N);":                     true,
		"REGISTER(name);":                                 true,
		"struct { int a; } pair = { N };":                 true,
		"static const int table[] = { N, sizeof(int) };":  false,
		"extern int table[]; int f(int a = 1, char *);":   false,
		"enum { N = 1 }; struct A { int a = N; };":        false,
		"constexpr int n = 1; int f() { int a = n; }":     false,
		"template <class T = int> class A { T a = 1; };":  false,
		"typedef int Row[4]; using Count = unsigned int;": false,
	} {
		var file File
		file.Set("a.cc", []byte(text))
		if got := file.SharesData(); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestIncludes(t *testing.T) {
	var file File
	file.Set("a.c", []byte("#include <sys/A.h>\r\n# include \"../b c.c\" // \"d.h\"\n// #include <e.h>\n#include NAME"))
	if got, want := file.Includes(), []string{"a.h", "b c.c", AnyFile}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

// absentFrom describes what a text has beyond some built lines, as in "f[1 2]".
func absentFrom(t *testing.T, name, text string, builtLines ...uint32) (described []string) {
	t.Helper()
	var built cover.File
	for _, line := range builtLines {
		built.Lines = append(built.Lines, cover.Line{Number: line})
	}
	absent, isKnown := readText(t, name, text).Absent(&built)
	if !isKnown {
		t.Fatalf("found no outline in %q", text)
	}
	for _, function := range absent {
		described = append(described, fmt.Sprint(function.Name, function.Lines))
	}
	return described
}

func TestAbsentFunctions(t *testing.T) {
	const two = "int a() {}\ntemplate <class T> T b() {}\n"
	for _, c := range []struct {
		why, name, text string
		built           []uint32
		want            string
	}{
		{"only code", "a.c", "int f() {\n// c\n\n#define X\ng();\n#if 0\nh();\n#endif\n}\n", nil, "f[1 5 9]"},
		{"no body", "a.c", "int f();\nstruct s { int x; };\nint t[] = {1};\n", nil, ""},
		{"#if 0", "a.c", "#if 0\n#if X\n#endif\nint f() {}\n#else\nint g() {}\n#endif\n", nil, "g[6]"},
		{"consteval", "a.cc", "consteval int f() {}\nconstexpr int g() {}\n", nil, "g[2]"},
		{"template", "a.h", two, []uint32{1}, "b[2]"},
		{"dead arm", "a.c", "int a() {}\n#ifdef W\nint b() {}\n#endif\n", []uint32{1}, ""},
		{"live arm", "a.h", "#ifdef W\n" + two + "#endif\n", []uint32{2}, "b[3]"},
		{"guard", "a.h", "#ifndef A\n// c\n#define A\nint b() {}\n#endif\nint a() {}\n", []uint32{6}, "b[4]"},
		{"other guard", "a.h", "#if !defined(A)\n#define A\nint b() {}\n#endif\nint a() {}\n", []uint32{5}, "b[3]"},
		{"no guard", "a.h", "#ifndef A\n#define B\nint b() {}\n#endif\nint a() {}\n", []uint32{5}, ""},
		{"cfg", "a.rs", "fn a() {}\n#[cfg(windows)]\nfn b() {}\nfn c() {}\n", []uint32{1}, "c[4]"},
		{"overloads", "a.cc", "void f() {}\nvoid f(int) {}\n", nil, "f@1[1] f@2[2]"},
	} {
		for _, text := range []string{c.text, byteOrderMark + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			if got := strings.Join(absentFrom(t, c.name, text, c.built...), " "); got != c.want {
				t.Errorf("%s: got %q, want %q", c.why, got, c.want)
			}
		}
	}
}

func TestAbsentFunctionsHaveTheirScopes(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.cc", "namespace a::b { namespace { int f() {} } }", "a::b::f"},
		{"a.cc", `extern "C" { std::string f() {} }`, "f"},
		{"a.cc", "template <class T> class API Box final : Base<T> { public: ~Box() {} };", "Box::~Box"},
		{"a.cc", "template <class T> std::vector<T> Box<T>::all() const {}", "Box::all"},
		{"a.cc", "Box::Box() : size(0) {}", "Box::Box"},
		{"a.cc", "struct Box { bool operator<(Box) const {} };", "Box::operator<"},
		{"a.cc", "int Box::operator()(int) {}", "Box::operator()"},
		{"a.rs", "mod m { impl<F: Fn() -> u8> Run for Job<F> where F: Send { fn go() {} } }", "m::Job::go"},
	} {
		if got := absentFrom(t, c.name, c.text); !slices.Equal(got, []string{c.want + "[1]"}) {
			t.Errorf("%s: got %q, want %s", c.text, got, c.want)
		}
	}
}

func TestNothingIsEstimatedIfBracesDoNotPair(t *testing.T) {
	if _, isKnown := readText(t, "a.c", "int f() { BEGIN } }").Absent(new(cover.File)); isKnown {
		t.Error("the functions are said to be known")
	}
}

package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/symtab"
)

func region(kind cover.Kind, line, column, endLine, endColumn uint32) cover.Region {
	return cover.Region{Kind: kind, Span: cover.Span{Start: cover.At(line, column), End: cover.At(endLine, endColumn)}}
}

// mapped returns a function that ran, as clang or rustc records it.
func mapped(names *symtab.Table, name string, regions ...cover.Region) cover.Function {
	members := []cover.Instantiation{{NameHash: names.AddNames([]string{name})[0]}}
	shape := &cover.Shape{Unpacked: regions, Parts: []cover.Part{{End: uint32(len(regions))}}, Counters: 1}
	compiled := &cover.Compiled{Definition: &cover.Definition{Shape: shape}, Members: members, Values: []uint64{0, 1}}
	return cover.Function{Span: regions[0].Span, Instantiations: members, Compiled: []*cover.Compiled{compiled}}
}

// verdict says what the checks find in a text of which every line has changed.
func verdict(t *testing.T, name, text string, names *symtab.Table, coverage *cover.File) string {
	names.Resolve(t.Context())
	file := readText(t, name, text)
	if line := file.Misfit(coverage); line != 0 {
		return fmt.Sprint("misfit ", line)
	}
	var changed cover.LineSet
	changed.Add(1, uint32(file.Len()+1))
	comparison := file.Compare(coverage, names, changed)
	switch {
	case comparison.Misfit != 0:
		return fmt.Sprint("tokens ", comparison.Misfit)
	case len(comparison.Unbuilt) > 0:
		return "unbuilt " + comparison.Unbuilt[0].Name
	case len(comparison.Unused) > 0:
		return "unused " + comparison.Unused[0].Name
	}
	return "fits"
}

func TestEditsAfterABuildByClang(t *testing.T) {
	const built = "int f(int x) {\n  // c\n  return x;\n}\nint g(int x) { return x; }\n"
	names := symtab.NewTable()
	coverage := &cover.File{Functions: []cover.Function{
		mapped(names, "f", region(cover.Code, 1, 14, 4, 2), region(cover.Skipped, 2, 1, 2, 7)),
		mapped(names, "g", region(cover.Code, 5, 14, 5, 27)),
	}}
	for _, c := range []struct{ text, want string }{
		{built, "fits"},
		{strings.ReplaceAll(built, "\n", "\r\n"), "fits"},
		{"\n" + built, "misfit 1"},
		{strings.Replace(built, "// c\n", "x++;\n  x--;\n", 1), "misfit 4"},
		{strings.Replace(built, "// c", "x++;", 1), "tokens 2"},
		{strings.Replace(built, "return x;", "if (x) x++; return x;", 1), "tokens 3"},
		{strings.NewReplacer("f(", "g(", "g(", "f(").Replace(built), "tokens 1"},
		{built + "int h(void) { return 1; }\n", "unbuilt h"},
		{built + "struct S { int h() const { return 1; } };\n", "unbuilt h"},
		{built + "template <class T> T h() { return 1; }\n", "unused h"},
		{built + "#ifdef _WIN32\nint h(void) { return 1; }\n#endif\n", "unused h"},
		{built + "struct S { int a; } s = { 1 };\nint h(void);\n", "fits"},
	} {
		if got := verdict(t, "a.cpp", c.text, names, coverage); got != c.want {
			t.Errorf("%s, want %s:\n%s", got, c.want, c.text)
		}
	}
}

func TestEditsAfterABuildByGCC(t *testing.T) {
	const built = "int f(int x) {\n  return x;\n}\n"
	names := symtab.NewTable()
	coverage := &cover.File{Functions: []cover.Function{{
		Span:           cover.Span{Start: cover.At(1, 5), End: cover.At(3, 2)},
		Instantiations: []cover.Instantiation{{NameHash: names.AddNames([]string{"f"})[0]}},
	}}}
	for _, c := range []struct{ text, want string }{
		{built, "fits"},
		{"\n" + built, "misfit 1"},
		{"#line 1\n" + built, "fits"},
		{"int f(int x) {\nif (x) {\n}\n}\n", "tokens 3"},
		{built + "int h(void) { return 1; }\n", "unbuilt h"},
		{built + "static inline int h(void) { return 1; }\n", "unused h"},
	} {
		if got := verdict(t, "a.c", c.text, names, coverage); got != c.want {
			t.Errorf("%s, want %s:\n%s", got, c.want, c.text)
		}
	}
}

func TestEditsAfterABuildByRustc(t *testing.T) {
	const built = "/// ```\n/// k::f();\n/// ```\nfn f() {\n    g();\n}\n"
	names := symtab.NewTable()
	coverage := &cover.File{Functions: []cover.Function{
		mapped(names, "_RNvC8rust_out4main", region(cover.Code, 2, 38, 2, 71), region(cover.Code, 4, 34, 4, 35)),
		mapped(names, "_RNvC1k1f", region(cover.Code, 4, 1, 4, 7), region(cover.Code, 6, 1, 6, 2)),
	}}
	for _, c := range []struct{ text, want string }{
		{built, "fits"},
		{strings.Replace(built, "g();", "g();\n    g();", 1), "misfit 6"},
		{built + "impl S { #[inline] fn h() { g() } }\n", "unbuilt h"},
		{built + "#[cfg(test)]\nmod tests { fn h() { g() } }\n", "unused h"},
	} {
		if got := verdict(t, "a.rs", c.text, names, coverage); got != c.want {
			t.Errorf("%s, want %s:\n%s", got, c.want, c.text)
		}
	}
}

func TestAnIncludedFileMayEndOnTheLineAfterItsLast(t *testing.T) {
	file := readText(t, "a.h", "one\ntwo\n")
	for last, want := range map[uint32]uint32{3: 0, 4: 4} {
		if got := file.Misfit(&cover.File{Lines: []cover.Line{{Number: last}}}); got != want {
			t.Errorf("line %d, want %d", got, want)
		}
	}
}

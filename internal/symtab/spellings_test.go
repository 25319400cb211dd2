package symtab

import "testing"

func TestNameInDeclaration(t *testing.T) {
	for declaration, want := range map[string]string{
		"int __cdecl f(int)": "f",
		"public: class A<void (*)(int)> __cdecl ns::Box<int, long>::get(long)": "ns::Box::get",
		"static App.Box.get<A>(at: Swift.Int) -> A":                            "App.Box.get",

		"bool __cdecl operator<(struct A, struct A)": "bool __cdecl operator<(struct A, struct A)",
		"App.Box.size.getter : Swift.Int":            "App.Box.size.getter : Swift.Int",
	} {
		if got := nameInDeclaration(declaration); got != want {
			t.Errorf("%s: got %q, want %q", declaration, got, want)
		}
	}
}

func TestASpellingComesBeforeOurOwnDemangling(t *testing.T) {
	table := NewTable()
	table.SetSpellings(map[string]string{"_Z1fv": "theirs"})
	for name, want := range map[string]string{"a.cpp:_Z1fv": "theirs", "_Z1gv": "g()", "a.c:h": "h"} {
		if got := table.Readable(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

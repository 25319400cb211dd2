package source

import (
	"fmt"
	"path"
	"strings"
	"testing"
)

func TestRustModules(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"lib.rs", "mod a; #[cfg(test)]\r\nmod t;", "a.rs:false a/mod.rs:false t.rs:true t/mod.rs:true"},
		{"a.rs", "#[cfg(test)] mod t { mod u; }", "a/t/u.rs:true a/t/u/mod.rs:true"},
		{"a.rs", `#[cfg(test)] #[path = "a_test.rs"] mod t; mod b;`, "a_test.rs:true a/b.rs:false a/b/mod.rs:false"},
	} {
		file := readText(t, c.name, c.text)
		var modules []string
		for _, module := range file.RustModules() {
			relative := strings.TrimPrefix(module.Path, path.Dir(file.path)+"/")
			modules = append(modules, fmt.Sprintf("%s:%t", relative, module.ForTests))
		}
		if got := strings.Join(modules, " "); got != c.want {
			t.Errorf("%s in %s: got %s", c.text, c.name, got)
		}
	}
}

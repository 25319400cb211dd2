package bazel

import "testing"

func TestSpell(t *testing.T) {
	w := Workspace{Folder: "/work/7", Name: "main", Actual: map[string]string{"bazel-out/virtual/a.h": "lib/a.h"}}
	for _, c := range []struct{ directory, name, want string }{
		{"/proc/self/cwd", "./lib/a.c", "lib/a.c"},
		{"", "/proc/self/cwd/lib/a.c", "lib/a.c"},
		{"/worker/3", "lib/a.c", "lib/a.c"},
		{"/worker/3", "/worker/3/lib/a.c", "lib/a.c"},
		{"", "/work/7/lib/a.c", "lib/a.c"},
		{"", "/cache/sandbox/5/execroot/main/lib/a.c", "lib/a.c"},
		{"", `c:\cache\execroot\main\lib\a.c`, "lib/a.c"},
		{"", "/work/7/bazel-out/bin/t.runfiles/main/lib/a.py", "lib/a.py"},
		{"", "/work/7/bazel-out/bin/t.runfiles/dep/a.py", "external/dep/a.py"},
		{"/proc/self/cwd", "bazel-out/virtual/a.h", "lib/a.h"},
		{"/", "/usr/include/stdio.h", "/usr/include/stdio.h"},
		{"", "tools/execroot/x/a.c", "tools/execroot/x/a.c"},
	} {
		if got := w.Spell(c.directory, c.name); got != c.want {
			t.Errorf("Spell(%q, %q) = %q, want %q", c.directory, c.name, got, c.want)
		}
	}
}

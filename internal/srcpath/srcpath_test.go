package srcpath

import "testing"

func TestResolve(t *testing.T) {
	for _, c := range [][3]string{
		{"/build", "../src/a.c", "/src/a.c"},
		{"/build", "/usr/include/a.h", "/usr/include/a.h"},
		{`c:\ci\proj`, `src\a.c`, "C:/ci/proj/src/a.c"},
		{"/build", `\\host\share\a.c`, "//host/share/a.c"},
		{".", "a.c", "a.c"},
	} {
		if got := Resolve(c[0], c[1]); got != c[2] {
			t.Errorf("Resolve(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestJudge(t *testing.T) {
	filter := Filter{Root: "/home/test/proj", Exclude: []string{"test", "*_gen.c", "./top.c", "/opt/**/x.h"}}
	for path, want := range map[string]Verdict{
		"/home/test/proj/src/a.c":               Kept,
		"/home/test/proj/src/top.c":             Kept,
		"/home/test/proj/top.c":                 Filtered,
		"/home/test/proj/lib/test/deep/a.c":     Filtered,
		"/elsewhere/a_gen.c":                    Filtered,
		"/opt/a/b/x.h":                          Filtered,
		"/usr/include/c++/12/vector":            Toolchain,
		"/root/.cargo/registry/src/x/lib.rs":    Toolchain,
		"/rustc/0123/library/core/src/panic.rs": Toolchain,
	} {
		if got := filter.Judge(path, map[string]bool{}); got != want {
			t.Errorf("%s: verdict %d, want %d", path, got, want)
		}
	}
}

func TestCheckRefusesABadGlob(t *testing.T) {
	for pattern, valid := range map[string]bool{"src/**": true, "src/[": false, "": false} {
		filter := Filter{Include: []string{pattern}}
		if err := filter.Check(); (err == nil) != valid {
			t.Errorf("%q: error %v", pattern, err)
		}
	}
}

func TestConfinedStaysBelowItsFolder(t *testing.T) {
	for path, want := range map[string]string{"/src/a.c": "src/a.c", "../../a.c": "a.c", `C:\x\..\..\a:b`: "a_b"} {
		if got := Confined(path); got != want {
			t.Errorf("Confined(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestCommonFolderEndsAtAWholeName(t *testing.T) {
	if got := CommonFolder([]string{"/src/app/a.c", "/src/apple/a.c"}); got != "/src/" {
		t.Errorf("got %q, want /src/", got)
	}
}

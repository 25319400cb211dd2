package cargo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/capture/cargo"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCompanionsAreWhatACleanBuildWouldHave(t *testing.T) {
	// The hash and the fingerprint of each unit are its index.
	units := []struct {
		kind, output string
		needs        []int
		want         bool
	}{
		0: {kind: "test-integration-test-api", output: "api-0", needs: []int{1, 3}, want: true},
		1: {kind: "lib-k", output: "libk-1.rlib", needs: []int{2, 3}, want: true},
		2: {kind: "lib-base", output: "libbase-2.rlib", want: true},
		3: {kind: "lib-macros", output: "libmacros-3.so", needs: []int{4}},
		4: {kind: "lib-syn", output: "libsyn-4.rlib"},
		5: {kind: "bin-tool", output: "tool-5", needs: []int{1}, want: true},
		6: {kind: "lib-k", output: "libk-6.rlib"},
		7: {kind: "bin-tool", output: "tool-7", needs: []int{6}},
	}
	debug := t.TempDir()
	for i, unit := range units {
		var deps []string
		for _, needed := range unit.needs {
			deps = append(deps, fmt.Sprintf(`[1,"name",false,%d]`, needed))
		}
		record := filepath.Join(debug, ".fingerprint", fmt.Sprint("k-", i), unit.kind)
		write(t, record, fmt.Sprintf("%02x00000000000000", i))
		write(t, record+".json", `{"deps":[`+strings.Join(deps, ",")+`]}`)
		write(t, filepath.Join(debug, "deps", unit.output), "")
	}
	var layout cargo.Layout
	companions := layout.UnitOf(filepath.Join(debug, "deps", "api-0")).Companions()
	for _, unit := range units {
		if got := companions[layout.UnitOf(filepath.Join(debug, "deps", unit.output))]; got != unit.want {
			t.Errorf("%s is a companion: %t, want %t", unit.output, got, unit.want)
		}
	}
}

func TestBuildToolsAreScriptsAndMacros(t *testing.T) {
	debug := t.TempDir()
	for _, c := range []struct {
		name, contents string
		want           bool
	}{
		{name: "build/k-1/build-script-build", want: true},
		{name: "build/k-1/build_script_main-1", want: true},
		{name: "deps/libmacros-2.so", contents: "__rustc_proc_macro_decls_2__", want: true},
		{name: "deps/libplugin-3.so"},
		{name: "deps/build_script_tests-4"},
	} {
		if got := cargo.IsBuildTool(write(t, filepath.Join(debug, c.name), c.contents)); got != c.want {
			t.Errorf("%s is a build tool: %t, want %t", c.name, got, c.want)
		}
	}
}

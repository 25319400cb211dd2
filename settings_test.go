package profcov_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/profcov/profcov"
)

func TestASettingsFileFillsWhatIsUnset(t *testing.T) {
	path := filepath.Join(t.TempDir(), "profcov.toml")
	if err := os.WriteFile(path, []byte(`exclude-function = ["main"]`), 0o666); err != nil {
		t.Fatal(err)
	}
	functions := func(options profcov.LoadOptions) int {
		coverage, err := profcov.Load(t.Context(), []string{"example"}, &options)
		if err != nil {
			t.Fatal(err)
		}
		return coverage.Totals().Functions.Total
	}
	all := functions(profcov.LoadOptions{})
	if got := functions(profcov.LoadOptions{Config: path}); got != all-1 {
		t.Errorf("with the file: %d of %d functions", got, all)
	}
	if got := functions(profcov.LoadOptions{Config: path, ExcludeFunctions: []string{"absent"}}); got != all {
		t.Errorf("with a field that replaces its key: %d of %d functions", got, all)
	}
}

func TestExpectedSourcesAreFoundFromTheSettingsFile(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"profcov.toml": `expect = ["./*.c"]`,
		"orphan.c":     "int orphan(void) {\n  return 1;\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	lines := func(options profcov.LoadOptions) int {
		coverage, err := profcov.Load(t.Context(), []string{"example"}, &options)
		if err != nil {
			t.Fatal(err)
		}
		return coverage.Totals().Lines.Total
	}
	want := lines(profcov.LoadOptions{}) + 3
	if got := lines(profcov.LoadOptions{Config: filepath.Join(folder, "profcov.toml")}); got != want {
		t.Errorf("with the file: %d lines, not %d", got, want)
	}
	if got := lines(profcov.LoadOptions{Expect: []string{filepath.Join(folder, "*.c")}}); got != want {
		t.Errorf("with the field: %d lines, not %d", got, want)
	}
}

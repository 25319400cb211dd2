package wasm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// importing returns a module with the given imports, of which the first must be a function of type 0 and
// the second a memory. It exports f(n i32), which stores 42 at address 0 and calls the first import unless n is 0.
func importing(imports ...string) []byte {
	var entries [][]byte
	for _, entry := range imports {
		entries = append(entries, []byte(entry))
	}
	return slices.Concat(
		[]byte(header+"\x01\x05\x01\x60\x01\x7f\x00"),
		appendSection(nil, importSection, entries),
		[]byte("\x03\x02\x01\x00"+
			"\x07\x05\x01\x01f\x00\x01"+
			"\x0a\x14\x01\x12\x00"+
			"\x41\x00\x41\x2a\x36\x02\x00"+ // i32.store 0, 42
			"\x20\x00\x04\x40\x20\x00\x10\x00\x0b\x0b")) // if n, call 0
}

const (
	alert  = "\x04page\x05alert\x00\x00"
	memory = "\x03env\x06memory\x02\x01\x01\x02"
)

func callF(t *testing.T, code []byte, argument string) (*Result, error) {
	path := filepath.Join(t.TempDir(), "f.wasm")
	if err := os.WriteFile(path, code, 0o666); err != nil {
		t.Fatal(err)
	}
	return Run(t.Context(), &Command{Args: []string{path, argument}, Invoke: "f"})
}

func TestEveryKindOfImportIsProvided(t *testing.T) {
	code := importing(alert, memory,
		"\x03env\x05table\x01\x70\x00\x03",
		"\x03env\x03tag\x04\x00\x00",
		"\x03env\x01g\x03\x7f\x01", "\x03env\x01g\x03\x7e\x00", "\x00\x00\x03\x7d\x00", "\x03env\x01d\x03\x7c\x00",
		"\x03env\x01v\x03\x7b\x00", "\x03env\x01r\x03\x6f\x00")
	result, err := callF(t, code, "0")
	if err != nil {
		t.Fatal(err)
	}
	if result.Trap != nil || result.Memory[0] != 42 || len(result.Problems) != 1 {
		t.Errorf("trap %v, first byte %d, problems %v", result.Trap, result.Memory[0], result.Problems)
	}
}

func TestStubTrapsWithItsName(t *testing.T) {
	for entry, name := range map[string]string{
		alert: "page.alert",
		"\x16wasi_snapshot_preview1\x09sock_open\x00\x00": "wasi_snapshot_preview1.sock_open",
	} {
		result, err := callF(t, importing(entry, memory), "1")
		if err != nil {
			t.Fatal(err)
		}
		if result.Status != trapStatus || !strings.Contains(result.Trap.Error(), name) || result.Memory[0] != 42 {
			t.Errorf("%s: status %d, trap %v, first byte %d", name, result.Status, result.Trap, result.Memory[0])
		}
	}
}

func TestSharedLibraryIsRefused(t *testing.T) {
	_, err := callF(t, importing(alert, memory, "\x03env\x0d__memory_base\x03\x7f\x00"), "0")
	if err == nil || !strings.Contains(err.Error(), "env.__memory_base") {
		t.Errorf("error %v, want one that names the import", err)
	}
}

func TestCutModuleIsAnError(t *testing.T) {
	code := importing(alert, memory)
	for size := range len(code) {
		if _, err := callF(t, code[:size], "0"); err == nil {
			t.Errorf("the first %d bytes ran", size)
		}
	}
}

package wasm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// divider exports div(a, b i32) i32, which stores a at address 0 and then returns a / b.
const divider = "\x00asm\x01\x00\x00\x00" +
	"\x01\x07\x01\x60\x02\x7f\x7f\x01\x7f" + // one type
	"\x03\x02\x01\x00" + // one function of it
	"\x05\x03\x01\x00\x01" + // one page of memory
	"\x07\x07\x01\x03div\x00\x00" + // the export
	"\x0a\x10\x01\x0e\x00" + // one body, without locals:
	"\x41\x00\x20\x00\x36\x02\x00" + // i32.store 0, a
	"\x20\x00\x20\x01\x6d\x0b" // i32.div_s a, b

func invoke(t *testing.T, export string, args ...string) (result *Result, output string, err error) {
	path := filepath.Join(t.TempDir(), "div.wasm")
	if err := os.WriteFile(path, []byte(divider), 0o666); err != nil {
		t.Fatal(err)
	}
	var stdout strings.Builder
	result, err = Run(t.Context(), &Command{Args: append([]string{path}, args...), Invoke: export, Stdout: &stdout})
	return result, stdout.String(), err
}

func TestExportPrintsWhatItReturns(t *testing.T) {
	result, output, err := invoke(t, "div", "0x2a", "-6")
	if err != nil {
		t.Fatal(err)
	}
	if output != "-7\n" || result.Status != 0 || result.Trap != nil {
		t.Errorf("output %q, status %d, trap %v", output, result.Status, result.Trap)
	}
}

func TestMemoryOutlivesATrap(t *testing.T) {
	result, _, err := invoke(t, "div", "42") // The divisor is left out, and so is 0.
	if err != nil {
		t.Fatal(err)
	}
	if result.Status != trapStatus || result.Trap == nil || result.Memory[0] != 42 {
		t.Errorf("status %d, trap %v, first byte %d", result.Status, result.Trap, result.Memory[0])
	}
}

func TestBadCallIsAnError(t *testing.T) {
	for call, want := range map[string]string{
		"mul":            "exports no function mul",
		"div 1 2 3":      "div takes 2 arguments, not 3",
		"div 1 2.5":      `argument 2 of div is an i32, not "2.5"`,
		"div 4294967296": "argument 1 of div is an i32",
	} {
		words := strings.Fields(call)
		if _, _, err := invoke(t, words[0], words[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one with %q", call, err, want)
		}
	}
}

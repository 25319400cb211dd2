package doctor

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/object"
)

func TestASectionMustBeCopiedFromFlashOrStayThere(t *testing.T) {
	const flash, ram = 0x08000000, 0x20000000
	data := dataCopy{load: flash + 0x100, start: ram, end: ram + 0x20, endName: "_edata"}
	for _, c := range []struct {
		address, loadAddress uint64
		want                 string
	}{
		{address: ram + 0x10, loadAddress: flash + 0x110},
		{address: flash + 0x80, loadAddress: flash + 0x80},
		{address: 0x90000000, loadAddress: 0x90000000},
		{address: ram + 0x20, loadAddress: ram + 0x20, want: "is in RAM"},
		{address: ram + 0x20, loadAddress: flash + 0x120, want: "seems to copy only"},
		{address: ram + 0x10, loadAddress: flash + 0x10d, want: "distance from .data"},
	} {
		got := data.fault(object.Section{Address: c.address, Size: 0x10}, c.loadAddress, false)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("at %#x, loaded at %#x: got %q, want %q", c.address, c.loadAddress, got, c.want)
		}
	}
}

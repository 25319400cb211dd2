package debuginfo

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/testkit"
)

func TestAFunctionStartsAtItsOwnLine(t *testing.T) {
	var frames []Frame
	var names []string
	object.Parse(testkit.Read(t, "memprof/heap22.zst"), nil, func(file *object.File) {
		debug, err := file.Debug()
		if err != nil {
			t.Fatal(err)
		}
		names = Names(debug)
		for _, symbol := range file.Symbols() {
			if symbol.Name == "_Z3hotv" {
				frames = NewIndex(debug).Frames(symbol.Address)
			}
		}
	})
	if len(frames) != 1 || frames[0].Name != "_Z3hotv" || frames[0].Line != 4 || frames[0].FunctionLine != 4 {
		t.Errorf("got %+v, want hot at line 4", frames)
	}
	if !slices.Contains(names, "_Z4coldv") {
		t.Errorf("cold is not among %v", names)
	}
}

// inlinedCall has the function f from 0x10 to 0x40. Its call of g, at line 7, is inlined from 0x20 to 0x30.
func inlinedCall(t *testing.T) *object.Debug {
	t.Helper()
	const (
		address, text, oneByte = 0x01, 0x08, 0x0b // the forms of attributes
		low, high              = byte(dwarf.AttrLowpc), byte(dwarf.AttrHighpc)
		name, callLine         = byte(dwarf.AttrName), byte(dwarf.AttrCallLine)
	)
	// Each has its number, its tag, whether it has children, and its attributes.
	abbreviations := []byte{
		1, byte(dwarf.TagCompileUnit), 1, low, address, high, address, 0, 0,
		2, byte(dwarf.TagSubprogram), 1, low, address, high, address, name, text, 0, 0,
		3, byte(dwarf.TagInlinedSubroutine), 0, low, address, high, address, name, text, callLine, oneByte, 0, 0,
		0,
	}
	unit := []byte{
		4, 0, 0, 0, 0, 0, 1, // version 4, the first abbreviations, addresses of one byte
		1, 0x10, 0x40,
		2, 0x10, 0x40, 'f', 0,
		3, 0x20, 0x30, 'g', 0, 7,
		0, 0, // the ends of f and of the unit
	}
	info := append(binary.LittleEndian.AppendUint32(nil, uint32(len(unit))), unit...)
	data, err := dwarf.New(abbreviations, nil, nil, info, nil, nil, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return &object.Debug{Data: data}
}

func TestAnInlinedFunctionComesBeforeItsCaller(t *testing.T) {
	index := NewIndex(inlinedCall(t))
	for address, want := range map[uint64][]Frame{
		0x0f: nil,
		0x10: {{Name: "f"}},
		0x20: {{Name: "g"}, {Name: "f", Line: 7}},
		0x30: {{Name: "f"}},
		0x40: nil,
	} {
		if got := index.Frames(address); !slices.Equal(got, want) {
			t.Errorf("at %#x: got %+v, want %+v", address, got, want)
		}
	}
}

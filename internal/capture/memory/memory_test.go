package memory

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/testkit"
)

func binaryOf(t *testing.T, name string) (file *object.File) {
	t.Helper()
	if problems := object.Parse(testkit.Read(t, name), nil, func(f *object.File) { file = f }); file == nil {
		t.Fatal(problems)
	}
	return file
}

func TestCoreGivesTheCountsOfItsProgram(t *testing.T) {
	image, err := ReadCore(testkit.Read(t, "core-crash/prog.core.zst"))
	if err != nil {
		t.Fatal(err)
	}
	program := binaryOf(t, "core-crash/prog")
	isProgram := func(m Module) bool { return m.BuildID == program.BuildID && strings.HasSuffix(m.Path, "/prog") }
	if image.Signal == 0 || !slices.ContainsFunc(image.Modules, isProgram) {
		t.Errorf("signal %d, modules %#v", image.Signal, image.Modules)
	}
	counts, err := image.Take(program)
	if err != nil {
		t.Fatal(err)
	}
	classify, _ := binary.Append(nil, binary.LittleEndian, []uint64{7, 3, 2, 2, 2})
	if !counts.Verified || !bytes.Contains(counts.Profile, classify) {
		t.Errorf("verified: %v; the profile should have the counts of classify: %x", counts.Verified, counts.Profile)
	}

	_, err = image.Take(binaryOf(t, "huge-counter/pair"))
	if err == nil || !strings.Contains(err.Error(), "another program or build") {
		t.Errorf("another program gives the error %v", err)
	}
}

func TestImageWithoutAnAddressIsSearched(t *testing.T) {
	program := binaryOf(t, "wasm-no-runtime/prog.wasm")
	data := testkit.Read(t, "wasm-no-runtime/memory.bin.zst")
	want, err := Flat(data, 0, true).Take(program)
	if err != nil {
		t.Fatal(err)
	}
	const lead = 4096
	got, err := Flat(append(make([]byte, lead), data...), 0, false).Take(program)
	if err != nil {
		t.Fatal(err)
	}
	if got.At != want.At+lead || !bytes.Equal(got.Profile, want.Profile) {
		t.Errorf("counters at %#x, want the same profile from %#x", got.At, want.At+lead)
	}
}

func TestImageThatDoesNotFitSaysWhy(t *testing.T) {
	program := binaryOf(t, "wasm-no-runtime/prog.wasm")
	data := testkit.Read(t, "wasm-no-runtime/memory.bin.zst")
	for want, image := range map[string]*Image{
		"they would be with @0x0":  Flat(data, 8, true),
		"several copies":           Flat(slices.Concat(make([]byte, 8), data, data), 0, false),
		"another program or build": Flat(make([]byte, len(data)), 0, true),
		"not all in the image":     Flat(data[:8], 0, true),
	} {
		if _, err := image.Take(program); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestReadJoinsOnlyAdjacentPieces(t *testing.T) {
	image := Image{pieces: []object.Section{
		{Address: 10, Data: []byte("ab")},
		{Address: 12, Data: []byte("cd")},
		{Address: 15, Data: []byte("ef")},
	}}
	for address, want := range map[uint64]string{9: "", 10: "abc", 11: "bcd", 12: "", 15: ""} {
		if got := image.read(address, 3); string(got) != want {
			t.Errorf("3 bytes at %d are %q, want %q", address, got, want)
		}
	}
}

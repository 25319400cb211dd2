package probes

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/testkit"
)

// FuzzProbes writes over one section of DWARF in a real binary, since random changes to the file would seldom hit it.
func FuzzProbes(f *testing.F) {
	original := testkit.Read(f, "debug-bitmaps/a")
	parsed, err := elf.NewFile(bytes.NewReader(original))
	if err != nil {
		f.Fatal(err)
	}
	sections := slices.DeleteFunc(parsed.Sections, func(s *elf.Section) bool {
		return !strings.HasPrefix(s.Name, ".debug_")
	})
	for i, section := range sections {
		f.Add(uint8(i), original[section.Offset:][:section.FileSize])
	}
	f.Fuzz(func(t *testing.T, choice uint8, contents []byte) {
		section := sections[int(choice)%len(sections)]
		binary := slices.Clone(original)
		copy(binary[section.Offset:][:section.FileSize], contents)
		object.Parse(binary, nil, func(file *object.File) {
			all, _ := Read(file)
			if records, names := Records(all); len(records) != len(names) || len(records) > len(all) {
				t.Errorf("%d probes gave %d records and %d names", len(all), len(records), len(names))
			}
		})
	})
}

package covmap

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

func padded(entry []byte) []byte {
	return append(entry, make([]byte, wire.AlignUp(len(entry), entryAlignment)-len(entry))...)
}

// filenames lists the directory /src and the file a.c.
var filenames = slices.Concat(leb(2, 9, 0), []byte("\x04/src\x03a.c"))

func unitEntry(version uint32) []byte {
	header := [4]uint32{0, uint32(len(filenames)), 0, version}
	entry, _ := binary.Append(nil, binary.LittleEndian, header)
	return padded(append(entry, filenames...))
}

// functionEntry is a function in a.c with one region.
func functionEntry(name string, hash uint64, region []byte) []byte {
	mapping := slices.Concat(leb(1, 1, 0, 1), region)
	entry := binary.LittleEndian.AppendUint64(nil, symtab.Hash(name))
	entry = binary.LittleEndian.AppendUint32(entry, uint32(len(mapping)))
	entry = binary.LittleEndian.AppendUint64(entry, hash)
	entry = binary.LittleEndian.AppendUint64(entry, symtab.Hash(string(filenames)))
	return padded(append(entry, mapping...))
}

func fileWith(units []byte, functions ...[]byte) *object.File {
	file := new(object.File)
	file.Sections[object.Units] = []object.Section{{Data: units}}
	file.Sections[object.Functions] = []object.Section{{Data: slices.Concat(functions...)}}
	return file
}

func newLoader() *Loader {
	resolve := func(directory, name string) string { return directory + "/" + name }
	return &Loader{Into: NewCatalog(symtab.NewTable(), resolve)}
}

func TestBinariesShareWhatIsEqual(t *testing.T) {
	loader := newLoader()
	catalog := loader.Into
	shared := functionEntry("shared", 1, body)
	first, _ := loader.Load(fileWith(unitEntry(NewestVersion), functionEntry("main", 1, body), shared))
	second, _ := loader.Load(fileWith(unitEntry(NewestVersion), functionEntry("main", 2, body), shared))
	if err := catalog.Decode(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(first.Functions, []uint32{0, 1}) || !slices.Equal(second.Functions, []uint32{2, 1}) {
		t.Errorf("the binaries have functions %v and %v", first.Functions, second.Functions)
	}
	main, _ := catalog.FirstNamed(symtab.Hash("main"))
	if variants := slices.Collect(catalog.VariantsFrom(main)); !slices.Equal(variants, []uint32{0, 2}) {
		t.Errorf("main has variants %v", variants)
	}
	if len(catalog.Definitions) != 1 || catalog.Paths[catalog.Definitions[0].Files[0]] != "/src/a.c" {
		t.Errorf("got definitions %v in %q", catalog.Definitions, catalog.Paths)
	}
}

func TestABinaryThatRepeatsAnotherGetsTheSameMapping(t *testing.T) {
	var functions [][]byte
	for i := range 2*mostInBatch + 1 {
		functions = append(functions, functionEntry(strconv.Itoa(i), 1, body))
	}
	// The list of files of this one names a file that its unit lacks.
	functions[mostInBatch][functionHeaderSize+1] = 9

	loader := newLoader()
	first, _ := loader.Load(fileWith(unitEntry(NewestVersion), functions...))
	second, _ := loader.Load(fileWith(unitEntry(NewestVersion), functions...))
	if len(first.Functions) != 2*mostInBatch || len(first.Orphans) != 1 {
		t.Errorf("the first has %d functions and %d orphans", len(first.Functions), len(first.Orphans))
	}
	if !slices.Equal(second.Functions, first.Functions) || !slices.Equal(second.Orphans, first.Orphans) {
		t.Errorf("the second has %d functions and %d orphans", len(second.Functions), len(second.Orphans))
	}
}

func TestFirstNamedNearPassesOverLaterVariants(t *testing.T) {
	loader := newLoader()
	loader.Load(fileWith(unitEntry(NewestVersion),
		functionEntry("main", 1, body), functionEntry("f", 1, body), functionEntry("main", 2, body)))
	if first, known := loader.Into.FirstNamedNear(symtab.Hash("main"), 1); first != 0 || !known {
		t.Errorf("got %d, %v", first, known)
	}
}

func TestAMalformedFunctionSparesTheOthers(t *testing.T) {
	loader := newLoader()
	catalog := loader.Into
	backwards := leb(counter(0), 1, 5, 0, 2)
	loader.Load(fileWith(unitEntry(NewestVersion), functionEntry("bad", 1, backwards), functionEntry("good", 1, body)))
	if err := catalog.Decode(t.Context()); err != nil {
		t.Fatal(err)
	}
	if catalog.Definitions[0].Shape != nil || catalog.Fault(0) == nil {
		t.Error("the malformed function has a shape, or no fault")
	}
	if catalog.Definitions[1].Shape == nil {
		t.Errorf("the sound function is lost: %v", catalog.Fault(1))
	}
}

func TestATruncatedSectionKeepsWhatCameBefore(t *testing.T) {
	cut := functionEntry("g", 1, body)[:functionHeaderSize+1]
	mapping, problems := newLoader().Load(fileWith(unitEntry(NewestVersion), functionEntry("f", 1, body), cut))
	if len(mapping.Functions) != 1 || len(problems) != 1 || !problems[0].Lossy {
		t.Errorf("got %+v, %v", mapping, problems)
	}
}

func TestAnUnknownVersionLeavesOrphans(t *testing.T) {
	mapping, problems := newLoader().Load(fileWith(unitEntry(NewestVersion+1), functionEntry("f", 1, body)))
	if len(problems) != 1 || problems[0].Code != diag.MappingVersion {
		t.Errorf("got %v", problems)
	}
	if !slices.Equal(mapping.Orphans, []uint64{symtab.Hash("f")}) {
		t.Errorf("got %+v", mapping)
	}
}

func TestCarveTakesOnlyNamesOfKnownFunctions(t *testing.T) {
	names := symtab.AppendSection(nil, []string{"main"})
	lookalike := symtab.AppendSection(nil, []string{"other"})
	data := slices.Concat(lookalike, names, unitEntry(NewestVersion), functionEntry("main", 1, body))
	file := &object.File{Unnamed: []object.Section{{Data: data}}}
	if !Carve(file) {
		t.Fatal("nothing was found")
	}
	if got := file.Sections[object.Names]; len(got) != 1 || !bytes.Equal(got[0].Data, names) {
		t.Errorf("got names %v", got)
	}
	if mapping, problems := newLoader().Load(file); len(mapping.Functions) != 1 || len(problems) > 0 {
		t.Errorf("got %+v, %v", mapping, problems)
	}
}

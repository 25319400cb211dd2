package covmap

import (
	"hash/maphash"
	"iter"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/symtab"
)

// Function is one variant of a function: a name with one hash and one definition. Many binaries may have it.
type Function struct {
	// NameHash and Hash are the key of its counts in a profile. The compiler derives Hash from its control flow.
	NameHash, Hash uint64
	// Definition indexes Catalog.Definitions.
	Definition uint32
	// nextOfName chains the variants of a name: an index plus one, or 0 at the end.
	nextOfName uint32
}

// encodedShape is a mapping without its list of files.
type encodedShape struct {
	data  []byte
	parts int
}

// Catalog gathers the mappings of many files, keeping each distinct thing once. Test
// binaries share most of their functions, and instantiations most of their shapes.
//
// Any number of Loaders may add to it at once. When all have finished, its owner calls Decode. From then
// on it is only read. Indexes depend on the order in which files arrive, so no output may follow them.
type Catalog struct {
	// Paths is what the Files of definitions index.
	Paths     []string
	Functions []Function
	// Definitions is empty until Decode.
	Definitions []cover.Definition
	// Packs makes Decode pack the shapes that can be; see cover.ShapeStore.
	Packs bool
	// MayCollect lets Decode run Go's collector first, if the catalog is large.
	MayCollect bool

	// resolve turns a recorded name into the path that identifies the file.
	resolve func(directory, name string) string
	names   *symtab.Table
	seed    maphash.Seed

	// mu guards the exported lists and all that follows, while files load.
	mu        sync.Mutex
	pathIndex map[string]uint32
	// unitFiles has the files of each distinct unit, as indexes into Paths.
	unitFiles map[uint64][]uint32
	// batches has the functions of each distinct batch, as indexes into Functions.
	batches map[uint64][]uint32
	// firstVariants finds a function by its name. The few that are not the first of their name are in laterVariants.
	firstVariants, laterVariants hashtab.Index
	isLaterVariant               []bool
	definitionIndex, shapeIndex  hashtab.Index
	shapes                       []encodedShape
	// shapeOf has, for each definition, an index into shapes.
	shapeOf []uint32
	// fileLists has the files of all definitions, one list after another. A shape says how long its lists are.
	fileLists []uint32
	// shapeData holds what shapes have copied from the inputs.
	shapeData bulk.Slab[byte]
	// faults says what Decode found wrong, by index into shapes.
	faults map[uint32]error
}

// NewCatalog returns an empty catalog. The oldest mappings hold names in place of hashes, and those go to names.
// Several goroutines may call resolve at once. The directory that it gets is empty if none was recorded.
func NewCatalog(names *symtab.Table, resolve func(directory, name string) string) *Catalog {
	return &Catalog{
		resolve:   resolve,
		names:     names,
		seed:      maphash.MakeSeed(),
		pathIndex: map[string]uint32{},
		unitFiles: map[uint64][]uint32{},
		batches:   map[uint64][]uint32{},
		faults:    map[uint32]error{},
	}
}

// FirstNamed returns the lowest index of the functions of a name.
func (c *Catalog) FirstNamed(nameHash uint64) (index uint32, known bool) {
	first, known := c.firstVariants.Get(nameHash)
	return uint32(first), known
}

// FirstNamedNear is FirstNamed for a name that is likely to come soon after some function. A profile lists
// functions in about the order of their mappings, and looking there is far cheaper than a lookup in a large index.
func (c *Catalog) FirstNamedNear(nameHash uint64, previous uint32) (index uint32, known bool) {
	const reach = 8
	for i := int(previous) + 1; i < min(int(previous)+reach, len(c.Functions)); i++ {
		if c.Functions[i].NameHash == nameHash && !c.isLaterVariant[i] {
			return uint32(i), true
		}
	}
	return c.FirstNamed(nameHash)
}

// VariantsFrom lists all functions of a name, given the first.
func (c *Catalog) VariantsFrom(first uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for link := first + 1; link != 0; link = c.Functions[link-1].nextOfName {
			if !yield(link - 1) {
				return
			}
		}
	}
}

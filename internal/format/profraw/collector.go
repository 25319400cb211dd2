package profraw

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Collector adds up raw profiles, keeping one sum for each binary that wrote them.
// Several Readers may feed it at once. Set its exported fields before the first Read,
// and leave them alone after it.
type Collector struct {
	// Names receives the names of functions and vtables. It must be set.
	Names *symtab.Table
	// CountAliases is LLVM's rule for records that share counters: each one counts them.
	CountAliases bool
	// KeepGarbage takes impossibly large counters at their word, with a warning.
	KeepGarbage bool
	// NoSalvage takes nothing from a part that is truncated or has damaged records.
	NoSalvage bool
	// Separate keeps every part apart, in the order read.
	Separate bool
	// KeepAddresses leaves call targets as addresses, and gives those of the functions. It needs Separate.
	KeepAddresses bool

	mu        sync.Mutex // guards the fields below; each image has a lock of its own
	images    []*image
	byRecords map[uint64]*image     // by Header.recordsKey
	byBuild   map[uint64]knownBuild // by Header.buildKey
}

// knownBuild is an image whose later runs need only their counters read.
type knownBuild struct {
	image *image
	// identities is the Header.identitiesKey of the part that the image was made from.
	identities uint64
	// confirmed is set once a second part has had the same identities.
	confirmed bool
}

// Input is one file. Read changes neither it nor the file, and keeps none of its bytes.
type Input struct {
	File   io.ReaderAt
	Size   int64
	Path   string
	Order  int    // its position among the inputs
	Weight uint64 // multiplies its counts; 1 for an ordinary file
	// Correlate supplies the records of a part that has only counters. When it is
	// set, parts that have records are passed over, since an earlier Read took them.
	Correlate func(*Header) ([]Record, *diag.Diagnostic)
}

// Outcome is what a file turned out to be.
type Outcome struct {
	// First is the first header, if that could be read. It lasts until the next Read.
	First *Header
	// Added are the sums that its counters went into. They change until all reading is done.
	Added []*profile.Profile
	// Shares has what it added to each of those, under Reader.KeepShares.
	Shares []Share
	// Bare is set if a part has no records. Read the file again with Input.Correlate.
	Bare bool
	// Problems has errors only if nothing was added. Otherwise a loss is a warning.
	Problems diag.List
}

// findBuild returns a copy of what is known under a build key. Its image is nil if nothing is.
func (c *Collector) findBuild(key uint64) knownBuild {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byBuild[key]
}

// rememberBuild stores b, unless the build is confirmed already.
func (c *Collector) rememberBuild(key uint64, b knownBuild) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byBuild == nil {
		c.byBuild = map[uint64]knownBuild{}
	}
	if !c.byBuild[key].confirmed {
		c.byBuild[key] = b
	}
}

// imageFor returns the image for a records key. A new one is not laid out yet.
func (c *Collector) imageFor(key uint64) *image {
	c.mu.Lock()
	defer c.mu.Unlock()
	if img := c.byRecords[key]; img != nil && !c.Separate {
		return img
	}
	if c.byRecords == nil {
		c.byRecords = map[uint64]*image{}
	}
	img := new(image)
	c.byRecords[key] = img
	c.images = append(c.images, img)
	return img
}

// Profiles hands the sums over to the caller, in the order of their first inputs, with a warning
// for each that overflowed. Call it once all reading is done.
func (c *Collector) Profiles() ([]*profile.Profile, diag.List) {
	var profiles []*profile.Profile
	var problems diag.List
	for _, img := range c.images {
		if !img.isReady {
			continue
		}
		profiles = append(profiles, &img.sum)
		if img.overflowed {
			overflow := diag.Warnf(diag.CounterOverflow, "Counter overflow: some sums stop at the largest count")
			problems = append(problems, overflow.In(img.sum.Origin.Path))
		}
	}
	slices.SortStableFunc(profiles, func(a, b *profile.Profile) int {
		return cmp.Compare(a.Origin.Order, b.Origin.Order)
	})
	return profiles, problems
}

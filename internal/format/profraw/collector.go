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

// Collector adds up raw profiles, keeping one sum for each binary that wrote
// them. Several Readers may feed it at once.
type Collector struct {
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

	mu        sync.Mutex
	images    []*image
	byRecords map[uint64]*image
	// byBuild holds the images whose later runs need only their counters read.
	byBuild map[uint64]build
}

type build struct {
	*image
	identities uint64
	confirmed  bool
}

// Input is one file.
type Input struct {
	File   io.ReaderAt
	Size   int64
	Path   string
	Order  int // its position among the inputs
	Weight uint64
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
	// Bare is set if a part has no records. Read the file again with Input.Correlate.
	Bare     bool
	Problems diag.List
}

func (c *Collector) knownBuild(key uint64) build {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byBuild[key]
}

func (c *Collector) rememberBuild(key uint64, b build) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byBuild == nil {
		c.byBuild = map[uint64]build{}
	}
	if !c.byBuild[key].confirmed {
		c.byBuild[key] = b
	}
}

func (c *Collector) imageFor(key uint64) *image {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.byRecords[key]
	if m == nil || c.Separate {
		m = new(image)
		if c.byRecords == nil {
			c.byRecords = map[uint64]*image{}
		}
		c.byRecords[key] = m
		c.images = append(c.images, m)
	}
	return m
}

// Profiles returns the sums, in the order of their first inputs, once all reading is done.
func (c *Collector) Profiles() ([]*profile.Profile, diag.List) {
	var profiles []*profile.Profile
	var problems diag.List
	for _, m := range c.images {
		profiles = append(profiles, &m.sum)
		if m.overflowed {
			problems = append(problems, diag.Warnf(diag.CounterOverflow, "Counter overflow: some sums stop at the largest count").In(m.sum.Origin.Path))
		}
	}
	slices.SortStableFunc(profiles, func(a, b *profile.Profile) int { return cmp.Compare(a.Origin.Order, b.Origin.Order) })
	return profiles, problems
}

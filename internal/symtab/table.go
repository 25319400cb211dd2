// Package symtab turns the hashes in profiles and mappings back into names, and demangles names for people.
//
// Readers add the names that they find to a [Table]. Its owner calls [Table.Resolve] if an output needs names.
package symtab

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"runtime"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/wire"
)

// batchSize is how many places of the index are fetched from memory together.
const batchSize = 128

// Entry is a name with its hash.
type Entry struct {
	Hash uint64
	Name string
}

// pendingBlock is a block that waits for Resolve, with the file to blame if it is damaged.
type pendingBlock struct {
	Block
	file string
	// isDamaged is set once that has been reported.
	isDamaged bool
}

// Table collects names from many inputs at once. Inflating and hashing them is
// the largest cost of reading a profile, so it waits until Resolve, and a
// library that is linked into many programs pays it only once.
//
// Many goroutines may add to it at once, and many may look names up, but none may while Resolve runs.
type Table struct {
	seed maphash.Seed

	// mu guards what waits for Resolve, and what Resolve's own workers write.
	mu         sync.Mutex
	seenBlocks hashtab.Index
	blocks     []pendingBlock
	batches    [][]Entry
	deferred   []func() ([]Entry, error)

	// index finds a resolved name in names.
	index hashtab.Index
	names []string

	// spellings has what a user's demangler made of some symbols.
	spellings map[string]string
}

// NewTable returns an empty table.
func NewTable() *Table { return &Table{seed: maphash.MakeSeed()} }

// AddSection copies the new blocks of a names section. Blocks before an error are kept.
//
// Within one table, sections with the same blocks have the same fingerprint. It is a sum over blocks,
// so padding and the division into sections do not show. It is 0 without names.
func (t *Table) AddSection(file string, section []byte) (fingerprint uint64, err error) {
	c := wire.New(section, wire.Little, diag.NamesMalformed)
	for {
		block, ok := NextBlock(c)
		if !ok {
			return fingerprint, c.Err()
		}
		fingerprint += t.addBlock(file, block)
	}
}

// addBlock keeps a copy of a block unless it has one, and returns the block's key.
func (t *Table) addBlock(file string, block Block) uint64 {
	key := hashtab.Mix(maphash.Bytes(t.seed, block.Data), block.PlainSize)
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, isNew := t.seenBlocks.Intern(key, 0); isNew {
		block.Data = bytes.Clone(block.Data)
		t.blocks = append(t.blocks, pendingBlock{Block: block, file: file})
	}
	return key
}

// AddNames takes plain names and returns their hashes.
func (t *Table) AddNames(names []string) []uint64 {
	hashes := slices.Grow([]uint64(nil), len(names))[:len(names)]
	waiting := names
	hashAll(hashes, func() (name string) {
		name, waiting = waiting[0], waiting[1:]
		return name
	})
	entries := make([]Entry, len(names))
	for i, name := range names {
		entries[i] = Entry{Hash: hashes[i], Name: name}
	}
	t.Add(entries)
	return hashes
}

// Add takes names whose hashes are known. The table keeps the slice.
func (t *Table) Add(entries []Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batches = append(t.batches, entries)
}

// AddLater is Add for names that cost something to decode, and may never be needed. Its error must name the file.
func (t *Table) AddLater(decode func() ([]Entry, error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deferred = append(t.deferred, decode)
}

func (t *Table) insert(hash uint64, name string) {
	if _, isNew := t.index.Intern(hash, len(t.names)); isNew {
		t.names = bulk.Append(t.names, name)
	}
}

// Lookup returns the name with the given hash.
func (t *Table) Lookup(hash uint64) (string, bool) {
	if i, found := t.index.Get(hash); found {
		return t.names[i], true
	}
	return "", false
}

// LookupEach is Lookup for n hashes, and is several times as fast in a large table.
// It calls found with the position and the name of each that is known.
func (t *Table) LookupEach(n int, hashAt func(i int) uint64, found func(i int, name string)) {
	var hashes [batchSize]uint64
	var places [batchSize]int
	for start := 0; start < n; start += batchSize {
		batch := hashes[:min(batchSize, n-start)]
		for i := range batch {
			batch[i] = hashAt(start + i)
		}
		t.index.GetAll(batch, places[:])
		for i, place := range places[:len(batch)] {
			if place >= 0 {
				found(start+i, t.names[place])
			}
		}
	}
}

// Warm brings the names of n hashes into the processor's cache. It only reads.
func (t *Table) Warm(n int, hashAt func(i int) uint64) {
	var sum byte
	t.LookupEach(n, hashAt, func(_ int, name string) {
		if name != "" {
			sum += name[0]
		}
	})
	runtime.KeepAlive(sum)
}

// Name is Lookup with a stand-in for a name that no input holds.
func (t *Table) Name(hash uint64) string {
	if name, found := t.Lookup(hash); found {
		return name
	}
	return fmt.Sprintf("unnamed_%016x", hash)
}

// Display returns the name as people read it.
func (t *Table) Display(hash uint64) string { return t.Readable(t.Name(hash)) }

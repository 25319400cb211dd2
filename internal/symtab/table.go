// Package symtab turns the hashes in profiles and mappings back into names, and demangles names for people.
//
// Readers add the names that they find to a [Table]. Its owner calls [Table.Resolve] if an output needs names.
package symtab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/wire"
)

// Entry is a name with its hash.
type Entry struct {
	Hash uint64
	Name string
}

// pendingBlock is a block that waits for Resolve, with the file to blame if it is damaged.
type pendingBlock struct {
	Block
	file string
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
	var hashes []uint64
	var entries []Entry
	for _, name := range names {
		hash := Hash(name)
		hashes = append(hashes, hash)
		entries = append(entries, Entry{Hash: hash, Name: name})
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

// Resolve makes everything added so far available to Lookup. It must not run beside other calls,
// unless nothing has been added since the last.
// A block that cannot be inflated gets a warning, and its names stay unknown.
func (t *Table) Resolve(ctx context.Context) diag.List {
	if len(t.blocks)+len(t.batches)+len(t.deferred) == 0 {
		return nil
	}
	var problems diag.List
	for _, decode := range t.deferred {
		entries, err := decode()
		t.batches = append(t.batches, entries)
		problems = problems.With(err).Tolerated()
	}
	// Large blocks go first, so that no worker is left with one at the end.
	slices.SortFunc(t.blocks, func(a, b pendingBlock) int { return cmp.Compare(b.PlainSize, a.PlainSize) })
	t.reserve()
	par.Each(ctx, len(t.blocks), func(_, i int) {
		err := t.resolveBlock(t.blocks[i].Block)
		if err == nil {
			return
		}
		problem := diag.From(err, diag.NamesMalformed).In(t.blocks[i].file)
		problem.Severity = diag.Warning
		t.mu.Lock()
		defer t.mu.Unlock()
		problems = append(problems, problem)
	})
	for _, batch := range t.batches {
		for _, entry := range batch {
			t.insert(entry.Hash, entry.Name)
		}
	}
	t.blocks = nil
	t.batches = nil
	t.deferred = nil
	return problems
}

// resolveBlock inflates and hashes the names of a block, and takes the lock only to insert them.
func (t *Table) resolveBlock(block Block) error {
	text, err := block.text()
	if err != nil {
		return err
	}
	hashes := hashEach(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, hash := range hashes {
		var name string
		name, text, _ = strings.Cut(text, separator)
		t.insert(hash, name)
	}
	return nil
}

// reserve makes room for as many names as the waiting blocks are likely to hold.
func (t *Table) reserve() {
	const packedBytesPerName = 16
	guess := len(t.names)
	for _, block := range t.blocks {
		guess += len(block.Data) / packedBytesPerName
	}
	for _, batch := range t.batches {
		guess += len(batch)
	}
	t.index.Reserve(guess)
	t.names = bulk.Grow(t.names, guess-len(t.names))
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

// Name is Lookup with a stand-in for a name that no input holds.
func (t *Table) Name(hash uint64) string {
	if name, found := t.Lookup(hash); found {
		return name
	}
	return fmt.Sprintf("unnamed_%016x", hash)
}

// Display returns the name as people read it.
func (t *Table) Display(hash uint64) string { return t.Readable(t.Name(hash)) }

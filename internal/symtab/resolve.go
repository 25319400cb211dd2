package symtab

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/wire"
)

// Resolve makes everything added so far available to Lookup. It must not run beside other calls,
// unless nothing has been added since the last Resolve of all names.
// A block that cannot be inflated gets a warning, and its names stay unknown.
func (t *Table) Resolve(ctx context.Context) diag.List { return t.ResolveOnly(ctx, nil) }

// ResolveOnly is Resolve for the names that are wanted, or for all if isWanted is nil.
// Others may have to wait for the next Resolve. isWanted runs on several goroutines.
func (t *Table) ResolveOnly(ctx context.Context, isWanted func(hash uint64) bool) diag.List {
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
	progress := t.reserve()
	unpackers := make([]unpacker, par.Workers(ctx))
	par.Each(ctx, len(t.blocks), func(worker, i int) {
		text, hashes, err := unpackers[worker].unpack(t.blocks[i].Block, isWanted)
		if err == nil {
			t.insertBlock(t.blocks[i].Block, text, hashes, &progress)
			return
		}
		t.blocks[i].isDamaged = true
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
	t.blocks = slices.DeleteFunc(t.blocks, func(b pendingBlock) bool { return isWanted == nil || b.isDamaged })
	t.batches = nil
	t.deferred = nil
	return problems
}

// unpacker has the buffers of one worker.
type unpacker struct {
	plain  []byte
	hashes []uint64
	wanted []bool
}

// unpack returns the wanted names of a block with their separators, and their hashes, which last until the next call.
func (u *unpacker) unpack(block Block, isWanted func(uint64) bool) (text string, hashes []uint64, err error) {
	if isWanted == nil {
		if text, err = block.text(); err != nil {
			return "", nil, err
		}
		u.hashes = hashEach(text, u.hashes)
		return text, u.hashes, nil
	}
	if u.plain, err = block.plain(u.plain); err != nil {
		return "", nil, err
	}
	u.hashes = hashEach(asString(u.plain), u.hashes)
	// A loop of its own does not wait for one answer before it asks the next.
	u.wanted = u.wanted[:0]
	for _, hash := range u.hashes {
		u.wanted = append(u.wanted, isWanted(hash))
	}
	// The wanted names move to the front of the buffers.
	hashes = u.hashes[:0]
	size, rest := 0, u.plain
	for i, hash := range u.hashes {
		length := bytes.IndexByte(rest, separator[0]) + 1
		if length == 0 {
			length = len(rest)
		}
		if u.wanted[i] {
			hashes = append(hashes, hash)
			size += copy(u.plain[size:], rest[:length])
		}
		rest = rest[length:]
	}
	return string(u.plain[:size]), hashes, nil
}

// insertBlock takes names of a block, and their hashes. Resolve's workers may call it at once.
func (t *Table) insertBlock(block Block, text string, hashes []uint64, progress *progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	progress.doneBytes += int(block.PlainSize)
	if needed := len(t.names) + len(hashes); needed > progress.room {
		progress.room = progress.extrapolate(needed)
		t.makeRoom(progress.room)
	}
	for batch := range slices.Chunk(hashes, batchSize) {
		for _, hash := range batch {
			t.index.Warm(hash)
		}
		for _, hash := range batch {
			var name string
			name, text, _ = strings.Cut(text, separator)
			t.insert(hash, name)
		}
	}
}

// progress is how far Resolve has come with the text of the blocks.
type progress struct {
	doneBytes, allBytes int
	// room is the number of names that the table is sized for.
	room int
}

// extrapolate guesses the final number of names from the number so far, so that the table need grow only once.
func (p *progress) extrapolate(names int) int {
	const leastGrowth, mostGrowth = 1.1, 8
	growth := float64(p.allBytes) / float64(max(p.doneBytes, 1))
	return int(float64(names) * min(max(growth, leastGrowth), mostGrowth))
}

// reserve makes room for as many names as the waiting blocks are likely to hold.
func (t *Table) reserve() progress {
	const packedBytesPerName = 16
	start := progress{room: len(t.names)}
	for _, block := range t.blocks {
		start.room += len(block.Data) / packedBytesPerName
		start.allBytes += int(min(block.PlainSize, wire.MaxInflated))
	}
	for _, batch := range t.batches {
		start.room += len(batch)
	}
	t.makeRoom(start.room)
	return start
}

func (t *Table) makeRoom(names int) {
	t.index.Reserve(names)
	t.names = bulk.Grow(t.names, names-len(t.names))
}

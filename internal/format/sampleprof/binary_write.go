package sampleprof

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/sample"
)

// tables are the sorted names and contexts of a profile, which its functions refer to by position.
type tables struct {
	names     []sample.Name
	positions hashtab.Index // by the names' keys
	// contexts is empty for a profile without them.
	contexts         []*sample.Function
	contextPositions map[*sample.Function]uint64
	hasVTables       bool
}

func newTables(p *sample.Profile, withVTables bool) *tables {
	t := &tables{hasVTables: withVTables}
	t.positions.Reserve(len(p.Functions))
	for _, f := range p.Functions {
		for _, frame := range f.Context {
			t.add(frame.Name)
		}
		f.Walk(t.addNamesOf)
	}
	t.gatherNames()
	slices.Sort(t.names)
	for i, name := range t.names {
		t.positions.Set(name.Key(), i)
	}
	if p.Contexts {
		t.contexts = slices.SortedFunc(slices.Values(p.Functions), sample.CompareIdentity)
		t.contextPositions = make(map[*sample.Function]uint64, len(t.contexts))
		for i, f := range t.contexts {
			t.contextPositions[f] = uint64(i)
		}
	}
	return t
}

func (t *tables) add(name sample.Name) {
	if _, isNew := t.positions.Intern(name.Key(), 0); isNew {
		t.names = append(t.names, name)
	}
}

// gatherNames moves the names, which lie all over the inputs, side by side. Sorting them then stays in the cache.
func (t *tables) gatherNames() {
	var gathered strings.Builder
	size := 0
	for _, name := range t.names {
		size += len(name)
	}
	gathered.Grow(size)
	for i, name := range t.names {
		start := gathered.Len()
		gathered.WriteString(string(name))
		t.names[i] = sample.Name(gathered.String()[start:])
	}
}

func (t *tables) addNamesOf(f *sample.Function) {
	t.add(f.Name)
	for i := range f.Lines {
		for _, call := range f.Lines[i].Calls {
			t.add(call.Name)
		}
	}
	if !t.hasVTables {
		return
	}
	for _, site := range f.VTables {
		for _, table := range site.Tables {
			t.add(table.Name)
		}
	}
}

// An encoder appends the parts that the binary encodings share.
type encoder struct {
	*tables
	data   []byte
	sorted []sample.Target
}

func (e *encoder) number(n uint64) { e.data = binary.AppendUvarint(e.data, n) }
func (e *encoder) length(n int)    { e.number(uint64(n)) }

func (e *encoder) name(name sample.Name) {
	position, _ := e.positions.Get(name.Key())
	e.length(position)
}

func (e *encoder) identity(f *sample.Function) {
	if e.contextPositions != nil {
		e.number(e.contextPositions[f])
	} else {
		e.name(f.Name)
	}
}

func (e *encoder) location(at sample.Location) {
	e.number(uint64(at.Offset))
	e.number(uint64(at.Discriminator))
}

func (e *encoder) terminated(text string) { e.data = append(append(e.data, text...), 0) }

func (e *encoder) summary(s *sample.Summary) {
	for _, n := range []uint64{s.Total, s.MaxCount, s.MaxHead, s.Lines, s.Functions} {
		e.number(n)
	}
	e.length(len(s.Cutoffs))
	for _, cutoff := range s.Cutoffs {
		e.number(uint64(cutoff.Share))
		e.number(cutoff.MinCount)
		e.number(cutoff.Lines)
	}
}

func (e *encoder) nameTable() {
	e.length(len(e.names))
	for _, name := range e.names {
		e.terminated(name.String())
	}
}

func (e *encoder) targets(targets []sample.Target) {
	e.length(len(targets))
	for _, target := range targets {
		e.name(target.Name)
		e.number(target.Count)
	}
}

func (e *encoder) body(f *sample.Function) {
	e.number(f.Total)
	e.length(len(f.Lines))
	for i := range f.Lines {
		line := &f.Lines[i]
		e.location(line.Location)
		e.number(line.Count)
		calls := line.Calls
		if len(calls) > 1 {
			e.sorted = sample.AppendHottestFirst(e.sorted[:0], calls)
			calls = e.sorted
		}
		e.targets(calls)
	}
	e.length(len(f.Inlined))
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		e.location(callee.At)
		e.name(callee.Name)
		e.body(&callee.Function)
	}
	if e.hasVTables {
		e.length(len(f.VTables))
		for _, site := range f.VTables {
			e.location(site.Location)
			e.targets(site.Tables)
		}
	}
}

// encodeFunctions returns the entries of the functions, one after another, and the size of each.
func (t *tables) encodeFunctions(ctx context.Context, functions []*sample.Function) (data []byte, sizes []int) {
	sizes = make([]int, len(functions))
	pieces := make([][]byte, pieceCount(functions))
	encoders := make([]encoder, par.Workers(ctx))
	par.Each(ctx, len(pieces), func(worker, piece int) {
		e := encoders[worker]
		e.tables, e.data = t, e.data[:0]
		for i, f := range pieceOf(functions, piece) {
			start := len(e.data)
			e.number(f.Head)
			e.identity(f)
			e.body(f)
			sizes[piece*functionsPerPiece+i] = len(e.data) - start
		}
		pieces[piece], encoders[worker] = slices.Clone(e.data), e
	})
	return slices.Concat(pieces...), sizes
}

// contents is what both binary encodings need to know of a profile before they can write any of it.
type contents struct {
	*tables
	summary sample.Summary
	// functions has the hottest first.
	functions []*sample.Function
}

func prepare(p *sample.Profile, options *Options) (c contents) {
	par.Both(func() { c.tables = newTables(p, options.VTables && options.Encoding == Extensible) }, func() {
		c.summary = p.Summarize(sample.DefaultCutoffs)
		c.functions = p.HottestFirst()
	})
	return c
}

// encodeBinary returns the parts of a file in the plain encoding.
func encodeBinary(ctx context.Context, p *sample.Profile, options *Options) [][]byte {
	c := prepare(p, options)
	header := encoder{tables: c.tables}
	header.number(binaryMagic)
	header.number(version)
	header.summary(&c.summary)
	header.nameTable()
	functions, _ := c.encodeFunctions(ctx, c.functions)
	return [][]byte{header.data, functions}
}

package covmap

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
)

// The functions of all inputs may span spareLines, and linesPerByte more for each byte of their mappings.
// Each line takes memory in a report, and a few bytes can claim millions.
const (
	spareLines   = 1 << 24
	linesPerByte = 64
)

// Decode makes the definitions, once all loading is done. A definition whose mapping is
// malformed gets a stand-in that never runs, or no shape, and Fault says why. Decode itself fails only if
// the functions span too many lines, or if ctx ends.
func (c *Catalog) Decode(ctx context.Context) error {
	c.endLoading()
	decoded := c.decodeShapes(ctx)
	var excess int64
	par.Both(func() { c.makeDefinitions(decoded) }, func() {
		for i := range c.Functions {
			excess += decoded[c.shapeOf[c.Functions[i].Definition]].excessLines
		}
	})
	if excess > spareLines {
		return diag.Errorf(diag.MappingMalformed,
			"the functions span more lines than the limit: %d, and %d for each byte of their mappings",
			spareLines, linesPerByte).WithFix(fixRebuild)
	}
	return ctx.Err()
}

// endLoading lets go of what only loading needs. A large catalog has outgrown many lists and tables by then.
// Collecting them now is cheap, since little has pointers yet, and the shapes then need no fresh memory.
// That saves 3% of the time of a large report.
func (c *Catalog) endLoading() {
	const manyFunctions = 250_000
	c.batches = nil
	c.definitionIndex = hashtab.Index{}
	c.shapeIndex = hashtab.Index{}
	if c.MayCollect && len(c.Functions) >= manyFunctions {
		runtime.GC()
	}
}

// decodedShape is what became of an encodedShape.
type decodedShape struct {
	shape *cover.Shape
	// excessLines is how many more lines it spans than its size allows. It is mostly negative.
	excessLines int64
	parts       int
}

// decodeShapes returns an entry for each of c.shapes, and fills c.faults.
func (c *Catalog) decodeShapes(ctx context.Context) []decodedShape {
	decoded := make([]decodedShape, len(c.shapes))
	decoders := make([]decoder, par.Workers(ctx))
	stores := slices.Repeat([]cover.ShapeStore{{Packs: c.Packs}}, len(decoders))
	par.Chunks(ctx, len(c.shapes), func(worker, start, end int) {
		for i := start; i < end; i++ {
			encoded := &c.shapes[i]
			decoded[i].parts = encoded.parts
			shape, err := decoders[worker].decode(encoded.data, encoded.parts)
			if err != nil {
				c.noteFault(uint32(i), err)
				shape = decoders[worker].salvage()
			}
			if shape != nil {
				allowed := linesPerByte * int64(functionHeaderSize+len(encoded.data))
				decoded[i].excessLines = int64(shape.Height()) - allowed
				decoded[i].shape = stores[worker].Keep(shape)
			}
		}
	})
	return decoded
}

func (c *Catalog) noteFault(shape uint32, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults[shape] = err
}

func (c *Catalog) makeDefinitions(decoded []decodedShape) {
	c.Definitions = make([]cover.Definition, len(c.shapeOf))
	files := c.fileLists
	for i, index := range c.shapeOf {
		parts := decoded[index].parts
		c.Definitions[i] = cover.Definition{Shape: decoded[index].shape, Files: files[:parts:parts]}
		files = files[parts:]
	}
}

// Fault says why a definition's mapping is malformed. It is nil for a sound one.
func (c *Catalog) Fault(definition uint32) error {
	return c.faults[c.shapeOf[definition]]
}

// CompareDefinitions orders definitions by what they hold, not by when they arrived.
func (c *Catalog) CompareDefinitions(a, b uint32) int {
	comparePaths := func(a, b uint32) int { return cmp.Compare(c.Paths[a], c.Paths[b]) }
	return cmp.Or(
		bytes.Compare(c.shapes[c.shapeOf[a]].data, c.shapes[c.shapeOf[b]].data),
		slices.CompareFunc(c.Definitions[a].Files, c.Definitions[b].Files, comparePaths),
	)
}

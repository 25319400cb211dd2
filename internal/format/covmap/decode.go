package covmap

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// After its list of files, a mapping is all LEB128:
//
//	expressions | {left | right}... | for each part: regions | {header | line delta | column | lines | end column}...
//
// An operand has a tag in its low two bits, and the index of a counter or an expression above them.
// A header is the operand that counts a region of code, unless its tag is zero. Then its next bit marks
// an expansion, and the bits above have the part that it leads to, or else the kind of region.
const (
	tagZero = iota
	tagCounter
	tagSubtract
	tagAdd

	tagBits      = 2
	tagMask      = 1<<tagBits - 1
	expansionBit = 1 << tagBits
	// gapBit is in the end column.
	gapBit = 1 << 31

	minExpressionSize = 2
	minRegionSize     = 5
)

// maxCounters keeps the slots of a function within 31 bits.
const maxCounters = 1 << 28

// decoder turns encoded shapes into decoded ones. It belongs to one goroutine. The zero value is ready.
type decoder struct {
	// These describe the shape that is being decoded, and are reused for the next.
	c           wire.Cursor
	shape       cover.Shape
	expressions []expression
	regions     []cover.Region
	conditions  []encodedCondition
	// soundRegions is how many of the regions were read before any fault.
	soundRegions int
	// conditionCounts has the number of conditions that each decision declares.
	conditionCounts []int
	stack           []cover.Slot
	steps           []cover.Step
}

// expression is a step, and how far orderSteps has come with it. Expression n has slot n+1.
type expression struct {
	cover.Step
	state visitState
}

type visitState uint8

const (
	unvisited visitState = iota
	inProgress
	done
)

// decode returns the shape of a mapping that has the given number of parts. It does not refer to data.
// It lasts until the next call, so what is to stay goes to a cover.ShapeStore.
func (d *decoder) decode(data []byte, parts int) (*cover.Shape, error) {
	d.c = *wire.New(data, wire.Little, diag.RegionMalformed)
	d.shape = cover.Shape{Parts: slices.Grow(d.shape.Parts[:0], parts)[:parts]}
	d.regions = d.regions[:0]
	d.soundRegions = 0
	d.conditions = d.conditions[:0]
	d.conditionCounts = d.conditionCounts[:0]

	d.readExpressions()
	for part := range d.shape.Parts {
		d.readPart(uint32(part))
	}
	if !d.c.OK() {
		return nil, d.c.Err()
	}
	d.shape.Unpacked = d.regions

	if err := errors.Join(d.orderSteps(), linkParts(&d.shape)); err != nil {
		return nil, err
	}
	if d.shape.Entry() == nil {
		return nil, errors.New("it has no region of its own")
	}
	if err := d.linkDecisions(); err != nil {
		return nil, err
	}
	return &d.shape, nil
}

func (d *decoder) readExpressions() {
	count := d.c.Count("expressions", minExpressionSize)
	d.expressions = slices.Grow(d.expressions[:0], count)[:count]
	clear(d.expressions)
	d.shape.FirstCounter = cover.Slot(1 + count)
	for i := range d.expressions {
		e := &d.expressions[i]
		e.Result = cover.Slot(1 + i)
		e.Left = d.slot(d.c.ULEB())
		e.Right = d.slot(d.c.ULEB())
	}
}

// slot decodes an operand. An expression learns its operator here, from whatever refers to it.
func (d *decoder) slot(operand uint64) cover.Slot {
	tag := operand & tagMask
	index := operand >> tagBits
	switch {
	case tag == tagZero:
		return 0
	case tag == tagCounter && index < maxCounters:
		return d.shape.FirstCounter + cover.Slot(index)
	case tag != tagCounter && index < uint64(len(d.expressions)):
		d.expressions[index].Subtract = tag == tagSubtract
		return cover.Slot(1 + index)
	}
	d.c.Failf(d.c.Offset(), "counter or expression %d does not exist", index)
	return 0
}

func (d *decoder) readPart(part uint32) {
	first := len(d.regions)
	var previousLine uint32
	for range d.c.Count("regions", minRegionSize) {
		r := bulk.Extend(&d.regions)
		r.Part = part
		d.readHeader(r)
		d.readSpan(r, previousLine)
		previousLine = r.Start.Line()
		if d.c.OK() {
			d.soundRegions = len(d.regions)
		}
	}
	d.shape.Parts[part] = cover.Part{
		First:  uint32(first),
		End:    uint32(len(d.regions)),
		Parent: cover.None,
		Site:   cover.None,
		Next:   cover.None,
	}
}

// readSpan sets the span of a region, and makes it a gap if its end column says so.
func (d *decoder) readSpan(r *cover.Region, previousLine uint32) {
	linesBefore, column, linesWithin, endColumn := d.fourNumbers()
	line := previousLine + linesBefore
	endLine := line + linesWithin
	if endColumn&gapBit != 0 && r.Kind == cover.Code {
		r.Kind = cover.Gap
	}
	endColumn &^= gapBit
	// Two zeros stand for whole lines.
	if column == 0 && endColumn == 0 {
		column = 1
		endColumn = cover.EndOfLine
	}
	r.Span = cover.Span{Start: cover.At(line, column), End: cover.At(endLine, endColumn)}
	if r.End < r.Start {
		d.c.Failf(d.c.Offset(), "a region runs backwards, from %d:%d to %d:%d", line, column, endLine, endColumn)
	} else if endLine > cover.MaxLine {
		d.c.Failf(d.c.Offset(), "a region ends on line %d, past the limit of %d", endLine, cover.MaxLine)
	}
}

// fourNumbers is u32 four times. Most regions have four numbers of one byte.
func (d *decoder) fourNumbers() (first, second, third, fourth uint32) {
	if small := d.c.FourSmall(); small != nil {
		return uint32(small[0]), uint32(small[1]), uint32(small[2]), uint32(small[3])
	}
	return d.u32(), d.u32(), d.u32(), d.u32()
}

func (d *decoder) u32() uint32 {
	n := d.c.ULEB()
	if n > math.MaxUint32 {
		d.c.Failf(d.c.Offset(), "%d is too large for a line, a column or an index", n)
	}
	return uint32(n)
}

// readHeader reads all of a region that comes before its span.
func (d *decoder) readHeader(r *cover.Region) {
	header := d.c.ULEB()
	if header&tagMask != tagZero {
		r.Count = d.slot(header)
		return
	}
	payload := header >> (tagBits + 1)
	if header&expansionBit != 0 {
		r.Kind = cover.Expansion
		r.Target = uint32(payload)
		if payload >= uint64(len(d.shape.Parts)) {
			d.c.Failf(d.c.Offset(), "a macro expands to file %d of %d", payload, len(d.shape.Parts))
		}
		return
	}
	switch payload {
	case uint64(cover.Code), uint64(cover.Skipped):
		// Nothing follows.
	case uint64(cover.Branch):
		d.readSides(r)
	case uint64(cover.MCDCCondition):
		d.readSides(r)
		d.readCondition(r)
	case uint64(cover.MCDCDecision):
		d.readDecision(r)
	default:
		d.c.Failf(d.c.Offset(), "region kind %d is unknown", payload)
		return
	}
	r.Kind = cover.Kind(payload)
}

func (d *decoder) readSides(r *cover.Region) {
	r.Count = d.slot(d.c.ULEB())
	r.False = d.slot(d.c.ULEB())
}

// readCondition adds to d.conditions, and leaves the index in r.Target for linkDecisions.
func (d *decoder) readCondition(r *cover.Region) {
	// IDs are stored plus one, so that a stored 0 becomes cover.None.
	var condition encodedCondition
	condition.id = int32(d.u32() - 1)
	condition.next[cover.True] = int32(d.u32() - 1)
	condition.next[cover.False] = int32(d.u32() - 1)
	r.Target = uint32(len(d.conditions))
	d.conditions = append(d.conditions, condition)
}

// readDecision adds a decision, still without conditions, for the last region.
func (d *decoder) readDecision(r *cover.Region) {
	decision := cover.DecisionShape{Region: int32(len(d.regions) - 1), BitmapIndex: uint64(d.u32())}
	r.Target = uint32(len(d.shape.Decisions))
	d.shape.Decisions = append(d.shape.Decisions, decision)
	d.conditionCounts = append(d.conditionCounts, int(d.u32()))
}

// orderSteps lists the expressions that regions need, each after its operands, and finds the highest counter.
// It keeps a stack of its own, since a chain of expressions can be as long as the mapping.
func (d *decoder) orderSteps() error {
	// A slot on the stack with this bit set is an expression whose operands are done.
	const operandsDone = 1 << 31

	shape := &d.shape
	stack := d.stack[:0]
	steps := d.steps[:0]
	for i := range shape.Unpacked {
		stack = append(stack, shape.Unpacked[i].Count, shape.Unpacked[i].False)
	}
	for len(stack) > 0 {
		slot := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case slot == 0:
			// The constant needs no step.
		case slot&operandsDone != 0:
			e := &d.expressions[(slot&^operandsDone)-1]
			e.state = done
			steps = append(steps, e.Step)
		case slot >= shape.FirstCounter:
			shape.Counters = max(shape.Counters, int(slot-shape.FirstCounter)+1)
		case d.expressions[slot-1].state == inProgress:
			return fmt.Errorf("expression %d depends on itself", slot-1)
		case d.expressions[slot-1].state == unvisited:
			e := &d.expressions[slot-1]
			e.state = inProgress
			stack = append(stack, slot|operandsDone, e.Left, e.Right)
		}
	}
	shape.Steps = steps
	d.stack = stack
	d.steps = steps
	return nil
}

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
// An operand or header has a tag in its low two bits. A header whose tag is zero says what else follows.
const (
	tagZero = iota
	tagCounter
	tagSubtract
	tagAdd

	expansionBit  = 4
	gapBit        = 1 << 31
	minRegionSize = 5
)

// maxCounters keeps the slots of a function within 31 bits.
const maxCounters = 1 << 28

// decoder holds the scratch space of one goroutine.
type decoder struct {
	c           wire.Cursor
	shape       *cover.Shape
	expressions []expression
	regions     []cover.Region
	conditions  []encodedCondition
	// conditionCounts has the number of conditions that each decision declares.
	conditionCounts []int
	stack           []cover.Slot
	steps           []cover.Step
	kept            struct {
		shapes  bulk.Slab[cover.Shape]
		parts   bulk.Slab[cover.Part]
		regions bulk.Slab[cover.Region]
		steps   bulk.Slab[cover.Step]
	}
}

type expression struct {
	cover.Step
	state visit
}

type visit uint8

const (
	unvisited visit = iota
	inProgress
	done
)

func (d *decoder) decode(data []byte, parts int) (*cover.Shape, error) {
	d.c = *wire.New(data, wire.Little, diag.RegionMalformed)
	d.shape = &d.kept.shapes.Make(1)[0]
	d.shape.Parts = d.kept.parts.Make(parts)
	d.regions, d.conditions, d.conditionCounts = d.regions[:0], d.conditions[:0], d.conditionCounts[:0]
	d.readExpressions()
	for part := range d.shape.Parts {
		d.readPart(uint32(part))
	}
	if !d.c.OK() {
		return nil, d.c.Err()
	}
	d.shape.Regions = d.kept.regions.Clone(d.regions)
	if err := errors.Join(d.orderSteps(), linkParts(d.shape)); err != nil {
		return nil, err
	}
	if d.shape.Entry() == nil {
		return nil, errors.New("it has no region of its own")
	}
	if err := d.linkDecisions(); err != nil {
		return nil, err
	}
	return d.shape, nil
}

func (d *decoder) readExpressions() {
	count := d.c.Count("expressions", 2)
	d.expressions = slices.Grow(d.expressions[:0], count)[:count]
	clear(d.expressions)
	d.shape.FirstCounter = cover.Slot(1 + count)
	for i := range d.expressions {
		left, right := d.slot(d.c.ULEB()), d.slot(d.c.ULEB())
		step := &d.expressions[i].Step
		step.Result, step.Left, step.Right = cover.Slot(1+i), left, right
	}
}

// slot decodes an operand. An expression learns its operator here, from whatever refers to it.
func (d *decoder) slot(operand uint64) cover.Slot {
	switch tag, index := operand&3, operand>>2; {
	case tag == tagZero:
	case tag == tagCounter && index < maxCounters:
		return d.shape.FirstCounter + cover.Slot(index)
	case tag != tagCounter && index < uint64(len(d.expressions)):
		d.expressions[index].Subtract = tag == tagSubtract
		return cover.Slot(1 + index)
	default:
		d.c.Failf(d.c.Offset(), "counter or expression %d does not exist", index)
	}
	return 0
}

func (d *decoder) readPart(part uint32) {
	first := len(d.regions)
	var line uint32
	for range d.c.Count("regions", minRegionSize) {
		r := cover.Region{Part: part}
		d.readHeader(&r)
		line += d.u32()
		column, lines, endColumn := d.u32(), d.u32(), d.u32()
		if endColumn&gapBit != 0 {
			if endColumn &^= gapBit; r.Kind == cover.Code {
				r.Kind = cover.Gap
			}
		}
		if column == 0 && endColumn == 0 {
			column, endColumn = 1, cover.EndOfLine
		}
		r.Span = cover.Span{Start: cover.At(line, column), End: cover.At(line+lines, endColumn)}
		if r.End < r.Start {
			d.c.Failf(d.c.Offset(), "a region runs backwards, from %d:%d to %d:%d", line, column, line+lines, endColumn)
		} else if line+lines > cover.MaxLine {
			d.c.Failf(d.c.Offset(), "a region ends on line %d, past the limit of %d", line+lines, cover.MaxLine)
		}
		d.regions = append(d.regions, r)
	}
	d.shape.Parts[part] = cover.Part{First: uint32(first), End: uint32(len(d.regions)), Parent: cover.None, Site: cover.None, Next: cover.None}
}

func (d *decoder) u32() uint32 {
	n := d.c.ULEB()
	if n > math.MaxUint32 {
		d.c.Failf(d.c.Offset(), "%d is too large for a line, a column or an index", n)
	}
	return uint32(n)
}

func (d *decoder) readHeader(r *cover.Region) {
	header := d.c.ULEB()
	switch kind := header >> 3; {
	case header&3 != tagZero:
		r.Count = d.slot(header)
	case header&expansionBit != 0:
		if r.Kind, r.Target = cover.Expansion, uint32(kind); kind >= uint64(len(d.shape.Parts)) {
			d.c.Failf(d.c.Offset(), "a macro expands to file %d of %d", kind, len(d.shape.Parts))
		}
	case kind == uint64(cover.Code), kind == uint64(cover.Skipped):
		r.Kind = cover.Kind(kind)
	case kind == uint64(cover.Branch), kind == uint64(cover.MCDCCondition):
		r.Kind, r.Count, r.False = cover.Kind(kind), d.slot(d.c.ULEB()), d.slot(d.c.ULEB())
		if r.Kind == cover.MCDCCondition {
			// IDs are stored plus one, so that 0 can mean none.
			id, ifTrue, ifFalse := int32(d.u32()-1), int32(d.u32()-1), int32(d.u32()-1)
			r.Target = uint32(len(d.conditions))
			d.conditions = append(d.conditions, encodedCondition{id, [2]int32{cover.False: ifFalse, cover.True: ifTrue}})
		}
	case kind == uint64(cover.MCDCDecision):
		r.Kind, r.Target = cover.MCDCDecision, uint32(len(d.shape.Decisions))
		d.shape.Decisions = append(d.shape.Decisions, cover.DecisionShape{Region: int32(len(d.regions)), BitmapIndex: uint64(d.u32())})
		d.conditionCounts = append(d.conditionCounts, int(d.u32()))
	default:
		d.c.Failf(d.c.Offset(), "region kind %d is unknown", kind)
	}
}

// orderSteps lists the expressions that regions need, each after its operands, and finds the highest counter.
func (d *decoder) orderSteps() error {
	shape := d.shape
	stack, steps := d.stack[:0], d.steps[:0]
	for i := range shape.Regions {
		stack = append(stack, shape.Regions[i].Count, shape.Regions[i].False)
	}
	// A slot with this bit set is an expression whose operands are done.
	const finished = 1 << 31
	for len(stack) > 0 {
		slot := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case slot == 0:
		case slot&finished != 0:
			e := &d.expressions[slot&^finished-1]
			e.state, steps = done, append(steps, e.Step)
		case slot >= shape.FirstCounter:
			shape.Counters = max(shape.Counters, int(slot-shape.FirstCounter)+1)
		case d.expressions[slot-1].state == inProgress:
			return fmt.Errorf("expression %d depends on itself", slot-1)
		case d.expressions[slot-1].state == unvisited:
			e := &d.expressions[slot-1]
			e.state, stack = inProgress, append(stack, slot|finished, e.Left, e.Right)
		}
	}
	d.stack, d.steps, shape.Steps = stack, steps, d.kept.steps.Clone(steps)
	return nil
}

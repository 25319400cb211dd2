package covmap

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
)

// leb encodes numbers as LEB128.
func leb(numbers ...uint64) (data []byte) {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

func counter(index uint64) uint64 { return index<<tagBits | tagCounter }

func kindHeader(kind cover.Kind) uint64 { return uint64(kind) << (tagBits + 1) }

func expansionTo(part uint64) uint64 { return part<<(tagBits+1) | expansionBit }

// body is a region from 1:1 to 9:2 that counter 0 counts.
var body = leb(counter(0), 1, 1, 8, 2)

func TestDecodeTiesMacrosAndExpressionsTogether(t *testing.T) {
	shape, err := new(decoder).decode(slices.Concat(
		leb(1, counter(0), counter(1)), // one expression
		leb(3), body,                   // part 0
		leb(expansionTo(1), 1, 3, 0, 8), // a macro at 2:3
		leb(counter(1), 1, 1, 0, 5|gapBit),
		leb(1, tagSubtract, 20, 1, 0, 9), // part 1, which the expression counts
	), 2)
	if err != nil {
		t.Fatal(err)
	}
	values := shape.Evaluate([]uint64{10, 3}, nil)
	var got []string
	for _, r := range shape.Regions() {
		got = append(got, fmt.Sprintf("line %d kind %d count %d", r.Start.Line(), r.Kind, values[r.Count].Wrapped()))
	}
	want := []string{"line 1 kind 0 count 10", "line 2 kind 1 count 7", "line 3 kind 3 count 3", "line 20 kind 0 count 7"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if place := shape.PlaceOf(&shape.In(1)[0]); !place.InMacro || place.Start != cover.At(2, 3) {
		t.Errorf("the macro's region is shown at %+v", place)
	}
}

// andDecision is a function with a && b. The second condition has the given stored ID.
func andDecision(bitmapIndex, secondID uint64) []byte {
	return slices.Concat(
		leb(0, 4), body,
		leb(kindHeader(cover.MCDCDecision), bitmapIndex, 2, 1, 1, 0, 7),
		leb(kindHeader(cover.MCDCCondition), counter(1), counter(2), 1, 2, 0, 0, 1, 0, 2),
		leb(kindHeader(cover.MCDCCondition), counter(3), counter(4), secondID, 0, 0, 0, 6, 0, 7),
	)
}

func TestTheBitmapIndexTellsTheNumbering(t *testing.T) {
	for bitmapIndex, want := range map[uint64]profile.Numbering{3: profile.ByPath, 0: profile.ByConditionMask} {
		shape, err := new(decoder).decode(andDecision(bitmapIndex, 2), 1)
		if err != nil {
			t.Fatal(err)
		}
		if shape.Numbering() != want || shape.Decisions[0].Paths != 3 {
			t.Errorf("index %d: got %+v", bitmapIndex, shape.Decisions)
		}
	}
}

func TestMalformedMappings(t *testing.T) {
	for want, data := range map[string][]byte{
		"regions cannot fit":                     leb(0, 9),
		"it has no region of its own":            leb(0, 0),
		"counter or expression 0 does not exist": leb(0, 1, tagAdd, 1, 1, 0, 2),
		"expression 0 depends on itself":         leb(1, tagAdd, counter(0), 1, tagAdd, 1, 1, 0, 2),
		"a region runs backwards":                leb(0, 1, counter(0), 1, 5, 0, 2),
		"past the limit":                         leb(0, 1, counter(0), cover.MaxLine, 1, 1, 2),
		"region kind 9 is unknown":               leb(0, 1, kindHeader(9), 1, 1, 0, 2),
		"a macro expands to file 1 of 1":         leb(0, 1, expansionTo(1), 1, 1, 0, 2),
		"a macro expands to itself":              leb(0, 1, expansionTo(0), 1, 1, 0, 2),
	} {
		if _, err := new(decoder).decode(data, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

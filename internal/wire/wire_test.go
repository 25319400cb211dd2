package wire

import (
	"bytes"
	"compress/zlib"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func cursorOver(data ...byte) *Cursor { return New(data, Little, diag.MappingMalformed) }

func TestNumbersInBothOrders(t *testing.T) {
	for _, order := range []Order{Little, Big} {
		data := order.Appender().AppendUint16(nil, 0x0102)
		data = order.Appender().AppendUint32(data, 0x03040506)
		data = order.Appender().AppendUint64(data, 0x0708090a0b0c0d0e)
		c := New(data, order, diag.MappingMalformed)
		got := []uint64{uint64(c.U16()), c.Word(4), c.Word(8)}
		if !slices.Equal(got, []uint64{0x0102, 0x03040506, 0x0708090a0b0c0d0e}) || c.Err() != nil {
			t.Errorf("%v: got %x, %v", order, got, c.Err())
		}
	}
}

func TestVariableLengthNumbers(t *testing.T) {
	c := cursorOver(0xac, 0x02, 0x7f, 0x80, 0x7f, 0x3f)
	got := []int64{int64(c.ULEB()), c.SLEB(), c.SLEB(), c.SLEB()}
	if !slices.Equal(got, []int64{300, -1, -128, 63}) || !c.OK() {
		t.Errorf("got %d, %v", got, c.Err())
	}
}

func TestACursorKeepsItsFirstError(t *testing.T) {
	for want, read := range map[string]func(*Cursor){
		"expected 4 bytes of a header, but only 3 remain": func(c *Cursor) { c.Bytes("a header", 4) },
		"a table should be at offset 9":                   func(c *Cursor) { c.Seek("a table", 9) },
		"2 rows cannot fit in the 3 bytes":                func(c *Cursor) { c.Fit("rows", 2, 2) },
		"9223372036854775808 rows cannot fit":             func(c *Cursor) { c.Fit("rows", 1<<63, 2) },
		"cut short":                                       func(c *Cursor) { c.ULEB() },
	} {
		c := cursorOver(0x81, 0x81, 0x81)
		read(c)
		if b := c.U8(); b != 0 {
			t.Errorf("%s: read %d after the error", want, b)
		}
		if c.OK() || !strings.Contains(c.Err().Error(), want) {
			t.Errorf("got %v, want %q", c.Err(), want)
		}
	}
}

func TestAnErrorInASubCursorHasItsOffsetInTheFile(t *testing.T) {
	c := cursorOver(1, 2, 3, 4, 5, 6)
	c.Base = 100
	c.U8()
	sub := c.Sub("a record", 3)
	sub.U16()
	sub.U16()
	if !c.OK() {
		t.Fatal("the error arrived before Adopt")
	}
	c.Adopt(sub)
	if c.OK() || diag.From(c.Err(), diag.MappingMalformed).Offset != 103 {
		t.Errorf("got %#v", c.Err())
	}
}

func TestReadingByOffset(t *testing.T) {
	data := []byte("ab\x00cd")
	if got, fits := Slice(data, 3, 2); !fits || string(got) != "cd" {
		t.Errorf("Slice = %q, %v", got, fits)
	}
	if _, fits := Slice(data, 2, math.MaxUint64); fits {
		t.Error("a size that wraps around fits")
	}
	for offset, want := range map[uint64]string{0: "ab", 3: "cd", 9: ""} {
		if got := CString(data, offset); string(got) != want {
			t.Errorf("CString at %d = %q", offset, got)
		}
	}
}

func TestInflateWantsTheExactSizeAndASoundStream(t *testing.T) {
	var stream bytes.Buffer
	writer := zlib.NewWriter(&stream)
	writer.Write([]byte("hello"))
	writer.Close()
	packed := stream.Bytes()

	for _, size := range []uint64{4, 6, 1 << 20} {
		if _, err := Inflate(packed, size); err == nil {
			t.Errorf("5 bytes passed for %d", size)
		}
	}
	if plain, err := Inflate(packed, 5); string(plain) != "hello" || err != nil {
		t.Errorf("got %q, %v", plain, err)
	}
	packed[len(packed)-1]++
	if _, err := Inflate(packed, 5); err == nil {
		t.Error("a wrong checksum passed")
	}
}

func TestFourSmallReadsAllOrNothing(t *testing.T) {
	c := cursorOver(1, 2, 3, 127, 5, 6, 7, 0x80, 1)
	if got := c.FourSmall(); !bytes.Equal(got, []byte{1, 2, 3, 127}) {
		t.Errorf("got %v", got)
	}
	if got := c.FourSmall(); got != nil || c.ULEB() != 5 {
		t.Errorf("before a long number: got %v, and the offset %d", got, c.Offset())
	}
	if got := cursorOver(1, 2, 3).FourSmall(); got != nil {
		t.Errorf("at the end: got %v", got)
	}
}

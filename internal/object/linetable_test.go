package object

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

func TestALineTableMustHaveWhatItClaims(t *testing.T) {
	// These end with the number of opcodes.
	version5 := []byte{0, 0, 0, 0, 5, 0, 8, 0, 0, 0, 0, 0, 1, 1, 1, 0xfb, 14, 1}
	version4 := []byte{0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 1, 1, 1, 0xfb, 14, 1}
	// One field, which is a path in the table itself.
	paths := []byte{1, 1, 8}
	huge := []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1}
	for name, test := range map[string]struct {
		header  []byte
		isSound bool
	}{
		"version 5":            {slices.Concat(version5, paths, []byte("\x01/\x00"), paths, []byte("\x01a.c\x00")), true},
		"too many directories": {slices.Concat(version5, paths, huge), false},
		"too many files":       {slices.Concat(version5, paths, []byte("\x01/\x00"), paths, huge), false},
		"files of no fields":   {slices.Concat(version5, paths, []byte("\x01/\x00\x00"), huge), false},
		"version 4":            {slices.Concat(version4, []byte("/\x00\x00a.c\x00\x01\x00\x00\x00")), true},
		"negative directory":   {slices.Concat(version4, []byte("/\x00\x00a.c\x00"), huge, []byte{0, 0, 0}), false},
	} {
		c := wire.New(test.header, wire.Little, diag.ObjectMalformed)
		if checkLineHeader(c); c.OK() != test.isSound {
			t.Errorf("%s: got the error %v", name, c.Err())
		}
	}
}

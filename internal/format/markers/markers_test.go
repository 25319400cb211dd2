package markers

import (
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	for _, c := range []struct {
		text            string
		lines, branches []uint32
		unpaired        int
	}{
		{text: "a\r\nb // LCOV_EXCL_LINE\r\nc", lines: []uint32{2}},
		{text: "GCOVR_EXCL_START\n\nLCOV_EXCL_STOP\n", lines: []uint32{1, 2}},
		{text: "LCOV_EXCL_START x LCOV_EXCL_STOP\ny", lines: []uint32{1}},
		{text: "GRCOV_EXCL_BR_START\nLCOV_EXCL_LINE\nGRCOV_EXCL_BR_STOP", lines: []uint32{2}, branches: []uint32{1, 2}},
		{text: "LCOV_EXCL_BR_STOP\nLCOV_EXCL_START\nx", unpaired: 2},
		{text: "O_EXCL_LINE LCOV_EXCL_ XCL_"},
	} {
		set := Find([]byte(c.text))
		for line := uint32(1); line < 5; line++ {
			if set.Lines.Has(line) != slices.Contains(c.lines, line) {
				t.Errorf("%q: Lines is wrong at line %d", c.text, line)
			}
			if set.Branches.Has(line) != slices.Contains(c.branches, line) {
				t.Errorf("%q: Branches is wrong at line %d", c.text, line)
			}
		}
		if len(set.Unpaired) != c.unpaired {
			t.Errorf("%q: unpaired are %q", c.text, set.Unpaired)
		}
	}
}

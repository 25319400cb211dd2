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
		{"a\r\nb // LCOV_EXCL_LINE\r\nc", []uint32{2}, nil, 0},
		{"GCOVR_EXCL_START\n\nLCOV_EXCL_STOP\n", []uint32{1, 2}, nil, 0},
		{"LCOV_EXCL_START x LCOV_EXCL_STOP\ny", []uint32{1}, nil, 0},
		{"GRCOV_EXCL_BR_START\nLCOV_EXCL_LINE\nGRCOV_EXCL_BR_STOP", []uint32{2}, []uint32{1, 2}, 0},
		{"LCOV_EXCL_BR_STOP\nLCOV_EXCL_START\nx", nil, nil, 2},
		{"O_EXCL_LINE LCOV_EXCL_ XCL_", nil, nil, 0},
	} {
		set := Find([]byte(c.text))
		for line := uint32(1); line < 5; line++ {
			if set.Lines.Has(line) != slices.Contains(c.lines, line) || set.Branches.Has(line) != slices.Contains(c.branches, line) {
				t.Errorf("%q: wrong at line %d", c.text, line)
			}
		}
		if len(set.Unpaired) != c.unpaired {
			t.Errorf("%q: unpaired are %q", c.text, set.Unpaired)
		}
	}
}

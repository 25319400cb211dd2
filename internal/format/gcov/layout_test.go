package gcov

import "testing"

func TestVersion12HasThreeLayouts(t *testing.T) {
	tests := []struct {
		name, head  string
		headerSize  int
		countsBytes bool
	}{
		{"GCC's notes", "oncg*22Bstmp\x00\x00\x00\x00", 16, true},
		{"GCC's data", "adcg*22Bstmpchck", 16, true},
		{"notes without a checksum", "oncg*02Bstmp\x05\x00\x00\x00", 12, true},
		{"data without a checksum", "adcg*02Bstmp\x00\x00\x00\xa1", 12, true},
		{"clang's notes", "oncg*02Bstmp\x01\x00\x00\x00", 12, false},
		{"clang's data", "adcg*02Bstmp\x00\x00\x00\x01", 12, false},
	}
	for _, test := range tests {
		r := newReader([]byte(test.head))
		if size := len(test.head) - r.Remaining(); size != test.headerSize || r.countsBytes != test.countsBytes {
			t.Errorf("%s: a header of %d bytes; lengths in bytes: %t", test.name, size, r.countsBytes)
		}
	}
}

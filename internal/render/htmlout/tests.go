package htmlout

import (
	"encoding/json"
	"math/bits"
	"slices"

	"github.com/profcov/profcov/internal/render"
)

const (
	testsScript = "profcov-tests.js"
	testsStyle  = "profcov-tests.css"
	// testNamesScript is data. It is a script, since a page that is opened as a file can fetch nothing else.
	testNamesScript = "profcov-test-names.js"
)

// lineTests says which tests ran the lines of a page. Most lines have the tests of their neighbours.
type lineTests struct {
	// Lines has pairs: the number of a line, and an index into Sets.
	Lines []int `json:"lines"`
	// Sets has a list of indexes into the names or, where that is longer, a bitmap in base64.
	Sets []any `json:"sets"`
}

// addTestFiles adds what all pages share.
func (s *Site) addTestFiles() {
	if len(s.Tests) == 0 {
		return
	}
	// Strings and numbers always encode.
	names, _ := json.Marshal(s.Tests)
	s.add(testNamesScript, slices.Concat([]byte("window.profcovTestNames = "), names, []byte(";\n")))
	s.add(testsScript, asset(testsScript))
	s.add(testsStyle, asset(testsStyle))
}

// tests adds those of a file's lines, and what shows them. Root is the way to the site's folder.
func (p *page) tests(f *render.File, root string) {
	if len(p.Tests) == 0 || f.Source == nil {
		return
	}
	data, _ := json.Marshal(testsOfLines(f, len(p.Tests)))
	p.raw("<script id=line-tests type=application/json>" + string(data) + "</script>\n")
	p.printf(`<link rel=stylesheet href="%s">`, root+testsStyle)
	p.printf(`<script src="%s"></script><script src="%s"></script>`+"\n", root+testNamesScript, root+testsScript)
}

func testsOfLines(f *render.File, tests int) lineTests {
	sharesOf := make([][]int32, len(f.Lines))
	for i, share := range f.Shares {
		for _, hit := range share.Lines {
			sharesOf[hit.Index] = append(sharesOf[hit.Index], int32(i))
		}
	}
	data := lineTests{Lines: []int{}, Sets: []any{}}
	known := map[string]int{}
	bitmap := make([]byte, (tests+7)/8)
	var set int
	for i, shares := range sharesOf {
		if len(shares) == 0 {
			continue
		}
		if i == 0 || !slices.Equal(shares, sharesOf[i-1]) {
			clear(bitmap)
			for _, share := range shares {
				for _, test := range f.Shares[share].Tests {
					bitmap[test/8] |= 1 << (test % 8)
				}
			}
			var isKnown bool
			set, isKnown = known[string(bitmap)]
			if !isKnown {
				set = len(data.Sets)
				known[string(bitmap)] = set
				data.Sets = append(data.Sets, shorterForm(bitmap))
			}
		}
		data.Lines = append(data.Lines, int(f.Lines[i].Number), set)
	}
	return data
}

// shorterForm returns the indexes of the bits that are set, or a copy of the bitmap.
func shorterForm(bitmap []byte) any {
	const bytesPerIndex = 4
	var indexes []int
	for i, b := range bitmap {
		for ; b != 0; b &= b - 1 {
			indexes = append(indexes, 8*i+bits.TrailingZeros8(b))
		}
		if len(indexes)*bytesPerIndex > len(bitmap) {
			return slices.Clone(bitmap)
		}
	}
	return indexes
}

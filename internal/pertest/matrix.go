package pertest

import (
	"iter"

	"github.com/profcov/profcov/internal/render"
)

// Amount counts lines and sides of branches.
type Amount struct {
	Lines int `json:"lines"`
	Sides int `json:"branchSides"`
}

func (a *Amount) add(other Amount) {
	a.Lines += other.Lines
	a.Sides += other.Sides
}

// Matrix says which tests cover which points, where a point is a line or a side of a branch.
type Matrix struct {
	suite  *Suite
	points []point
	groups []group
	// groupsOf is indexed by test. The groups of one test have no point in common.
	groupsOf [][]int32
	// Total is all that could be covered, and Unowned is what the sum covers though no test does.
	Total, Unowned Amount
}

// point has the number of tests that cover it.
type point struct {
	tests  int32
	isSide bool
}

// group is the indexes of points that some tests all cover.
type group []int32

// Matrix takes the files of the suite's program, without what is excluded from them.
func (s *Suite) Matrix(index *Index, files iter.Seq[*render.File]) *Matrix {
	m := &Matrix{suite: s, groupsOf: make([][]int32, len(s.Tests))}
	for file := range files {
		firstLine := len(m.points)
		firstSide := firstLine + len(file.Lines)
		m.points = append(m.points, make([]point, len(file.Lines))...)
		for range file.Outcomes {
			m.points = append(m.points, point{isSide: true})
		}
		for _, share := range index.Shares(file.File) {
			m.addGroup(appendPoints(appendPoints(nil, firstLine, share.Lines), firstSide, share.Sides), share.Tests)
		}

		m.Total.add(Amount{Lines: len(file.Lines), Sides: len(file.Outcomes)})
		for i, line := range file.Lines {
			if line.Count > 0 && m.points[firstLine+i].tests == 0 {
				m.Unowned.Lines++
			}
		}
		for i, outcome := range file.Outcomes {
			if outcome.Count > 0 && m.points[firstSide+i].tests == 0 {
				m.Unowned.Sides++
			}
		}
	}
	return m
}

func appendPoints(g group, first int, hits []render.Hit) group {
	for _, hit := range hits {
		g = append(g, int32(first+hit.Index))
	}
	return g
}

func (m *Matrix) addGroup(g group, tests []int32) {
	for _, test := range tests {
		m.groupsOf[test] = append(m.groupsOf[test], int32(len(m.groups)))
	}
	for _, at := range g {
		m.points[at].tests += int32(len(tests))
	}
	m.groups = append(m.groups, g)
}

// Row is a test with what it covers.
type Row struct {
	Name         string `json:"name"`
	Result       string `json:"result"`
	Milliseconds int64  `json:"milliseconds"`
	Incomplete   bool   `json:"incomplete"`
	Covers       Amount `json:"covers"`
	// Alone is what no other test covers.
	Alone Amount `json:"alone"`
}

// Rows returns one for each test, in the suite's order.
func (m *Matrix) Rows() []Row {
	covers := make([]Amount, len(m.groups))
	alone := make([]Amount, len(m.groups))
	for i, g := range m.groups {
		for _, at := range g {
			one := Amount{Lines: 1}
			if m.points[at].isSide {
				one = Amount{Sides: 1}
			}
			covers[i].add(one)
			if m.points[at].tests == 1 {
				alone[i].add(one)
			}
		}
	}
	rows := make([]Row, len(m.suite.Tests))
	for i, test := range m.suite.Tests {
		rows[i] = Row{
			Name:         test.Name,
			Result:       test.Result.String(),
			Milliseconds: test.Duration.Milliseconds(),
			Incomplete:   test.Incomplete,
		}
		for _, g := range m.groupsOf[i] {
			rows[i].Covers.add(covers[g])
			rows[i].Alone.add(alone[g])
		}
	}
	return rows
}

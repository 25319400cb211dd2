package jsonout

import (
	"encoding/json"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

type baseline struct {
	Path    string             `json:"path"`
	Commit  string             `json:"commit,omitempty"`
	Totals  map[string]tally   `json:"totals"`
	Change  map[string]float64 `json:"change"`
	Lines   render.LineChanges `json:"lines"`
	Deleted []deletedFile      `json:"deletedFiles"`
	Limits  []limit            `json:"limits"`
}

type deletedFile struct {
	Path    string           `json:"path"`
	Totals  map[string]tally `json:"totals"`
	Deleted lines            `json:"deletedCovered"`
	Lost    lines            `json:"lost"`
}

type limit struct {
	Metric string      `json:"metric"`
	Most   json.Number `json:"most"`
	Passed bool        `json:"passed"`
}

type fileChange struct {
	Totals       map[string]tally `json:"totals"`
	IsNew        bool             `json:"new,omitempty"`
	RenamedFrom  string           `json:"renamedFrom,omitempty"`
	Unmatched    bool             `json:"unmatched,omitempty"`
	Lost         lines            `json:"lost"`
	Gained       lines            `json:"gained"`
	UncoveredNew lines            `json:"uncoveredNew"`
	Deleted      lines            `json:"deletedCovered"`
}

type lines struct {
	Count  int         `json:"count"`
	Ranges [][2]uint32 `json:"ranges"`
}

func linesOf(l render.Lines) lines {
	pairOf := func(r render.LineRange) [2]uint32 { return [2]uint32{r.First, r.Last} }
	return lines{Count: l.Count, Ranges: each(l.Ranges, pairOf)}
}

// baselineOf needs a summary that has one.
func baselineOf(s *render.Summary) baseline {
	b := s.Baseline
	change := map[string]float64{}
	for metric := range cover.Metrics {
		if b.Compared[metric] {
			change[metric.String()], _ = render.Points(b.Totals[metric], s.Totals[metric]).Float64()
		}
	}
	return baseline{
		Path:    b.Path,
		Commit:  b.Commit,
		Totals:  totalsOf(&b.Totals, nil),
		Change:  change,
		Lines:   b.Lines,
		Deleted: each(b.Deleted, deletedFileOf),
		Limits:  each(b.Limits, limitOf),
	}
}

func deletedFileOf(f render.DeletedFile) deletedFile {
	return deletedFile{
		Path:    f.Relative,
		Totals:  totalsOf(&f.Before, nil),
		Deleted: linesOf(f.Deleted),
		Lost:    linesOf(f.Lost),
	}
}

func limitOf(l render.Limit) limit {
	return limit{Metric: l.Metric, Most: json.Number(l.Most), Passed: l.Passed}
}

// fileChangeOf returns nil without a baseline.
func fileChangeOf(c *render.FileChange) *fileChange {
	if c == nil {
		return nil
	}
	return &fileChange{
		Totals:       totalsOf(&c.Before, nil),
		IsNew:        c.IsNew,
		RenamedFrom:  c.RenamedFrom,
		Unmatched:    c.Unmatched,
		Lost:         linesOf(c.Lost),
		Gained:       linesOf(c.Gained),
		UncoveredNew: linesOf(c.UncoveredNew),
		Deleted:      linesOf(c.Deleted),
	}
}

package llvmcov

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
)

// The first release whose JSON has each feature.
const (
	sinceGapFlag        = 11
	sinceBranches       = 12
	sinceMCDC           = 18
	sinceDecisionCounts = 21
	sinceTestVectors    = 22
)

func jsonVersion(release int) string {
	switch {
	case release >= sinceTestVectors:
		return "3.1.0"
	case release >= sinceDecisionCounts:
		return "3.0.1"
	case release >= sinceGapFlag:
		return "2.0.1"
	}
	return "2.0.0"
}

// WriteJSON streams the export. Keys are in alphabetical order.
func WriteJSON(ctx context.Context, out io.Writer, s *Selection, e Export) error {
	const functionsPerPiece = 128
	files := slices.SortedFunc(slices.Values(s.Files), func(a, b uint32) int { return strings.Compare(s.Paths[a], s.Paths[b]) })
	summaries, pieces := make([]llvmview.Summary, len(files)), len(files)
	hasFunctions := !e.SummaryOnly && !e.SkipFunctions
	if hasFunctions {
		pieces += len(s.Functions)/functionsPerPiece + 1
	}
	quoted := make([]string, len(s.Paths))
	for i, path := range s.Paths {
		quoted[i] = string(appendQuoted(nil, path))
	}
	if _, err := io.WriteString(out, `{"data":[{"files":[`); err != nil {
		return err
	}
	viewers := s.Viewers(par.Workers(ctx))
	err := par.Stream(ctx, out, pieces, func(worker, i int, piece *par.Piece) {
		j := jsonWriter{Viewer: &viewers[worker], Export: e, quoted: quoted, Piece: piece}
		if i < len(files) {
			summaries[i] = j.OfFile(files[i], nil)
			j.separate(i)
			j.file(files[i], &summaries[i])
			return
		}
		first := (i - len(files)) * functionsPerPiece
		if first == 0 {
			j.text(`],"functions":[`)
		}
		for n := first; n < min(first+functionsPerPiece, len(s.Functions)); n++ {
			j.separate(n)
			j.function(&s.Functions[n])
		}
	})
	if err != nil {
		return err
	}
	var total llvmview.Summary
	for i := range summaries {
		total.Add(&summaries[i])
	}
	j := jsonWriter{Export: e, Piece: new(par.Piece)}
	j.text(`],"totals":`)
	j.summary(&total)
	_, err = fmt.Fprintf(out, `%s}],"type":"llvm.coverage.json.export","version":"%s"}`, j.Data, jsonVersion(e.Release))
	return err
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	if render.PlainPrefix(text, '"', '\\', '"') == len(text) {
		return append(append(dst, text...), '"')
	}
	for _, r := range text {
		switch at := strings.IndexRune("\"\\\t\n\r", r); {
		case at >= 0:
			dst = append(dst, '\\', `"\tnr`[at])
		case r < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = append(dst, string(r)...)
		}
	}
	return append(dst, '"')
}

// jsonWriter ends each item of a list with a comma, and close takes the last one back.
type jsonWriter struct {
	*llvmview.Viewer
	Export
	quoted []string
	*par.Piece
}

func (j *jsonWriter) text(text string) { j.Data = append(j.Data, text...) }

func (j *jsonWriter) separate(index int) {
	if index > 0 {
		j.text(",")
	}
}

func (j *jsonWriter) close(text string) {
	if last := len(j.Data) - 1; j.Data[last] == ',' {
		j.Data = j.Data[:last]
	}
	j.text(text)
}

func (j *jsonWriter) numbers(numbers ...uint64) {
	dst := j.Data
	for _, n := range numbers {
		if n < 10 {
			dst = append(dst, '0'+byte(n), ',')
		} else {
			dst = append(render.AppendNumber(dst, min(n, math.MaxInt64)), ',')
		}
	}
	j.Data = dst
}

func (j *jsonWriter) flag(value bool) { j.Data = append(strconv.AppendBool(j.Data, value), ',') }

// span opens the list that describes a region.
func (j *jsonWriter) span(s cover.Span) {
	j.text("[")
	j.numbers(uint64(s.Start.Line()), uint64(s.Start.Column()), uint64(s.End.Line()), uint64(s.End.Column()))
}

func (j *jsonWriter) region(r llvmview.Region) {
	var target uint64
	if r.Kind == cover.Expansion {
		target = uint64(r.Target)
	}
	j.span(r.Span)
	if j.numbers(r.Function.Value(r.Count)); r.Kind.IsBranch() {
		j.numbers(r.Function.Value(r.False))
	}
	j.numbers(uint64(r.Part), target, uint64(r.Kind))
	j.close("],")
}

func (j *jsonWriter) regionsOf(f *llvmview.Function, branches bool) {
	j.text("[")
	for i := range f.Shape.Regions {
		if r := (llvmview.Region{Region: &f.Shape.Regions[i], Function: f}); branches && r.Kind.IsBranch() && r.IsLive() || !branches && r.Kind.HasLines() {
			j.region(r)
		}
	}
	j.close("],")
}

func (j *jsonWriter) filenames(f *llvmview.Function) {
	j.text(`"filenames":[`)
	for _, file := range f.Files {
		j.Data = append(append(j.Data, j.quoted[file]...), ',')
	}
	j.close("],")
}

func (j *jsonWriter) function(f *llvmview.Function) {
	if j.text("{"); j.Release >= sinceBranches {
		j.text(`"branches":`)
		j.regionsOf(f, true)
	}
	j.text(`"count":`)
	j.numbers(f.Count())
	j.filenames(f)
	j.decisions(j.Decisions(f))
	j.Data = appendQuoted(append(j.Data, `"name":`...), j.Name(f))
	j.text(`,"regions":`)
	j.regionsOf(f, false)
	j.close("}")
}

func (j *jsonWriter) file(file uint32, summary *llvmview.Summary) {
	var text *llvmview.Text
	if j.text("{"); !j.SummaryOnly {
		if text = j.File(file); j.Release >= sinceBranches {
			j.text(`"branches":[`)
			for _, branch := range text.Branches {
				j.Spill()
				j.region(branch)
			}
			j.close("],")
		}
		if !j.SkipExpansions {
			j.expansions(text.Expansions)
		}
	}
	if j.text(`"filename":` + j.quoted[file] + ","); text != nil {
		j.decisions(text.Decisions)
		j.segments(text.Segments)
	}
	j.text(`"summary":`)
	j.summary(summary)
	j.text("}")
}

func (j *jsonWriter) segments(segments []cover.Segment) {
	j.text(`"segments":[`)
	for _, s := range segments {
		j.Spill()
		j.text("[")
		j.numbers(uint64(s.At.Line()), uint64(s.At.Column()), s.Count)
		j.flag(s.HasCount)
		if j.flag(s.IsEntry); j.Release >= sinceGapFlag {
			j.flag(s.IsGap)
		}
		j.close("],")
	}
	j.close("],")
}

// expansions repeats all files and regions of a function for each macro in it, so those are rendered once and then copied.
func (j *jsonWriter) expansions(expansions []llvmview.Region) {
	var filenames, regions []byte
	again := func(rendered *[]byte, isRepeat bool, write func()) {
		if start := len(j.Data); isRepeat {
			j.Data = append(j.Data, *rendered...)
		} else {
			write()
			*rendered = append((*rendered)[:0], j.Data[start:]...)
		}
	}
	j.text(`"expansions":[`)
	for i, expansion := range expansions {
		j.Spill()
		if j.text("{"); j.Release >= sinceBranches {
			j.text(`"branches":[`)
			llvmview.EachNestedBranch(expansion, nil, func(branch llvmview.Region, _ []cover.Position) { j.region(branch) })
			j.close("],")
		}
		isRepeat := i > 0 && expansions[i-1].Function == expansion.Function
		again(&filenames, isRepeat, func() { j.filenames(expansion.Function) })
		j.text(`"source_region":`)
		j.region(expansion)
		j.text(`"target_regions":`)
		again(&regions, isRepeat, func() { j.regionsOf(expansion.Function, false) })
		j.close("},")
	}
	j.close("],")
}

func (j *jsonWriter) decisions(decisions []llvmview.Decision) {
	if j.Release < sinceMCDC {
		return
	}
	j.text(`"mcdc_records":[`)
	for _, d := range decisions {
		if j.span(d.Span); j.Release >= sinceDecisionCounts {
			var results cover.Tally
			for _, vector := range d.Vectors {
				results.Count(vector.Result)
			}
			j.numbers(uint64(results.Covered), uint64(results.Total-results.Covered), uint64(d.Part))
		}
		j.numbers(0, uint64(d.Kind))
		j.text("[")
		for _, c := range d.Conditions {
			j.flag(c.Pair.Found())
		}
		if j.close("],"); j.Release >= sinceTestVectors {
			j.vectors(d.Vectors)
		}
		j.close("],")
	}
	j.close("],")
}

func (j *jsonWriter) vectors(vectors []cover.Vector) {
	j.text("[")
	for _, vector := range vectors {
		j.text(`{"conditions":[`)
		for _, value := range vector.Values {
			j.text([...]string{cover.False: "false,", cover.True: "true,", cover.Unevaluated: "null,"}[value])
		}
		j.close(`],"executed":true,"result":`)
		j.flag(vector.Result)
		j.close("},")
	}
	j.close("],")
}

func (j *jsonWriter) summary(s *llvmview.Summary) {
	j.text("{")
	for _, entry := range []struct {
		key             string
		tally           cover.Tally
		since           int
		countsUncovered bool
	}{
		{"branches", s.Totals[cover.BranchSides], sinceBranches, true}, {"functions", s.Totals[cover.Functions], 0, false},
		{"instantiations", s.Instantiations, 0, false}, {"lines", s.Totals[cover.Lines], 0, false},
		{"mcdc", s.Totals[cover.MCDC], sinceMCDC, true}, {"regions", s.Totals[cover.Regions], 0, true},
	} {
		if j.Release < entry.since {
			continue
		}
		if j.Data = fmt.Appendf(j.Data, `"%s":{"count":%d,"covered":%d,`, entry.key, entry.tally.Total, entry.tally.Covered); entry.countsUncovered {
			j.Data = fmt.Appendf(j.Data, `"notcovered":%d,`, entry.tally.Total-entry.tally.Covered)
		}
		j.Data = fmt.Appendf(j.Data, `"percent":%.17g},`, llvmview.Percent(entry.tally))
	}
	j.close("}")
}

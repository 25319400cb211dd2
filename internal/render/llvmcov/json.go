package llvmcov

import (
	"context"
	"fmt"
	"io"
	"math"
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

// WriteJSON streams the export of the release that e names. Keys are in alphabetical order.
func WriteJSON(ctx context.Context, out io.Writer, s *Selection, e Export) error {
	// The work is cut into pieces: one for each file, and then one for each batch of functions.
	files := s.filesByPath()
	pieces := len(files)
	if !e.SummaryOnly && !e.SkipFunctions {
		pieces += len(s.Functions)/functionsPerPiece + 1
	}
	quotedPaths := make([]string, len(s.Paths))
	for i, path := range s.Paths {
		quotedPaths[i] = string(appendQuoted(nil, path))
	}
	if _, err := io.WriteString(out, `{"data":[{"files":[`); err != nil {
		return err
	}
	viewers := s.Viewers(par.Workers(ctx))
	summaries := make([]llvmview.Summary, len(files))
	err := par.Stream(ctx, out, pieces, func(worker, i int, piece *par.Piece) {
		j := jsonWriter{Viewer: &viewers[worker], Export: e, quotedPaths: quotedPaths, Piece: piece}
		if i >= len(files) {
			j.functionBatch(s.Functions, i-len(files))
			return
		}
		summaries[i] = j.OfFile(files[i], nil)
		j.separate(i)
		j.file(files[i], &summaries[i])
	})
	if err != nil {
		return err
	}
	return writeJSONEnd(out, summaries, e)
}

const functionsPerPiece = 128

func writeJSONEnd(out io.Writer, summaries []llvmview.Summary, e Export) error {
	var total llvmview.Summary
	for i := range summaries {
		total.Add(&summaries[i])
	}
	j := jsonWriter{Export: e, Piece: new(par.Piece)}
	j.text(`],"totals":`)
	j.summary(&total)
	j.text(`}],"type":"llvm.coverage.json.export","version":"` + jsonVersion(e.Release) + `"}`)
	_, err := out.Write(j.Data)
	return err
}

// appendQuoted escapes no more than JSON needs. A byte that is not UTF-8 becomes U+FFFD.
func appendQuoted(dst []byte, text string) []byte {
	const (
		special = "\"\\\t\n\r"
		letters = `"\tnr`
	)
	dst = append(dst, '"')
	if render.PlainPrefix(text, '"', '\\', '"') == len(text) {
		dst = append(dst, text...)
		return append(dst, '"')
	}
	for _, r := range text {
		switch at := strings.IndexRune(special, r); {
		case at >= 0:
			dst = append(dst, '\\', letters[at])
		case r < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = append(dst, string(r)...)
		}
	}
	return append(dst, '"')
}

// jsonWriter renders one piece of the export. It ends each item of a list or an object with
// a comma, and close takes the last one back.
type jsonWriter struct {
	*llvmview.Viewer
	Export
	quotedPaths []string
	*par.Piece
}

func (j *jsonWriter) text(text string) { j.Data = append(j.Data, text...) }

// separate puts a comma before an item whose neighbour may be in another piece, out of close's reach.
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

// numbers writes list items. LLVM's JSON has only signed numbers, so larger ones are capped.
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
	j.numbers(r.Function.Value(r.Count))
	if r.Kind.IsBranch() {
		j.numbers(r.Function.Value(r.False))
	}
	j.numbers(uint64(r.Part), target, uint64(r.Kind))
	j.close("],")
}

// regionsOf lists a function's regions other than its branches and decisions.
func (j *jsonWriter) regionsOf(f *llvmview.Function) {
	j.text("[")
	regions := f.Shape.Regions()
	for i := range regions {
		if r := &regions[i]; r.Kind.HasLines() {
			j.region(llvmview.Region{Region: r, Function: f})
		}
	}
	j.close("],")
}

// branchesOf lists a function's branches, less those that the compiler folded away.
func (j *jsonWriter) branchesOf(f *llvmview.Function) {
	j.text("[")
	regions := f.Shape.Regions()
	for i := range regions {
		r := llvmview.Region{Region: &regions[i], Function: f}
		if r.Kind.IsBranch() && r.IsLive() {
			j.region(r)
		}
	}
	j.close("],")
}

// functionBatch writes one piece of the list of functions. The first also ends the list of files.
func (j *jsonWriter) functionBatch(all []llvmview.Function, batch int) {
	if batch == 0 {
		j.text(`],"functions":[`)
	}
	first := batch * functionsPerPiece
	for i := first; i < min(first+functionsPerPiece, len(all)); i++ {
		j.separate(i)
		j.function(&all[i])
	}
}

func (j *jsonWriter) filenames(f *llvmview.Function) {
	j.text(`"filenames":[`)
	for _, file := range f.Files {
		j.text(j.quotedPaths[file])
		j.text(",")
	}
	j.close("],")
}

func (j *jsonWriter) function(f *llvmview.Function) {
	j.text("{")
	if j.Release >= sinceBranches {
		j.text(`"branches":`)
		j.branchesOf(f)
	}
	j.text(`"count":`)
	j.numbers(f.Count())
	j.filenames(f)
	j.decisions(j.Decisions(f))
	j.text(`"name":`)
	j.Data = appendQuoted(j.Data, j.Name(f))
	j.text(`,"regions":`)
	j.regionsOf(f)
	j.close("}")
}

func (j *jsonWriter) file(file uint32, summary *llvmview.Summary) {
	filename := `"filename":` + j.quotedPaths[file] + ","
	j.text("{")
	if j.SummaryOnly {
		j.text(filename)
	} else {
		text := j.File(file)
		if j.Release >= sinceBranches {
			j.branches(text.Branches)
		}
		if !j.SkipExpansions {
			j.expansions(text.Expansions)
		}
		j.text(filename)
		j.decisions(text.Decisions)
		j.segments(text.Segments)
	}
	j.text(`"summary":`)
	j.summary(summary)
	j.text("}")
}

func (j *jsonWriter) branches(branches []llvmview.Region) {
	j.text(`"branches":[`)
	for _, branch := range branches {
		j.Spill()
		j.region(branch)
	}
	j.close("],")
}

func (j *jsonWriter) segments(segments []cover.Segment) {
	j.text(`"segments":[`)
	for _, s := range segments {
		j.Spill()
		j.text("[")
		j.numbers(uint64(s.At.Line()), uint64(s.At.Column()), s.Count)
		j.flag(s.HasCount)
		j.flag(s.IsEntry)
		if j.Release >= sinceGapFlag {
			j.flag(s.IsGap)
		}
		j.close("],")
	}
	j.close("],")
}

// expansions lists the uses of macros. Each repeats all files and regions of its function,
// so those are rendered for the function's first use and copied for the rest.
func (j *jsonWriter) expansions(expansions []llvmview.Region) {
	var filenames, regions []byte
	writeOrCopy := func(kept *[]byte, isRepeat bool, write func()) {
		if isRepeat {
			j.Data = append(j.Data, *kept...)
			return
		}
		start := len(j.Data)
		write()
		*kept = append((*kept)[:0], j.Data[start:]...)
	}
	j.text(`"expansions":[`)
	for i, expansion := range expansions {
		j.Spill()
		j.text("{")
		if j.Release >= sinceBranches {
			j.text(`"branches":[`)
			llvmview.EachNestedBranch(expansion, nil, func(branch llvmview.Region, _ []cover.Position) {
				j.region(branch)
			})
			j.close("],")
		}
		isRepeat := i > 0 && expansions[i-1].Function == expansion.Function
		writeOrCopy(&filenames, isRepeat, func() { j.filenames(expansion.Function) })
		j.text(`"source_region":`)
		j.region(expansion)
		j.text(`"target_regions":`)
		writeOrCopy(&regions, isRepeat, func() { j.regionsOf(expansion.Function) })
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
		j.span(d.Span)
		if j.Release >= sinceDecisionCounts {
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
		j.close("],")
		if j.Release >= sinceTestVectors {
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
	for _, metric := range []struct {
		key           string
		tally         cover.Tally
		since         int
		hasNotCovered bool
	}{
		{key: "branches", tally: s.Totals[cover.BranchSides], since: sinceBranches, hasNotCovered: true},
		{key: "functions", tally: s.Totals[cover.Functions]},
		{key: "instantiations", tally: s.Instantiations},
		{key: "lines", tally: s.Totals[cover.Lines]},
		{key: "mcdc", tally: s.Totals[cover.MCDC], since: sinceMCDC, hasNotCovered: true},
		{key: "regions", tally: s.Totals[cover.Regions], hasNotCovered: true},
	} {
		if j.Release < metric.since {
			continue
		}
		t := metric.tally
		j.Data = fmt.Appendf(j.Data, `"%s":{"count":%d,"covered":%d,`, metric.key, t.Total, t.Covered)
		if metric.hasNotCovered {
			j.Data = fmt.Appendf(j.Data, `"notcovered":%d,`, t.Total-t.Covered)
		}
		j.Data = fmt.Appendf(j.Data, `"percent":%.17g},`, llvmview.Percent(t))
	}
	j.close("}")
}

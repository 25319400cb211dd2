package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/recording"
)

// LineCounts is the coverage that gcov and LCOV files hold, or held before they went into a snapshot.
// It needs no binary and no matching.
type LineCounts struct {
	// BySource has the coverage of each source file, by resolved path.
	BySource map[string][]cover.Flat
	// Negative has the name hashes of the functions in which a count came out negative, by the same paths.
	Negative map[string][]uint64
	// Gcov and Tracefiles are the files that were used.
	Gcov       []*GcovUnit
	Tracefiles []*input.File

	// ownDigest is of the counts that came from no snapshot. See CountDigests.
	ownDigest uint64
	// recorded has the .gcda files that stand for those of a recording.
	recorded map[*input.File]*recording.GcovData
}

// lineReader gathers what several workers read.
type lineReader struct {
	in            *Inputs
	resolveSource func(directory, name string) string

	mu       sync.Mutex
	counts   LineCounts
	sum      lineSum
	problems diag.List
}

// ReadLineCounts reads the gcov and LCOV files of in.Set, except those that the
// other inputs show to be left from an earlier build or report. See Options for resolveSource.
func ReadLineCounts(
	ctx context.Context, in *Inputs, resolveSource func(directory, name string) string,
) (*LineCounts, diag.List) {
	r := lineReader{in: in, resolveSource: resolveSource}
	r.counts.recorded = recordedGcov(in.Recording)
	r.readGcov(ctx)
	saved := &in.Builds.Saved
	r.explainPassedOver(saved.passedOver, "snapshot", namesOtherSources)
	r.readTracefiles(ctx)
	r.counts.ownDigest = r.sum.digest()
	for path, source := range saved.lines {
		r.sum.add(path, source.negative, source.Flats...)
	}

	r.counts.BySource = map[string][]cover.Flat{}
	r.counts.Negative = map[string][]uint64{}
	for path, source := range r.sum {
		r.counts.BySource[path] = source.Flats
		r.counts.Negative[path] = source.negative
	}
	return &r.counts, r.problems
}

func (r *lineReader) report(problems ...*diag.Diagnostic) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.problems = append(r.problems, problems...)
}

func (r *lineReader) add(recorded string, flat cover.Flat, negative []uint64) {
	path := r.resolveSource("", recorded)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sum.add(path, negative, flat)
}

// lineSum adds up flats by resolved path. The zero value is empty.
type lineSum map[string]*sourceSum

// sourceSum is what LineCounts has for one path.
type sourceSum struct {
	cover.FlatSum
	negative []uint64
}

func (s *lineSum) add(path string, negative []uint64, flats ...cover.Flat) {
	if *s == nil {
		*s = lineSum{}
	}
	source := (*s)[path]
	if source == nil {
		source = new(sourceSum)
		(*s)[path] = source
	}
	source.negative = append(source.negative, negative...)
	for _, flat := range flats {
		source.Add(flat)
	}
}

// HasGcovData reports whether any notes have counts.
func (c *LineCounts) HasGcovData() bool {
	return slices.ContainsFunc(c.Gcov, func(unit *GcovUnit) bool { return len(unit.Data) > 0 })
}

// RefuseLineCounts has an error for each named snapshot, gcov or LCOV file, for operations on LLVM's profiles alone.
func RefuseLineCounts(set *input.Set) diag.List {
	var problems diag.List
	for _, file := range set.OfKind(input.LineCounts) {
		switch {
		case !file.Named:
		case file.Kind == input.Tracefile:
			problems = append(problems, diag.Errorf(diag.Unsupported,
				"an LCOV file has the counts of lines, which cannot go into an LLVM profile").
				In(file.Path).WithFix("profcov report combines LCOV files"))
		case file.Kind == input.Snapshot:
			problems = append(problems, diag.Errorf(diag.Unsupported, "a snapshot cannot go into an LLVM profile").
				In(file.Path).WithFix("profcov report --save adds up snapshots"))
		case file.Kind == input.GcovData && explainForeignData(file) != nil:
			problems = append(problems, explainForeignData(file).In(file.Path))
		case file.Kind.Is(input.GcovNotes | input.GcovData | input.GcovStream):
			problems = append(problems, diag.Errorf(diag.Unsupported,
				"gcov's counts belong to its flow graphs, and cannot go into an LLVM profile").
				In(file.Path).WithFix("profcov report takes both kinds together"))
		}
	}
	return problems
}

package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
)

// LineCounts is the coverage that gcov and LCOV files hold. It needs no binary and no matching.
type LineCounts struct {
	// BySource has the coverage of each source file, by resolved path.
	BySource map[string][]cover.Flat
	// Negative has the name hashes of the functions in which a count came out negative, by the same paths.
	Negative map[string][]uint64
	// Gcov and Tracefiles are the files that were used.
	Gcov       []*GcovUnit
	Tracefiles []*input.File
}

// lineReader gathers what several workers read.
type lineReader struct {
	in            *Inputs
	resolveSource func(directory, name string) string

	mu       sync.Mutex
	counts   LineCounts
	problems diag.List
}

// ReadLineCounts reads the gcov and LCOV files of in.Set, except those that the
// other inputs show to be left from an earlier build or report. See Options for resolveSource.
func ReadLineCounts(
	ctx context.Context, in *Inputs, resolveSource func(directory, name string) string,
) (*LineCounts, diag.List) {
	r := lineReader{in: in, resolveSource: resolveSource}
	r.counts.BySource = map[string][]cover.Flat{}
	r.counts.Negative = map[string][]uint64{}
	r.readGcov(ctx)
	r.readTracefiles(ctx)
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
	r.counts.BySource[path] = append(r.counts.BySource[path], flat)
	r.counts.Negative[path] = append(r.counts.Negative[path], negative...)
}

// HasGcovData reports whether any notes have counts.
func (c *LineCounts) HasGcovData() bool {
	return slices.ContainsFunc(c.Gcov, func(unit *GcovUnit) bool { return len(unit.Data) > 0 })
}

// RefuseLineCounts has an error for each named gcov or LCOV file, for operations on LLVM's profiles alone.
func RefuseLineCounts(set *input.Set) diag.List {
	var problems diag.List
	for _, file := range set.OfKind(input.LineCounts) {
		switch {
		case !file.Named:
		case file.Kind == input.Tracefile:
			problems = append(problems, diag.Errorf(diag.Unsupported,
				"an LCOV file has the counts of lines, which cannot go into an LLVM profile").
				In(file.Path).WithFix("profcov report combines LCOV files"))
		case file.Kind.Is(input.GcovNotes | input.GcovData | input.GcovStream):
			problems = append(problems, diag.Errorf(diag.Unsupported,
				"gcov's counts belong to its flow graphs, and cannot go into an LLVM profile").
				In(file.Path).WithFix("profcov report takes both kinds together"))
		}
	}
	return problems
}

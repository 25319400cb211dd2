package llvmcompat

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/pgo"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// ReadHeap returns the heap records of one profile. A raw one needs its binary; otherwise that may be "".
func ReadHeap(ctx context.Context, path, binary string, stdin io.Reader) (*pgo.Heap, diag.List) {
	entries := []input.Entry{profileEntry(path, 1)}
	if binary != "" {
		entries = append(entries, binaryEntries(binary)...)
	}
	set, unlisted := input.List(ctx, entries, stdin)
	in, unread := load.Read(ctx, set, load.Options{Literal: true})
	problems := slices.Concat(unlisted, unread, in.ExplainUninstrumented(), in.Names.Resolve(ctx))
	sum := pgo.MergeHeaps(in.Runs.All)
	if sum == nil && !problems.Failed() {
		problems = append(problems, diag.Errorf(diag.NoProfile, "the profile has no heap records").In(path))
	}
	problems = conclude(ctx, in, problems)
	if problems.Failed() {
		return nil, problems
	}
	return &pgo.Heap{Profile: sum, Names: in.Names}, problems
}

// ReadAsStored returns the parts of one profile, with every record in its place.
// Any loss is an error, but the parts that could be read are returned all the same.
func ReadAsStored(ctx context.Context, path string, stdin io.Reader) ([]*profile.Profile, *symtab.Table, diag.List) {
	set, unlisted := input.List(ctx, []input.Entry{profileEntry(path, 1)}, stdin)
	in, unread := load.Read(ctx, set, load.Options{Literal: true, Separate: true})
	problems := explainAsText(slices.Concat(unlisted, unread, in.Names.Resolve(ctx)))
	for i, problem := range problems {
		problems[i] = problem.WithSeverity(severityForShow(problem))
	}
	return load.ProfilesOf(runsInOrder(in)), in.Names, conclude(ctx, in, problems)
}

// severityForShow makes errors of the problems that llvm-profdata show fails on, and of no others.
func severityForShow(d *diag.Diagnostic) diag.Severity {
	switch {
	case d.Code == diag.ProfileNoRecords:
		return diag.Warning
	case d.Code == diag.ProfileEmpty, d.Lossy && d.Code != diag.CounterGarbage:
		return diag.Error
	}
	return d.Severity
}

// ReadProbes lists the functions that the debug information of a binary describes.
func ReadProbes(path string) ([]probes.Probe, error) {
	var all []probes.Probe
	var malformed error
	unread := load.VisitObjects(path, func(file *object.File) { all, malformed = probes.Read(file) })
	if err := cmp.Or(unread, malformed); err != nil {
		return nil, diag.From(err, diag.ProfileNoRecords).In(path)
	}
	if len(all) == 0 {
		return nil, diag.Errorf(diag.ProfileNoRecords, "its debug information describes no counters").In(path).
			WithFix("build with -g -mllvm -profile-correlate=debug-info")
	}
	return all, nil
}

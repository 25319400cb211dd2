package engine

import (
	"cmp"
	"context"
	"io"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// ReadHeap returns the heap records of one profile, which needs its binary if it is raw.
func ReadHeap(ctx context.Context, path, binary string, stdin io.Reader) (*Heap, diag.List) {
	l := newListedLoader(ctx, stdin)
	if l.list(path, 1, profilesOnly); binary != "" {
		l.list(binary, 1, binariesOnly)
	}
	l.readListed(ctx)
	l.resolveNames(ctx)
	result := &Heap{l.mergeHeaps(), l.names}
	if result.Profile == nil && l.problems.Worst() != diag.Error {
		l.report(diag.Errorf(diag.NoProfile, "the profile has no heap records").In(path))
	}
	return unlessFailed(result, l.conclude(ctx, ctx.Err()))
}

// ReadAsStored returns the parts of one profile with every record in its place. Any loss is an error.
func ReadAsStored(ctx context.Context, path string, stdin io.Reader) ([]*profile.Profile, *symtab.Table, diag.List) {
	l := newListedLoader(ctx, stdin)
	l.raw.Separate = true
	l.list(path, 1, profilesOnly)
	l.readListed(ctx)
	l.resolveNames(ctx)
	for _, problem := range l.problems {
		if problem.Code == diag.ProfileNoRecords {
			problem.Severity = diag.Warning
		} else if problem.Lossy && problem.Code != diag.CounterGarbage || problem.Code == diag.ProfileEmpty {
			problem.Severity = diag.Error
		}
	}
	return l.profiles, l.names, l.conclude(ctx, ctx.Err())
}

// ReadProbes lists the functions that the debug information of a binary describes.
func ReadProbes(path string) (all []probes.Probe, err error) {
	var unread error
	err = visitFile(path, func(file *object.File) { all, unread = probes.Read(file) })
	if err = cmp.Or(err, unread); err != nil {
		return nil, diag.From(err, diag.ProfileNoRecords).In(path)
	}
	if len(all) == 0 {
		return nil, diag.Errorf(diag.ProfileNoRecords, "its debug information describes no counters").In(path).WithFix("build with -g -mllvm -profile-correlate=debug-info")
	}
	return all, nil
}

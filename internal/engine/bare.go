package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
)

// correlation is the records for the counters of one build, or why there are none.
type correlation struct {
	once    sync.Once
	records []profraw.Record
	problem *diag.Diagnostic
}

// readBare reads the raw profiles that have counters but no records, now that the binaries are known.
func (l *loader) readBare(ctx context.Context) {
	correlate := func(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
		entry, _ := l.correlations.LoadOrStore(h.Build(), new(correlation))
		c := entry.(*correlation)
		if c.once.Do(func() { c.records, c.problem = l.findRecords(h) }); c.problem == nil {
			return c.records, nil
		}
		own := *c.problem
		return c.records, &own
	}
	par.Each(ctx, len(l.bare), func(worker, i int) {
		order := l.bare[i]
		source, err := l.inputs[order].open()
		if err != nil {
			l.report(diag.From(err, diag.InputUnreadable).Lost())
			return
		}
		defer source.Close()
		in := l.rawInput(order, source)
		in.Correlate = correlate
		l.noteRaw(order, l.workers[worker].raw.Read(in))
	})
}

func (l *loader) findRecords(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	if h.WasCollected() {
		return l.attribute(h)
	}
	var candidates []*Binary
	for _, b := range l.binaries {
		unidentified := len(h.BuildIDs) == 0 && b.Sizes[object.Counters] == uint64(h.CounterBytes())
		if b.Linked && (slices.Contains(h.BuildIDs, b.BuildID) || unidentified) {
			candidates = append(candidates, b)
		}
	}
	problem := needsBinary(h)
	if len(h.BuildIDs) == 0 && len(candidates) > 1 {
		return nil, problem.WithNote("several binaries have as many counters, and there is no build ID to tell them apart").
			WithFix("name only the binary that wrote it, or link with -Wl,--build-id")
	}
	for _, b := range candidates {
		var records []profraw.Record
		var misfit *diag.Diagnostic
		if err := l.reopen(b, func(file *object.File) { records, misfit = l.correlatedRecords(h, file) }); err != nil {
			misfit = diag.From(err, diag.InputUnreadable)
		}
		if misfit == nil {
			return records, nil
		}
		problem.WithNote("%s: %s", b, misfit.Message)
	}
	return nil, problem
}

func needsBinary(h *profraw.Header) *diag.Diagnostic {
	mode, wanted := "binary", "the binary that wrote it"
	if h.Kind.Has(profile.DebugCorrelated) {
		mode = "debug-info"
	}
	if len(h.BuildIDs) > 0 {
		wanted = fmt.Sprintf("the binary with build ID %x", h.BuildIDs[0])
	}
	return diag.Errorf(diag.ProfileNoRecords, "the profile has only counters, as under -profile-correlate=%s; their records are in the binary", mode).
		Lost().WithFix("add %s, not stripped", wanted)
}

func (l *loader) correlatedRecords(h *profraw.Header, file *object.File) ([]profraw.Record, *diag.Diagnostic) {
	if h.Kind.Has(profile.DebugCorrelated) {
		return l.probedRecords(h, file)
	}
	if !file.Has(object.CorrelationRecords) {
		return nil, diag.Errorf(diag.ProfileNoRecords, "it has no section %s", object.CorrelationRecords)
	}
	return h.CorrelatedRecords(file.Sections[object.CorrelationRecords][0].Data, file.Start(object.Counters), file.Start(object.Bitmap))
}

func (l *loader) probedRecords(h *profraw.Header, file *object.File) (records []profraw.Record, problem *diag.Diagnostic) {
	all, err := probes.Read(file)
	if err == nil && len(all) == 0 {
		err = errors.New("its debug information describes no counters")
	}
	if err != nil {
		return nil, diag.From(err, diag.ProfileNoRecords)
	}
	var seen hashtab.Index
	for _, p := range all {
		// Every copy of an inline function describes the one set of counters that the linker kept.
		if _, isNew := seen.Intern(p.CountersAt, 0); isNew {
			records = append(records, profraw.Record{NameHash: l.names.AddNames([]string{p.Name})[0], Hash: p.Hash, CountersAt: p.CountersAt, Counters: uint32(p.Counters)})
		}
	}
	return records, h.Check(records)
}

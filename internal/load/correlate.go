package load

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/probes"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// correlator finds the records for raw profiles that have only counters: those built with
// -profile-correlate, and those whose records the linker collected. Any number of goroutines can use it.
type correlator struct {
	builds *Builds
	names  *symtab.Table
	// searches has, for each build that wrote such profiles, a search that runs once.
	searches sync.Map
}

// recordSearch gives the records of a build. It may give a warning beside them, or an error in their place.
type recordSearch = func() ([]profraw.Record, *diag.Diagnostic)

// recordsFor returns records that the caller must not change, and a diagnostic of its own.
func (c *correlator) recordsFor(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	// Another goroutine may run the search after this one's reader has reused the header.
	header := *h
	fresh := sync.OnceValues(func() ([]profraw.Record, *diag.Diagnostic) { return c.search(&header) })
	search, _ := c.searches.LoadOrStore(h.Build(), fresh)
	records, problem := search.(recordSearch)()
	if problem == nil {
		return records, nil
	}
	return records, problem.Clone()
}

func (c *correlator) search(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	if h.WasCollected() {
		return recoverCollected(h, c.builds.Binaries)
	}
	candidates := c.possibleWriters(h)
	problem := needsBinary(h)
	if len(h.BuildIDs) == 0 && !areOneBuild(candidates) {
		return nil, problem.WithNote("several binaries have as many counters, and there is no build ID to tell them apart").
			WithFix("name only the binary that wrote it, or link with -Wl,--build-id")
	}
	for _, b := range candidates {
		records, misfit := c.recordsIn(b, h)
		if misfit == nil {
			return records, nil
		}
		problem.WithNote("%s: %s", b, misfit.Message)
	}
	return nil, problem
}

// areOneBuild is true of a binary and its file of debug information, which share a build ID.
func areOneBuild(binaries []*Binary) bool {
	differs := func(b *Binary) bool { return b.BuildID == "" || b.BuildID != binaries[0].BuildID }
	return len(binaries) < 2 || !slices.ContainsFunc(binaries, differs)
}

// possibleWriters goes by build ID or, if the profile has none, by the number of counters.
func (c *correlator) possibleWriters(h *profraw.Header) []*Binary {
	var candidates []*Binary
	for _, b := range c.builds.Binaries {
		fitsBySize := len(h.BuildIDs) == 0 && b.hasAsManyCounters(h)
		if b.Linked && (slices.Contains(h.BuildIDs, b.BuildID) || fitsBySize) {
			candidates = append(candidates, b)
		}
	}
	return candidates
}

func needsBinary(h *profraw.Header) *diag.Diagnostic {
	mode := "binary or debug-info"
	if h.Kind.Has(profile.DebugCorrelated) {
		mode = "debug-info"
	}
	wanted := "the binary that wrote it"
	if len(h.BuildIDs) > 0 {
		wanted = fmt.Sprintf("the binary with build ID %x", h.BuildIDs[0])
	}
	return diag.Errorf(diag.ProfileNoRecords,
		"the profile has only counters, as under -profile-correlate=%s; their records are in the binary", mode).
		Lost().WithFix("add %s, not stripped", wanted)
}

// recordsIn returns the records that a binary keeps for a profile, or why they do not fit it.
func (c *correlator) recordsIn(b *Binary, h *profraw.Header) (records []profraw.Record, misfit *diag.Diagnostic) {
	err := b.Reopen(func(file *object.File) {
		// The front end sets no flag for debug information, so the binary must tell.
		if file.Has(object.CorrelationRecords) && !h.Kind.Has(profile.DebugCorrelated) {
			records, misfit = recordsInSection(file, h)
		} else {
			records, misfit = c.recordsInDebugInfo(file, h)
		}
	})
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable)
	}
	return records, misfit
}

// keepsNamesInDebugInfo reports a build with -profile-correlate=debug-info, which is meant to have counters
// without records or names. In the formats of Windows and WebAssembly, that is the work of a linker.
func keepsNamesInDebugInfo(file *object.File) bool {
	hasRecords := file.Has(object.Records) || file.Has(object.CorrelationRecords)
	return (file.Format == object.ELF || file.Format == object.MachO) && file.Has(object.Counters) && !hasRecords
}

func recordsInSection(file *object.File, h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	section := file.Sections[object.CorrelationRecords][0]
	return h.CorrelatedRecords(section.Data, file.Start(object.Counters), file.Start(object.Bitmap))
}

func (c *correlator) recordsInDebugInfo(file *object.File, h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	all, err := probes.Read(file)
	if err == nil && len(all) == 0 {
		err = errors.New("its debug information describes no counters")
	}
	if err != nil && !h.Kind.Has(profile.DebugCorrelated) {
		return nil, diag.Errorf(diag.ProfileNoRecords, "it has no section %s; %v", object.CorrelationRecords, err)
	}
	if err != nil {
		return nil, diag.From(err, diag.ProfileNoRecords)
	}
	records, names := probes.Records(all)
	c.names.AddNames(names)
	return records, h.Check(records)
}

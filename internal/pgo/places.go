package pgo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/format/debuginfo"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Locate returns the place in the source of each call that the binaries have one for.
// It leaves out a call whose copies disagree. It changes nothing in c.
func (c *Calls) Locate() map[profile.SiteID]profile.Place {
	ran := map[profile.SiteID]bool{}
	for _, call := range c.Calls {
		ran[call.SiteID] = true
	}
	var probes []debuginfo.CallProbe
	for _, b := range c.binaries {
		// A binary without debug information has no places to offer.
		_ = b.WithDebug(func(file *object.File, debug *object.Debug) {
			probes = append(probes, debuginfo.CallProbes(file, debug, ran)...)
		})
	}

	places := map[profile.SiteID]profile.Place{}
	var disputed []profile.SiteID
	for _, probe := range probes {
		innermost := probe.Frames[0]
		if innermost.Line == 0 || !isInSourceOf(probe, symtab.WithoutFile(c.Names.Name(probe.Function))) {
			continue
		}
		place := profile.Place{File: innermost.File, Line: innermost.Line, Column: innermost.Column}
		if other, isPlaced := places[probe.SiteID]; isPlaced && other != place {
			disputed = append(disputed, probe.SiteID)
		}
		places[probe.SiteID] = place
	}
	for _, site := range disputed {
		delete(places, site)
	}
	return places
}

// isInSourceOf reports whether the debug information knows a probe to be in the named function. Where a function
// without debug information was inlined, its code has only the line of the call that led to it.
func isInSourceOf(probe debuginfo.CallProbe, caller string) bool {
	if probe.Symbol == caller || symtab.Canonical(probe.Symbol) == caller {
		return true
	}
	return slices.ContainsFunc(probe.Frames, func(frame debuginfo.Frame) bool {
		// Under -gline-tables-only a frame has a plain name, which a mangled one holds after its length.
		plain, _, _ := strings.Cut(frame.Name, "<")
		return frame.Name == caller || plain != "" && strings.Contains(caller, strconv.Itoa(len(plain))+plain)
	})
}

package engine

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// explainer turns what matching found into diagnostics, for the files that are in the report.
type explainer struct {
	*loader
	*matcher
	selection *selection
}

func (e explainer) explain(ctx context.Context, negative []uint64) {
	e.explainMissingBinaries()
	e.explainStale()
	e.explainMalformed()
	e.explainTwins(ctx)
	e.listFunctions(e.shared, diag.Warnf(diag.RecordShared, "different functions have one name and hash, so they share one record of counts").
		WithFix("pass the raw profiles, and link with -Wl,--build-id, which ties each profile to its own binary"))
	e.listFunctions(e.lackBitmap, diag.Warnf(diag.BitmapMissing, "the profile has no usable MC/DC test vectors for functions that ran").Lost().
		WithFix("pass the raw profiles that this build wrote"))
	if len(negative) > 0 {
		d := diag.Warnf(diag.CountNegative, "counters are inconsistent: counts that came out negative are shown as 0").
			WithNote("threads that race on counters, longjmp, fork and exit from inside a call cause this").
			WithFix("for threads, build with -fprofile-update=atomic")
		for _, nameHash := range negative {
			d.WithFunction(nameHash, "")
		}
		e.report(d)
	}
}

func (e explainer) isReported(index uint32) bool {
	d := e.definition(index)
	if d.Shape == nil {
		return e.selection.paths[d.Files[0]] != ""
	}
	return e.selection.paths[d.Files[d.Shape.Main]] != ""
}

func (e explainer) where(index uint32) string {
	at := e.placeOf(index)
	return fmt.Sprintf("%s:%d", e.matcher.catalog.Paths[at.file], at.start.Line())
}

func (e explainer) nameHash(index uint32) uint64 { return e.matcher.catalog.Functions[index].NameHash }

func (e explainer) listFunctions(variants []uint32, d *diag.Diagnostic) {
	for _, index := range variants {
		if e.isReported(index) {
			d.WithFunction(e.nameHash(index), "%s", e.where(index))
		}
	}
	if len(d.Functions) > 0 {
		e.report(d)
	}
}

func (e explainer) explainMissingBinaries() {
	present := map[string]bool{}
	for _, b := range e.matcher.binaries {
		present[b.BuildID] = true
	}
	onlyObjects := !slices.ContainsFunc(e.matcher.binaries, func(b *Binary) bool { return b.Linked })
	var missing []string
	for _, t := range e.ties {
		for _, b := range t.binaries {
			if !b.Named && !b.hasMapping() && !e.examining {
				e.report(b.mappingAbsent())
			}
		}
		for _, id := range t.BuildIDs {
			if !present[id] && (len(t.binaries) == 0 || t.Origin.Format != profile.Raw) {
				missing = append(missing, fmt.Sprintf("%x, from %s", id, describeFiles(t.Origin)))
			}
		}
	}
	if len(missing) > 0 && !onlyObjects {
		e.report(diag.Warnf(diag.BinaryMissing, "no binary among the inputs has the build ID that a profile records").WithItems(missing).
			WithNote("its counts go to the functions of other binaries that have the same name and hash").
			WithFix("add the binary, or delete profiles that an earlier build left"))
	}
}

func describeFiles(origin profile.Origin) string {
	if origin.Files > 1 {
		return fmt.Sprintf("%s and %d more", origin.Path, origin.Files-1)
	}
	return origin.Path
}

func (e explainer) explainStale() {
	d := diag.Warnf(diag.FunctionStale, "functions changed after the profile was taken, and count as not covered").Lost().
		WithFix("delete the old profiles and run the program again")
	for index, record := range e.stale {
		if e.variants[index].flags&(hasRecord|inProfiled) != 0 || !e.isReported(index) {
			continue
		}
		if hash := e.matcher.catalog.Functions[index].Hash; hash != record.Hash {
			d.WithFunction(record.NameHash, "%s has hash %#x in the binary and %#x in the profile", e.where(index), hash, record.Hash)
		} else {
			d.WithFunction(record.NameHash, "%s needs %d counters, and the profile has %d", e.where(index), e.definition(index).Shape.Counters, record.Len)
		}
	}
	if len(d.Functions) > 0 {
		e.report(d)
	}
}

func (e explainer) explainMalformed() {
	d := diag.Warnf(diag.RegionMalformed, "functions with a malformed coverage mapping are left out").Lost().
		WithFix("this is a fault of the compiler, often around a macro: try another release, or exclude the function from instrumentation")
	catalog := e.matcher.catalog
	for _, index := range e.selection.malformed {
		if e.isReported(index) {
			d.WithFunction(e.nameHash(index), "in %s, %v", catalog.Paths[e.definition(index).Files[0]], catalog.Fault(catalog.Functions[index].Definition))
		}
	}
	if len(d.Functions) > 0 {
		e.report(d)
	}
}

// explainTwins warns of static functions in files of one base name. They get one name, so the linker keeps one mapping.
func (e explainer) explainTwins(ctx context.Context) {
	// rustc's names are unique, but its units repeat functions; that is no reason to inflate all names.
	e.twins = slices.DeleteFunc(e.twins, func(index uint32) bool { return path.Ext(e.matcher.catalog.Paths[e.placeOf(index).file]) == ".rs" })
	if len(e.twins) == 0 {
		return
	}
	e.resolveNames(ctx)
	twins := slices.DeleteFunc(e.twins, func(index uint32) bool {
		file, _ := symtab.SplitFile(e.names.Name(e.nameHash(index)))
		return path.Base(file) != path.Base(e.matcher.catalog.Paths[e.placeOf(index).file])
	})
	e.listFunctions(twins, diag.Warnf(diag.RecordShared, "static functions in files of the same base name share one mapping, which gets the counts of all").
		WithFix("rename one of the files or functions"))
}

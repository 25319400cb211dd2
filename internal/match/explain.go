package match

import (
	"context"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Explain returns what is doubtful about the functions of the reported files. It resolves the names only if it must.
func (r *Result) Explain(ctx context.Context, names *symtab.Table) diag.List {
	return slices.Concat(r.ExplainRuns(ctx, names), r.plan.explainMalformed(), r.plan.explainSaved())
}

// ExplainRuns is the part of Explain that needs the binaries and profiles, and that a snapshot must therefore keep.
func (r *Result) ExplainRuns(ctx context.Context, names *symtab.Table) diag.List {
	shared := diag.Warnf(diag.RecordShared,
		"different functions have one name and hash, so they share one record of counts").
		WithFix("pass the raw profiles, and link with -Wl,--build-id, which ties each profile to its own binary")
	blended := diag.Warnf(diag.RecordShared,
		"functions were built in several ways that have one hash, so the counts of each may stand beside another's lines").
		WithNote("this happens when #ifdef chooses between code of the same structure, and the profiles were merged").
		WithFix("pass the raw profiles, or merge those of each build by themselves; link with -Wl,--build-id")
	lackBitmap := diag.Warnf(diag.BitmapMissing, "the profile has no usable MC/DC test vectors for functions that ran").
		Lost().WithFix("pass the raw profiles that this build wrote; with -profile-correlate=debug-info, use clang 23 or later")
	return slices.Concat(
		r.plan.explainMissingBinaries(),
		r.plan.explainStale(r.stale),
		r.plan.explainTwins(ctx, names),
		r.plan.listReported(blended, r.blended),
		r.plan.listReported(shared, r.shared),
		r.plan.listReported(lackBitmap, r.lackBitmap),
	)
}

// ExplainNegative warns of functions, given by name hash, in which a count came out negative.
func ExplainNegative(nameHashes []uint64) diag.List {
	d := diag.Warnf(diag.CountNegative, "counters are inconsistent: counts that came out negative are shown as 0").
		WithNote("threads that race on counters, longjmp, fork and exit from inside a call cause this").
		WithFix("for threads, build with -fprofile-update=atomic")
	for _, nameHash := range nameHashes {
		d.WithFunction(nameHash, "")
	}
	return d.IfAny()
}

// ExplainUnmappedWriters warns of the binaries that a search found, that ran, and that have no mapping.
func (p *Plan) ExplainUnmappedWriters() diag.List {
	var problems diag.List
	for _, tie := range p.ties {
		for _, b := range tie.Binaries {
			if !b.Named && !b.HasMapping() && !b.IsSplit() {
				problems = append(problems, b.MappingAbsent())
			}
		}
	}
	return problems
}

// isReported reports whether the file in which a variant starts is in the report.
func (p *Plan) isReported(variant uint32) bool {
	d := p.definition(variant)
	if d.Shape == nil {
		return p.paths[d.Files[0]] != ""
	}
	return p.paths[d.Files[d.Shape.Main]] != ""
}

func (v variants) recordedPath(variant uint32) string { return v.catalog.Paths[v.place(variant).file] }

func (v variants) location(variant uint32) string {
	return fmt.Sprintf("%s:%d", v.recordedPath(variant), v.place(variant).start.Line())
}

// listReported completes a diagnostic with those of some variants that are reported. Without any, it returns none.
func (p *Plan) listReported(d *diag.Diagnostic, variants []uint32) diag.List {
	for _, variant := range variants {
		if p.isReported(variant) {
			d.WithFunction(p.function(variant).NameHash, "%s", p.location(variant))
		}
	}
	return d.IfAny()
}

func (p *Plan) explainMissingBinaries() diag.List {
	// Objects have no build ID, and a user who passes only those means to.
	if !slices.ContainsFunc(p.builds.Binaries, func(b *load.Binary) bool { return b.Linked }) {
		return nil
	}
	isPresent := map[string]bool{}
	for _, b := range p.builds.Binaries {
		isPresent[b.BuildID] = true
	}
	var missing []string
	for _, tie := range p.ties {
		if tie.Origin.Format == profile.Raw && len(tie.Binaries) > 0 {
			continue
		}
		for _, id := range tie.BuildIDs {
			if !isPresent[id] {
				missing = append(missing, fmt.Sprintf("%x, from %s", id, describeFiles(tie.Origin)))
			}
		}
	}
	return diag.Warnf(diag.BinaryMissing, "no binary among the inputs has the build ID that a profile records").
		WithNote("its counts go to the functions of other binaries that have the same name and hash").
		WithFix("add the binary, or delete profiles that an earlier build left").
		WithItems(missing).IfAny()
}

func describeFiles(origin profile.Origin) string {
	if origin.Files > 1 {
		return fmt.Sprintf("%s and %d more", origin.Path, origin.Files-1)
	}
	return origin.Path
}

func (p *Plan) explainStale(stale map[uint32]profile.Record) diag.List {
	d := diag.Warnf(diag.FunctionStale, "functions changed after the profile was taken, and count as not covered").Lost().
		WithFix("delete the old profiles and run the program again")
	for variant, record := range stale {
		switch hash := p.function(variant).Hash; {
		case !p.isReported(variant):
		case hash != record.Hash:
			d.WithFunction(record.NameHash, "%s has hash %#x in the binary and %#x in the profile",
				p.location(variant), hash, record.Hash)
		default:
			d.WithFunction(record.NameHash, "%s needs %d counters, and the profile has %d",
				p.location(variant), p.shape(variant).Counters, record.Len)
		}
	}
	return d.IfAny()
}

package load

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
)

// audit is where a binary's names and its mapping disagree, by name hash.
type audit struct {
	// nameless functions have a mapping and no name. unmapped ones have a name and no mapping.
	nameless, unmapped []uint64
}

// mayHaveLinkDamage picks the linkers that are known to lose things, since an audit inflates all names once more.
func mayHaveLinkDamage(file *object.File) bool {
	mayBeCollected := file.Format == object.PE && !file.Has(object.Functions)
	return file.Format == object.Wasm || file.GNULinker != "" || mayBeCollected || len(file.NameSections()) == 0
}

// auditOf compares the names of a file with the name hashes of its mapping. It takes over the slice.
func auditOf(file *object.File, mapped []uint64) audit {
	var result audit
	var isMapped, isNamed hashtab.Index
	for _, hash := range mapped {
		isMapped.Intern(hash, 0)
	}
	for _, section := range file.NameSections() {
		for _, hash := range symtab.Hashes(section.Data) {
			_, isNew := isNamed.Intern(hash, 0)
			if isNew && !isMapped.Has(hash) {
				result.unmapped = append(result.unmapped, hash)
			}
		}
	}
	result.nameless = slices.DeleteFunc(mapped, isNamed.Has)
	return result
}

// lostMappings recognises the work of MinGW's linkers. GNU ld takes all of a link's .lcovfun
// sections for copies of the first, and lld with --gc-sections keeps none.
func (b *Binary) lostMappings() bool {
	if b.Format != object.PE || len(b.Versions) == 0 || len(b.audit.unmapped) == 0 {
		return false
	}
	if b.GNULinker != "" {
		return len(b.Functions) <= 1
	}
	return b.Sizes[object.Functions] == 0
}

// NeverMapped lists, by name hash, the functions that have counters and were compiled
// without a mapping, in a binary that maps others. It is complete only under Options.AuditAll.
func (b *Binary) NeverMapped() []uint64 {
	if !b.HasMapping() || b.lostMappings() {
		return nil
	}
	return b.audit.unmapped
}

// ExplainLinkDamage says what linkers did to some binaries, and how much of it the other inputs make good.
// It may resolve the names.
func (in *Inputs) ExplainLinkDamage(ctx context.Context, binaries []*Binary) diag.List {
	var problems diag.List
	for _, b := range binaries {
		var damage diag.List
		if b.Unpadded {
			damage = append(damage, unpadded())
		}
		if len(b.Orphans) > 0 {
			damage = append(damage, in.Builds.explainOrphans(b))
		}
		if b.lostMappings() {
			damage = append(damage, in.Builds.explainLostMappings(b))
		}
		if b.isPartlyCorrelated() {
			damage = append(damage, partlyCorrelated())
		}
		if len(b.audit.nameless) > 0 && !b.hasPlainNames() && !b.DebugOnly {
			problems = append(problems, in.Names.Resolve(ctx)...)
			damage = append(damage, explainNameless(b, in.Names))
		}
		for _, problem := range damage {
			problems = append(problems, problem.InMember(b.Path, b.Member))
		}
	}
	return problems
}

// ExplainNoMapping is the error for inputs without code to report on, after what linkers did to cause that.
func (in *Inputs) ExplainNoMapping(ctx context.Context) diag.List {
	lack := NoMapping()
	if slices.ContainsFunc(in.Builds.Binaries, (*Binary).lostMappings) {
		lack = diag.Errorf(diag.NoMapping, "no coverage mapping among the inputs").
			WithFix("add the object files or archives that the program was linked from")
	}
	return append(in.ExplainLinkDamage(ctx, in.Builds.Binaries), lack)
}

// ExplainDroppedTables warns of the binaries that were built with --coverage and cannot write their counts.
func (b *Builds) ExplainDroppedTables() diag.List {
	var problems diag.List
	for _, binary := range b.Binaries {
		if binary.Sizes[object.GcovCounters] > 0 && binary.Sizes[object.GcovTable] == 0 {
			problems = append(problems, covinitDropped().InMember(binary.Path, binary.Member))
		}
	}
	return problems
}

func covinitDropped() *diag.Diagnostic {
	return diag.Warnf(diag.CovinitDropped,
		"it has gcov's counters but not the table %s, so it will write no .gcda file", object.GcovTable).
		WithNote("nothing refers to the table but the runtime's symbols for its bounds, so the linker collected it").
		WithFix("link with -Wl,-bdbg:namedsects:ss on AIX, or -Wl,-z,nostart-stop-gc for lld, " +
			"and with a runtime that walks the table")
}

// isPartlyCorrelated reports a link of objects that were built with -profile-correlate=binary and without it.
func (b *Binary) isPartlyCorrelated() bool {
	// A PE image has sentinels even without records. Together they are smaller than one record.
	const sentinels = 32
	return b.Linked && b.Sizes[object.CorrelationRecords] > 0 && b.Sizes[object.Records] > sentinels
}

func partlyCorrelated() *diag.Diagnostic {
	return diag.Warnf(diag.ProfileNoRecords, "only some of its files were built with -profile-correlate=binary").Lost().
		WithNote("its profiles have no records for the functions of those files, which therefore count as not covered").
		WithFix("build all of its instrumented files with that option, or none")
}

func unpadded() *diag.Diagnostic {
	return diag.Warnf(diag.MappingUnpadded,
		"the linker joined the entries of the coverage mapping without aligning them to 8 bytes").
		WithNote("every entry was found by its hash, and nothing is lost").
		WithFix("link with the wasm-ld of the compiler's own release; wasm-ld 19 does this to the objects of clang 22")
}

func (b *Builds) explainOrphans(binary *Binary) *diag.Diagnostic {
	d := diag.Warnf(diag.MappingDropped, "the file names (%s) are missing for the mappings of %s",
		object.Units, diag.Count(len(binary.Orphans), "function")).
		WithFix("link with -Wl,--no-gc-sections, or use clang 19 or later: the linker collects this section of older ones")
	return b.listUnrecovered(d, binary.Orphans)
}

func (b *Builds) explainLostMappings(binary *Binary) *diag.Diagnostic {
	if binary.GNULinker == "" {
		d := diag.Warnf(diag.MappingDropped, "the linker removed the coverage mapping (.lcovfun) of %s",
			diag.Count(len(binary.audit.unmapped), "function")).
			WithNote("lld does this for MinGW under --gc-sections; the object files still have the mapping").
			WithFix("link with -Wl,--no-gc-sections last (rustc: -Clink-dead-code)")
		return b.listUnrecovered(d, binary.audit.unmapped)
	}
	kept := len(binary.Functions)
	d := diag.Warnf(diag.MappingDropped, "GNU ld %s kept the coverage mapping (.lcovfun) of only %d of %s",
		binary.GNULinker, kept, diag.Count(kept+len(binary.audit.unmapped), "function")).
		WithFix("link with -fuse-ld=lld, and without -Wl,--gc-sections")
	if binary.Unloadable {
		d.WithNote(`it also put sections "below image base", so Windows will not run the program`)
	}
	return b.listUnrecovered(d, binary.audit.unmapped)
}

// listUnrecovered completes a diagnostic with those of the lost functions that no other input maps.
func (b *Builds) listUnrecovered(d *diag.Diagnostic, lost []uint64) *diag.Diagnostic {
	for _, hash := range lost {
		if _, isMapped := b.Catalog.FirstNamed(hash); !isMapped {
			d.WithFunction(hash, "")
		}
	}
	if len(d.Functions) == 0 {
		return d.WithNote("the other inputs supply all that is missing")
	}
	if recovered := len(lost) - len(d.Functions); recovered > 0 {
		d.WithNote("the other inputs supply the mappings of %d", recovered)
	}
	return d.Lost().WithNote("the functions above are not in the report; to recover them, add their object files or archives")
}

func explainNameless(b *Binary, names *symtab.Table) *diag.Diagnostic {
	d := diag.Warnf(diag.NameMissing, "it has the mappings of %s but not their names",
		diag.Count(len(b.audit.nameless), "function"))
	allKnown := true
	for _, hash := range b.audit.nameless {
		_, known := names.Lookup(hash)
		allKnown = allKnown && known
		d.WithFunction(hash, "")
	}
	if allKnown {
		d.WithNote("they are reported all the same, under the names that other inputs have")
	} else {
		d.WithNote("they are reported all the same; to name them, add the archive, .rlib or object file that they came from")
	}
	if b.Format != object.Wasm {
		return d.WithFix("keep section %s when you link and strip", object.Names)
	}
	return d.WithNote("wasm-ld collects the data of an archive member that only dead code refers to, and keeps its mapping").
		WithFix("link with -Wl,--no-gc-sections (rustc: -Clink-arg=--no-gc-sections), " +
			"or put -Wl,--whole-archive before the archive; --undefined does not help")
}

package engine

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
)

// audit is where a binary's names and its mapping disagree, by name hash.
type audit struct{ nameless, unmapped []uint64 }

// isAudited picks the linkers that are known to lose things, since an audit inflates all names once more.
func (l *loader) isAudited(file *object.File) bool {
	return file.Linked && (l.examining || file.Format == object.Wasm || file.GNULinker != "" || len(file.NameSections()) == 0)
}

func auditOf(file *object.File, mapped []uint64) (a audit) {
	var isMapped, isNamed hashtab.Index
	for _, hash := range mapped {
		isMapped.Intern(hash, 0)
	}
	for _, section := range file.NameSections() {
		for _, hash := range symtab.Hashes(section.Data) {
			if _, isNew := isNamed.Intern(hash, 0); isNew && !isMapped.Has(hash) {
				a.unmapped = append(a.unmapped, hash)
			}
		}
	}
	a.nameless = slices.DeleteFunc(mapped, isNamed.Has)
	return a
}

// explainLinkDamage reports what linkers did to the binaries, and how much of it the other inputs make good.
func (l *loader) explainLinkDamage(ctx context.Context, binaries []*Binary) {
	for _, b := range binaries {
		report := func(d *diag.Diagnostic) { l.report(d.InMember(b.Path, b.Member)) }
		if b.Unpadded {
			report(diag.Warnf(diag.MappingUnpadded, "the linker joined the entries of the coverage mapping without aligning them to 8 bytes").
				WithNote("every entry was found by its hash, and nothing is lost").
				WithFix("link with the wasm-ld of the compiler's own release; wasm-ld 19 does this to the objects of clang 22"))
		}
		if len(b.Orphans) > 0 {
			report(l.listLost(b.Orphans, diag.Warnf(diag.MappingDropped, "the file names (%s) are missing for the mappings of %s",
				object.Units, diag.Count(len(b.Orphans), "function")).
				WithFix("link with -Wl,--no-gc-sections, or use clang 19 or later: the linker collects this section of older ones")))
		}
		if b.lostMappings() {
			d := diag.Warnf(diag.MappingDropped, "GNU ld %s kept the coverage mapping (.lcovfun) of only %d of %s",
				b.GNULinker, len(b.Functions), diag.Count(len(b.Functions)+len(b.unmapped), "function"))
			if b.Unloadable {
				d.WithNote(`it also put sections "below image base", so Windows will not run the program`)
			}
			report(l.listLost(b.unmapped, d.WithFix("link with -fuse-ld=lld")))
		}
		if len(b.nameless) > 0 && !slices.Contains(b.Versions, 0) {
			l.resolveNames(ctx)
			report(l.explainNameless(b))
		}
	}
}

// lostMappings knows GNU ld's way: it takes all of a link's .lcovfun sections for copies of the first.
func (b *Binary) lostMappings() bool {
	return b.GNULinker != "" && len(b.Versions) > 0 && len(b.Functions) <= 1 && len(b.unmapped) > 0
}

// listLost names the functions that no other input maps.
func (l *loader) listLost(lost []uint64, d *diag.Diagnostic) *diag.Diagnostic {
	var mapped hashtab.Index
	for _, f := range l.catalog.Functions {
		mapped.Intern(f.NameHash, 0)
	}
	for _, hash := range lost {
		if !mapped.Has(hash) {
			d.WithFunction(hash, "")
		}
	}
	switch recovered := len(lost) - len(d.Functions); {
	case len(d.Functions) == 0:
		return d.WithNote("the other inputs supply all that is missing")
	case recovered > 0:
		d.WithNote("the other inputs supply the mappings of %d", recovered)
	}
	return d.Lost().WithNote("the functions above are not in the report; to recover them, add their object files or archives")
}

func (l *loader) explainNameless(b *Binary) *diag.Diagnostic {
	d := diag.Warnf(diag.NameMissing, "it has the mappings of %s but not their names", diag.Count(len(b.nameless), "function"))
	unknown := 0
	for _, hash := range b.nameless {
		if _, known := l.names.Lookup(hash); !known {
			unknown++
		}
		d.WithFunction(hash, "")
	}
	if unknown == 0 {
		d.WithNote("they are reported all the same, under the names that other inputs have")
	} else {
		d.WithNote("they are reported all the same; to name them, add the archive, .rlib or object file that they came from")
	}
	if b.Format != object.Wasm {
		return d.WithFix("keep section %s when you link and strip", object.Names)
	}
	return d.WithNote("wasm-ld collects the data of an archive member that only dead code refers to, and keeps its mapping").
		WithFix("link with -Wl,--no-gc-sections (rustc: -Clink-arg=--no-gc-sections), or put -Wl,--whole-archive before the archive; --undefined does not help")
}

const coverageFlags = "-fprofile-instr-generate -fcoverage-mapping (clang) or -Cinstrument-coverage (rustc)"

func notInstrumented() *diag.Diagnostic {
	return diag.Warnf(diag.NotInstrumented, "not instrumented: it has neither counters nor a coverage mapping").WithFix("build it with %s", coverageFlags)
}

func (b *Binary) hasMapping() bool { return len(b.Functions)+len(b.Orphans) > 0 || b.lostMappings() }

func (b *Binary) lacksMapping() bool { return !b.hasMapping() && b.Sizes[object.Counters] > 0 }

func (b *Binary) mappingAbsent() *diag.Diagnostic {
	d := diag.Warnf(diag.MappingAbsent, "it has counters but no coverage mapping").InMember(b.Path, b.Member)
	if b.GNULinker != "" && b.namesKey == 0 {
		return d.WithNote("the records and names are gone too, which is what --gc-sections does in GNU ld %s; the object files still have them", b.GNULinker).
			WithFix(keepSections)
	}
	return d.WithNote("it was built without -fcoverage-mapping, or stripped by a tool such as llvm-strip that removes the __llvm_cov sections").
		WithFix("build it with %s, and pass the file as the linker wrote it", coverageFlags)
}

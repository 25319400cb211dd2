package match

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/symtab"
)

// objectsOfTwins returns the objects that have a mapping which the linker dropped because another function has its name.
func (v variants) objectsOfTwins(objects []*load.Binary, primary map[*load.Binary]bool, twins []load.Twin) []*load.Binary {
	// keptFile has, by name and hash, the file of the twin whose mapping is in the binary.
	var keptFile hashtab.Index
	for _, twin := range twins {
		if !primary[twin.Binary] {
			continue
		}
		for _, hash := range twin.Hashes {
			keptFile.Intern(hashtab.Mix(v.function(twin.Function).NameHash, hash), int(v.place(twin.Function).file))
		}
	}
	wasDropped := func(variant uint32) bool {
		function := v.function(variant)
		file, isTwin := keptFile.Get(hashtab.Mix(function.NameHash, function.Hash))
		return isTwin && v.shape(variant) != nil && v.place(variant).file != uint32(file)
	}
	var needed []*load.Binary
	for _, b := range objects {
		if len(twins) > 0 && slices.ContainsFunc(b.Functions, wasDropped) {
			needed = append(needed, b)
		}
	}
	return needed
}

// explainTwins warns of the twins whose counts are mixed, or whose mappings no object supplies.
func (p *Plan) explainTwins(ctx context.Context, names *symtab.Table) diag.List {
	doubtful := slices.DeleteFunc(slices.Clone(p.builds.Twins), func(twin load.Twin) bool {
		return !p.primary[twin.Binary] || !p.isReported(twin.Function) || p.areToldApart(twin)
	})
	if len(doubtful) == 0 {
		return nil
	}
	problems := names.Resolve(ctx)
	d := diag.Warnf(diag.RecordShared, "static functions in files of the same base name have one name, "+
		"and the linker kept only one of their mappings").Lost().
		WithNote("the others may be missing from the report, and the one above has the counts of all that are alike").
		WithFix("rename one of the files or functions")
	for _, twin := range doubtful {
		nameHash := p.function(twin.Function).NameHash
		// A weak function also has several records, which are all its own.
		if file, _ := symtab.SplitFile(names.Name(nameHash)); file != "" {
			d.WithFunction(nameHash, "%s", p.location(twin.Function))
		}
	}
	return append(problems, d.IfAny()...)
}

// areToldApart reports twins that each have a hash of their own, and a mapping in the report.
func (p *Plan) areToldApart(twin load.Twin) bool {
	unmapped := slices.Compact(slices.Sorted(slices.Values(twin.Hashes)))
	if len(unmapped) < len(twin.Hashes) {
		return false
	}
	first, _ := p.catalog.FirstNamed(p.function(twin.Function).NameHash)
	for variant := range p.catalog.VariantsFrom(first) {
		if p.standing[variant].has(inPrimary) {
			unmapped = slices.DeleteFunc(unmapped, func(hash uint64) bool { return hash == p.function(variant).Hash })
		}
	}
	return len(unmapped) == 0
}

package hot

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Build is the functions of one linked binary, as the compiler will look them up in a profile.
type Build struct {
	*load.Binary
	kind      Kind
	functions []record
}

// ReadInstrumented returns the builds of the linked binaries, and warns of those that have no usable records.
// Object files are left out, since the linker may drop their functions. It may add to the names.
func ReadInstrumented(binaries []*load.Binary, names *symtab.Table) ([]Build, diag.List) {
	var builds []Build
	var problems diag.List
	for _, b := range binaries {
		if !b.Linked || b.DebugOnly || b.Sizes[object.Counters] == 0 {
			continue
		}
		var unusable error
		unread := b.Reopen(func(file *object.File) {
			found, err := memory.RecordsOf(file)
			if err != nil {
				unusable = err
				return
			}
			if b.NamesKey == 0 {
				// The names come from debug information, and were encoded just now.
				_, _ = names.AddSection(b.Path, found.Names)
			}
			build := Build{Binary: b, kind: kindOf(found.Kind, found.Kind.Has(profile.ContextSensitive))}
			for _, r := range found.Records {
				build.functions = append(build.functions, record{nameHash: r.NameHash, hash: r.Hash})
			}
			builds = append(builds, build)
		})
		problems = append(problems, explainUnread(b, unread, unusable)...)
	}
	return builds, problems
}

// ReadProbed returns the builds of the binaries that have pseudo-probes, and adds to the names.
func ReadProbed(binaries []*load.Binary, names *symtab.Table) ([]Build, diag.List) {
	var builds []Build
	var problems diag.List
	for _, b := range binaries {
		var described []sampleprof.Descriptor
		var unusable error
		unread := b.Reopen(func(file *object.File) {
			described, unusable = sampleprof.ReadDescriptors(file.ELFSection(sampleprof.DescriptorSection), file.Order)
		})
		problems = append(problems, explainUnread(b, unread, unusable)...)
		if len(described) == 0 {
			continue
		}
		build := Build{Binary: b, kind: Sample}
		entries := make([]symtab.Entry, len(described))
		for i, d := range described {
			build.functions = append(build.functions, record{nameHash: d.NameHash, hash: d.Checksum})
			entries[i] = symtab.Entry{Hash: d.NameHash, Name: d.Name}
		}
		names.Add(entries)
		builds = append(builds, build)
	}
	return builds, problems
}

func explainUnread(b *load.Binary, errs ...error) diag.List {
	at := slices.IndexFunc(errs, func(err error) bool { return err != nil })
	if at < 0 {
		return nil
	}
	return diag.List{diag.Warnf(diag.Unmeasured, "its functions cannot be compared with the profile: %v", errs[at]).
		InMember(b.Path, b.Member).Lost().WithFix("pass the file as the linker wrote it")}
}

// lookUpIn returns the functions of a build under the names by which the compiler will find them in a training.
// Since LLVM 18 a static function is "a.c;f", and the compiler falls back on the "a.c:f" of older profiles.
func (b *Build) lookUpIn(trained hashes, names *symtab.Table) []record {
	functions := slices.Clone(b.functions)
	for i := range functions {
		f := &functions[i]
		f.name = names.Name(f.nameHash)
		if trained[f.nameHash] != nil || !strings.Contains(f.name, ";") {
			continue
		}
		if older := symtab.Hash(strings.Replace(f.name, ";", ":", 1)); trained[older] != nil {
			f.nameHash = older
		}
	}
	return functions
}

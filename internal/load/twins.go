package load

import (
	"context"
	"path"
	"slices"

	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
)

// Twin is a name that several functions of one binary have. Clang names a static function after its file's base
// name, so helper in a/util.c and in b/util.c are both util.c:helper. Each counts, but the linker keeps one mapping.
type Twin struct {
	Binary *Binary
	// Function is the index in the catalog of the one whose mapping was kept.
	Function uint32
	// Hashes has the hash of each of them. Those with equal hashes share their counts.
	Hashes []uint64
}

// findTwins looks at the binaries' own records, since a merged profile no longer shows that a name was there twice.
// It opens only those that have a function in a file whose base name is not unique.
func findTwins(ctx context.Context, builds *Builds) []Twin {
	isSuspect := filesOfOneName(builds.Catalog.Paths)
	if !slices.Contains(isSuspect, true) {
		return nil
	}
	twins := make([][]Twin, len(builds.Binaries))
	par.Each(ctx, len(builds.Binaries), func(_, i int) {
		if b := builds.Binaries[i]; b.Linked {
			twins[i] = twinsIn(b, builds.Catalog, isSuspect)
		}
	})
	return slices.Concat(twins...)
}

// filesOfOneName marks the paths that share their base name with
// another. It leaves out headers, which name no function, and Rust, whose names are unique.
func filesOfOneName(paths []string) []bool {
	counts := map[string]int{}
	for _, file := range paths {
		switch path.Ext(file) {
		case "", ".h", ".hh", ".hpp", ".hxx", ".tcc", ".inc", ".rs":
		default:
			counts[path.Base(file)]++
		}
	}
	isShared := make([]bool, len(paths))
	for i, file := range paths {
		isShared[i] = counts[path.Base(file)] > 1
	}
	return isShared
}

func twinsIn(b *Binary, catalog *covmap.Catalog, isSuspect []bool) []Twin {
	var suspects []Twin
	var byName hashtab.Index
	for _, function := range b.Functions {
		d := definitionOf(catalog, function)
		// A placeholder has neither a hash nor a record.
		if d.Shape == nil || d.Shape.Counters == 0 || !isSuspect[d.Files[d.Shape.Main]] {
			continue
		}
		if _, isNew := byName.Intern(catalog.Functions[function].NameHash, len(suspects)); isNew {
			suspects = append(suspects, Twin{Binary: b, Function: function})
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	// The binary was read a moment ago. If it is gone now, the profile cannot be checked either way.
	_ = b.Reopen(func(file *object.File) {
		for _, section := range file.Sections[object.Records] {
			// In every release, a record is aligned to 8 bytes and starts with its name hash and its hash.
			for data := section.Data; len(data) >= 16; data = data[8:] {
				if at, isName := byName.Get(file.Order.U64(data)); isName {
					suspects[at].Hashes = append(suspects[at].Hashes, file.Order.U64(data[8:]))
				}
			}
		}
	})
	return slices.DeleteFunc(suspects, func(twin Twin) bool { return len(twin.Hashes) < 2 })
}

// Package llvmprof writes what llvm-profdata's show and overlap do, byte for byte as LLVM 22.
// Scripts parse that text, so its oddities are kept on purpose.
package llvmprof

import (
	"iter"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// File is one profile as it is stored: a raw one has a part for each binary of its process.
// This package only reads it.
type File struct {
	Path  string
	Parts []*profile.Profile
	Names *symtab.Table
}

func (f *File) kind() profile.Kind {
	if len(f.Parts) == 0 {
		return 0
	}
	return f.Parts[0].Kind
}

// function is a record together with the profile that holds its data.
type function struct {
	*profile.Record
	part *profile.Profile
}

func (f function) counts() []uint64 { return f.part.Counts(f.Record) }

func (f function) sites() [profile.ValueKinds][]profile.Site { return f.part.Extra(f.Record).Sites }

// functions lists all records, in the order in which they are stored.
func (f *File) functions() iter.Seq[function] {
	return func(yield func(function) bool) {
		for _, part := range f.Parts {
			for i := range part.Records {
				if !yield(function{Record: &part.Records[i], part: part}) {
					return
				}
			}
		}
	}
}

// isOfPass reports whether a record is from the context-sensitive instrumentation pass, or from
// the ordinary one, as asked. Only an IR profile has two passes; any other's records always fit.
func (f *File) isOfPass(record function, contextSensitive bool) bool {
	return !f.kind().Has(profile.IR) || record.ContextSensitive() == contextSensitive
}

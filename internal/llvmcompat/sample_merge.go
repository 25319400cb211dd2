package llvmcompat

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/symtab"
)

// SampleReading says how to take flow-sensitive discriminators and contexts.
type SampleReading struct {
	// FlowSensitive says that the files have them, where their encoding has no flag for that.
	FlowSensitive bool
	// DiscriminatorBits is how many of their bits to keep. With 0, all are kept.
	DiscriminatorBits int
	// JoinsContexts has a new summary add up the contexts of each function first.
	JoinsContexts bool
}

// ReadSamples reads the files as sample profiles, whatever they look like. The caller owns the profiles.
func ReadSamples(ctx context.Context, paths []WeightedPath, stdin io.Reader, reading SampleReading) []load.SampleFile {
	var entries []input.Entry
	for _, in := range paths {
		entries = append(entries, profileEntry(in.Path, in.Weight))
	}
	// Reading a file finds what is wrong with it again, and more exactly.
	set, _ := input.List(ctx, entries, stdin)
	files := load.ReadSamples(ctx, set.Files)
	for _, file := range files {
		if file.Err != nil {
			continue
		}
		file.SummedApart = !reading.JoinsContexts
		if file.Encoding == sampleprof.Text || file.Encoding == sampleprof.Binary {
			file.FlowSensitive = reading.FlowSensitive
		}
		if file.FlowSensitive && reading.DiscriminatorBits != 0 {
			file.KeepDiscriminatorBits(reading.DiscriminatorBits)
		}
	}
	return files
}

// RenameSamples applies a remapping file to a profile. It loses what LLVM 22 loses in that, but says so.
func RenameSamples(file load.SampleFile, newNames map[string]string) diag.List {
	isLosing := false
	for _, f := range file.Functions {
		f.Walk(func(f *sample.Function) {
			isLosing = isLosing || len(f.Context) > 1 || f.Checksum != 0 || f.Attributes != 0 || len(f.VTables) > 0
			f.Checksum, f.Attributes, f.VTables = 0, 0, nil
			f.Context = f.Context[max(len(f.Context)-1, 0):]
		})
	}
	file.Rename(func(name sample.Name) sample.Name {
		if newName, isListed := newNames[string(name)]; isListed {
			return sample.Name(newName)
		}
		return name
	})
	if !isLosing {
		return nil
	}
	return diag.List{diag.Warnf(diag.DataDropped,
		"as in LLVM 22, remapping leaves out contexts, checksums, attributes and virtual tables").
		In(file.Input.Path).WithFix("to keep them, change the names in the text form of the profile")}
}

// SampleFilter is -function or -no-function. The zero value matches nothing.
type SampleFilter struct {
	// Pattern is as the user gave it, and Match is what it compiles to.
	Pattern string
	Match   func(title string) bool
}

// matches also takes the pattern for a whole name, which is the only way to find one that is hashed.
func (s SampleFilter) matches(f *sample.Function) bool {
	if s.Match == nil {
		return false
	}
	title := f.Title()
	return s.Match(title) || f.Name.IsHashed() && title == strconv.FormatUint(symtab.Hash(s.Pattern), 10)
}

// FilterSamples returns the functions that match wanted, if that is set, and do not match unwanted.
func FilterSamples(functions []*sample.Function, wanted, unwanted SampleFilter) []*sample.Function {
	return slices.DeleteFunc(slices.Clone(functions), func(f *sample.Function) bool {
		return unwanted.matches(f) || wanted.Match != nil && !wanted.matches(f)
	})
}

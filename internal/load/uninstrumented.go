package load

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
)

// CoverageFlags is how to build for coverage, as advice words it.
const CoverageFlags = "-fprofile-instr-generate -fcoverage-mapping (clang) or -Cinstrument-coverage (rustc)"

// Uninstrumented lists the files that have neither LLVM's counters nor a mapping. No section
// marks a build with --coverage or -fmemory-profile, so this means little beside the data of those.
func (b *Builds) Uninstrumented() []*input.File {
	var files []*input.File
	for _, file := range b.sound {
		if len(file.binaries) == 0 {
			files = append(files, file.File)
		}
	}
	return files
}

// ExplainUninstrumented warns of the named files among the uninstrumented ones,
// unless a raw heap profile shows that the binaries were built for that.
func (in *Inputs) ExplainUninstrumented() diag.List {
	if in.Runs.RawHeaps > 0 {
		return nil
	}
	var problems diag.List
	for _, file := range in.Builds.Uninstrumented() {
		if file.Named {
			problems = append(problems, NotInstrumented(file.Path))
		}
	}
	return problems
}

// NotInstrumented is the warning for a file that has nothing to report on.
func NotInstrumented(path string) *diag.Diagnostic {
	return diag.Warnf(diag.NotInstrumented, "not instrumented: it has neither counters nor a coverage mapping").In(path).
		WithFix("build it with %s", CoverageFlags)
}

// ExplainUnmappedFiles warns of the named files that have counters, but no coverage mapping in any member.
func (b *Builds) ExplainUnmappedFiles() diag.List {
	var problems diag.List
	for _, file := range b.sound {
		if !file.Named || len(file.binaries) == 0 || slices.ContainsFunc(file.binaries, (*Binary).HasMapping) {
			continue
		}
		if first := file.binaries[0]; first.LacksMapping() {
			problems = append(problems, first.MappingAbsent())
		}
	}
	return problems
}

// HasMapping reports whether the binary was built with a coverage mapping, however much of it the linker kept.
func (b *Binary) HasMapping() bool {
	return len(b.Functions)+len(b.Orphans) > 0 || b.lostMappings()
}

// LacksMapping reports counters that no mapping explains.
func (b *Binary) LacksMapping() bool {
	return !b.HasMapping() && b.Sizes[object.Counters] > 0 && !b.IsSplit()
}

// IsSplit reports a file of debug information, or a binary whose mapping is in one. Neither needs a mapping of its own.
func (b *Binary) IsSplit() bool { return b.DebugOnly || b.mappedElsewhere }

// MappingAbsent is the warning for a binary that lacks its mapping, with the likely cause.
func (b *Binary) MappingAbsent() *diag.Diagnostic {
	d := diag.Warnf(diag.MappingAbsent, "it has counters but no coverage mapping").InMember(b.Path, b.Member)
	if b.GNULinker != "" && b.NamesKey == 0 {
		return d.WithFix(keepSections).
			WithNote("the records and names are gone too, which is what --gc-sections does in GNU ld %s; "+
				"the object files still have them", b.GNULinker)
	}
	return d.WithFix("build it with %s, and pass the file as the linker wrote it", CoverageFlags).
		WithNote("it was built without -fcoverage-mapping, " +
			"or stripped by a tool such as llvm-strip that removes the __llvm_cov sections")
}

// NoProfile is the error for inputs without counts.
func NoProfile() *diag.Diagnostic {
	return diag.Errorf(diag.NoProfile, "no usable profile among the inputs").
		WithFix("run the instrumented program, and pass the .profraw files that it writes or their folder; " +
			"LLVM_PROFILE_FILE says where they go")
}

// ExplainNoProfile is NoProfile, with advice that fits the inputs. Those who give only memory have no .profraw to pass.
func (in *Inputs) ExplainNoProfile() *diag.Diagnostic {
	isIdle := func(run Run) bool { return run.File.Kind == input.RawProfile && len(run.Records) == 0 }
	if slices.ContainsFunc(in.Runs.All, isIdle) {
		return NoProfile().WithNote("a program ran that has no counters, like the test program of a crate without tests")
	}
	profiles := in.Set.OfKind(input.Profiles)
	if len(profiles) > 0 || len(in.Set.OfKind(input.Memory)) == 0 {
		return NoProfile()
	}
	return diag.Errorf(diag.NoProfile, "no counts could be taken from the memory that was given").
		WithFix("pass the very binary that ran, and memory that holds all of its counters, taken after it ran")
}

// NoMapping is the error for inputs without code to report on.
func NoMapping() *diag.Diagnostic {
	return diag.Errorf(diag.NoMapping, "no coverage mapping among the inputs").
		WithFix("pass the binaries that wrote the profiles, or their folder; they must be built with %s", CoverageFlags)
}

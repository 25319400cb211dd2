package pgo

import (
	"context"
	"io"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/sample"
)

// sinceSampledVTables is the first LLVM release that reads the virtual tables of a sample profile.
const sinceSampledVTables = 22

// MergedSamples is a sum of sample profiles, and how it is to be written.
type MergedSamples struct {
	*sample.Profile
	Options sampleprof.Options
}

// Write writes the sum.
func (m *MergedSamples) Write(out io.Writer) error {
	return sampleprof.Write(context.Background(), out, m.Profile, &m.Options)
}

// CheckSampleKinds returns an error if the files do not add up, and else nil.
func CheckSampleKinds(files []load.SampleFile) *diag.Diagnostic {
	for _, file := range files {
		if conflict := files[0].Conflict(file.Traits); conflict != nil {
			return diag.Errorf(diag.KindsMixed, "it does not add up with %s: %v", files[0].Input.Path, conflict).
				In(file.Input.Path).WithFix("merge each kind apart, or make all of them with the same flags")
		}
	}
	return nil
}

// MergeSamples adds up sample profiles that have passed CheckSampleKinds. Of the policy it uses Text and Release.
// If one file has only the hashes of names, it replaces the names in the others by theirs, so that they meet.
func MergeSamples(ctx context.Context, files []load.SampleFile, policy *Policy) (*MergedSamples, diag.List) {
	anyHashed := slices.ContainsFunc(files, func(file load.SampleFile) bool { return file.Hashed })
	var inputs []sample.Input
	for _, file := range files {
		profile := file.Profile
		if anyHashed && !profile.Hashed {
			profile = withHashedNames(ctx, profile)
		}
		inputs = append(inputs, sample.Input{Profile: profile, Weight: file.Input.Weight})
	}
	sum, troubles := sample.Merge(ctx, inputs)
	merged := &MergedSamples{sum, sampleprof.Options{Encoding: sampleprof.Extensible, MD5: anyHashed}}
	problems := explainTroubles(files, troubles)
	dropped := func(what, fix string) {
		problems = append(problems, diag.Warnf(diag.DataDropped, "%s", what).WithFix("%s", fix))
	}
	switch {
	case policy.Text:
		merged.Options.Encoding = sampleprof.Text
		if sum.Hashed || sum.Partial || sum.FlowSensitive || len(sum.Symbols) > 0 {
			dropped("text cannot hold hashed names, a symbol list, or the marks of a partial or flow-sensitive profile",
				"for a compiler, merge without --text")
		}
	case !sum.HasVTables():
	case policy.Release != 0 && policy.Release < sinceSampledVTables:
		dropped("that release cannot read the counts of virtual tables, so they are left out", "use llvm-22 or later")
	default:
		merged.Options.VTables = true
	}
	return merged, problems
}

func withHashedNames(ctx context.Context, p *sample.Profile) *sample.Profile {
	copied, _ := sample.Merge(ctx, []sample.Input{{Profile: p, Weight: 1}})
	copied.Rename(func(name sample.Name) sample.Name { return sample.HashedName(name.Hash()) })
	return copied
}

// explainTroubles returns a warning for each file and kind of trouble.
func explainTroubles(files []load.SampleFile, troubles []sample.Problem) diag.List {
	overflowed, mismatched := make([][]string, len(files)), make([][]string, len(files))
	for _, problem := range troubles {
		titles := overflowed
		if problem.Trouble == sample.ChecksumMismatch {
			titles = mismatched
		}
		titles[problem.Input] = append(titles[problem.Input], problem.Function.Title())
	}
	var problems diag.List
	for i, file := range files {
		overflow := diag.Warnf(diag.CounterOverflow, "some sums stop at the largest count").
			In(file.Input.Path).WithItems(overflowed[i]).WithFix("use smaller weights")
		mismatch := diag.Warnf(diag.CounterMismatch,
			"samples are left out whose checksum is not that of an earlier profile").
			In(file.Input.Path).WithItems(mismatched[i]).Lost().WithFix("merge only the profiles of one build")
		problems = slices.Concat(problems, overflow.IfAny(), mismatch.IfAny())
	}
	return problems
}

package llvmcompat

import (
	"context"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/sample"
)

// SampleLayout is where a sample profile keeps what a function did for one caller.
type SampleLayout string

// The layouts, as llvm-profdata spells them. The empty one keeps that of the inputs.
const (
	NestedLayout SampleLayout = "nest"
	FlatLayout   SampleLayout = "flat"
)

// SampleConversion is what to do to a sum of sample profiles.
type SampleConversion struct {
	// Trim's threshold comes from Hotness.
	Trim    sample.Trim
	Hotness profile.Hotness
	Layout  SampleLayout
	// KeepBases is for NestedLayout; see sample.Profile.Nested.
	KeepBases bool
}

// MergeSamples adds profiles up, trims the sum, and then changes its layout.
func MergeSamples(ctx context.Context, inputs []sample.Input, c SampleConversion) (*sample.Profile, []sample.Problem) {
	// In a flat layout the first copy of a function gives it its attributes, so there the order must be LLVM's.
	if c.Layout == FlatLayout {
		inputs = inputsInTableOrder(inputs)
	}
	sum, problems := sample.Merge(ctx, inputs)
	if c.Layout == FlatLayout {
		sum = inTableOrder(sum)
	}
	if c.Trim.Shorten || c.Trim.Drop {
		summary := sum.Summarize(sample.DefaultCutoffs)
		c.Trim.ColdBelow = c.Hotness.Cold(summary.Thresholds())
		sum = sum.Trimmed(c.Trim)
	}
	switch c.Layout {
	case FlatLayout:
		sum = sum.Flattened()
	case NestedLayout:
		sum = sum.Nested(c.KeepBases)
	}
	return sum, problems
}

func inputsInTableOrder(inputs []sample.Input) []sample.Input {
	ordered := make([]sample.Input, len(inputs))
	for i, input := range inputs {
		ordered[i] = sample.Input{Profile: inTableOrder(input.Profile), Weight: input.Weight}
	}
	return ordered
}

package llvm

import (
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/pgo"
)

// supplementOptions are the flags of "llvm-profdata merge" that correct an instrumented profile by samples.
type supplementOptions struct {
	pgo.Supplement
	path string
}

func (o *supplementOptions) declare(s *flagSet) {
	o.MinCounters, o.MaxZeros = 10, 0.7
	s.text(&o.path, "supplement-instr-with-sample", "<file>", "Raise the cold functions that are warm in these samples")
	s.number(&o.MinCounters, "suppl-min-size-threshold", "Raise no function with fewer counters; the default is 10")
	s.decimal(&o.MaxZeros, "zero-counter-threshold",
		"Only mark a function that has a larger share of zeros; the default is 0.7")
	s.number(&o.ColdCount, "instr-prof-cold-threshold", "The largest count of a function that may be raised")
}

// readSupplement gives the request the samples of -supplement-instr-with-sample, if there are any.
func (o *mergeOptions) readSupplement(t *tool) error {
	switch inputs := o.request.Inputs; {
	case o.supplement.path == "":
		return nil
	case o.kind == "sample":
		return t.failf("-supplement-instr-with-sample can only work with -instr. ")
	case len(inputs) != 1:
		return t.failf("expect one input to be an instr profile")
	case inputs[0].Weight != 1:
		return t.failf("expect instr profile doesn't have weight")
	}
	file, err := t.readSamples(o.supplement.path, o.samples.reading)
	if err != nil {
		return err
	}
	if file.Hashed {
		t.warnf("%s: its names are hashed, so as in LLVM no function matches", o.supplement.path)
	}
	samples := llvmcompat.DescribeSamples(file)
	o.supplement.Samples, o.supplement.Summary = samples.Profile, samples.Summary
	o.request.Supplement = &o.supplement.Supplement
	return nil
}

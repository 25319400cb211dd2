package llvm

import (
	"io"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render/llvmprof"
)

// sampleOverlapOptions are the flags of "llvm-profdata overlap" that only bear on sample profiles.
type sampleOverlapOptions struct {
	reading          llvmcompat.SampleReading
	hotness          profile.Hotness
	similarityCutoff uint64
}

func (o *sampleOverlapOptions) declare(s *flagSet) {
	s.sampleReading(&o.reading)
	s.hotness(&o.hotness)
	s.number(&o.similarityCutoff, "similarity-cutoff",
		"Also compare each sampled function whose similarity is below this, in millionths")
}

// overlapSamples is "llvm-profdata overlap --sample".
func (t *tool) overlapSamples(o *overlapOptions) error {
	var files []*llvmprof.SampleFile
	for _, path := range o.paths {
		file, err := t.readSamples(path, o.samples.reading)
		if err != nil {
			return err
		}
		files = append(files, llvmcompat.DescribeSamples(file))
	}
	base, test := files[0], files[1]
	switch {
	case base.Probes != test.Probes:
		return t.failf("cannot compare probe-based profile with non-probe-based profile")
	case base.Contexts != test.Contexts:
		return t.failf("cannot compare CS profile with non-CS profile")
	case base.Hashed != test.Hashed:
		t.warnf("only one profile has hashed names, so as in LLVM no function matches; merge the other with -use-md5")
	}
	overlap := llvmprof.SampleOverlap{
		Function:         o.Function,
		Cutoff:           o.Cutoff,
		SimilarityCutoff: o.samples.similarityCutoff,
		BaseHot:          o.samples.hotness.Hot(base.Summary.Thresholds()),
		TestHot:          o.samples.hotness.Hot(test.Summary.Thresholds()),
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error {
		return llvmprof.WriteSampleOverlap(w, base, test, &overlap)
	})
}

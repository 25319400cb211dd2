package llvm

import (
	"errors"
	"math"

	"github.com/profcov/profcov/internal/llvmcompat"
)

// sampleConversion declares the flags that trim a sum of sample profiles and change its layout, with their defaults.
func (s *flagSet) sampleConversion(to *llvmcompat.SampleConversion) {
	to.Trim.Frames = 1
	s.choice((*string)(&to.Layout), "convert-sample-profile-layout", "nest|flat",
		"Inline each context into its caller, or give each function one entry")
	s.boolean(&to.KeepBases, "generate-merged-base-profiles",
		"With nest, also add each context to its function's own entry")

	s.hotness(&to.Hotness)
	s.boolean(&to.Trim.Drop, "sample-trim-cold-context", "Leave out cold contexts")
	s.boolean(&to.Trim.Shorten, "sample-merge-cold-context", "Add up the cold contexts that end alike")
	s.add("sample-frame-depth-for-cold-context", "<uint>", "In how many frames; the default is 1", func(text string) error {
		frames, err := parseNumber(text)
		if err == nil && frames == 0 {
			return errors.New("a context has at least 1 frame")
		}
		to.Trim.Frames = int(min(frames, math.MaxInt32))
		return err
	})
}

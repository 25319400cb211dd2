package llvm

import (
	"errors"
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/load"
)

// discriminatorBits says how many bits of a flow-sensitive discriminator are set by the end of each pass.
var discriminatorBits = map[string]int{"Base": 8, "Pass1": 14, "Pass2": 20, "Pass3": 26, "PassLast": 32}

// sampleReading declares the flags of every subcommand that reads sample profiles.
func (s *flagSet) sampleReading(to *llvmcompat.SampleReading) {
	const passes = "Base|Pass1|Pass2|Pass3|PassLast"
	to.JoinsContexts = true
	s.boolean(&to.JoinsContexts, "profile-summary-contextless", "Find hot counts by function, not by context (default)")
	s.boolean(&to.FlowSensitive, "profile-isfs", "Text and plain binary samples have flow-sensitive discriminators")
	s.add("fs-discriminator-pass", passes, "Drop the discriminators of later passes", func(pass string) error {
		to.DiscriminatorBits = discriminatorBits[pass]
		if to.DiscriminatorBits == 0 {
			return fmt.Errorf("'%s' is not one of %s", pass, passes)
		}
		return nil
	})
}

// sampleWords is llvmWords for the problems of a sample profile.
var sampleWords = map[diag.Code]string{
	diag.ProfileTruncated: "Truncated profile data",
	diag.ProfileMalformed: "Malformed sample profile data",
	diag.ProfileVersion:   "Unsupported sample profile format version",
}

const unknownSampleWords = "Unrecognized sample profile encoding format"

// failf prints an error as LLVM's sample commands do, without the tool's name, and returns errExplained.
func (t *tool) failf(format string, args ...any) error {
	fmt.Fprintf(t.Err, "%s%s\n", t.label(diag.Error), diag.Printable(fmt.Sprintf(format, args...)))
	return errExplained
}

// explainSample says why a file could not be read, first in LLVM's words, and returns an error.
func (t *tool) explainSample(file load.SampleFile) error {
	path := file.Input.Path
	if syntax, isSyntax := errors.AsType[*sampleprof.SyntaxError](file.Err); isSyntax {
		return t.failf("%s:%d: %s", path, syntax.Line, syntax.Message)
	}
	if errors.Is(file.Err, sampleprof.ErrUnknownEncoding) {
		return t.failf("%s: %s", path, unknownSampleWords)
	}
	problem := diag.From(file.Err, diag.InputUnreadable).In(path)
	words, isDamage := sampleWords[problem.Code]
	if !isDamage {
		return problem
	}
	err := t.failf("%s: %s", path, words)
	t.Print(diag.List{problem})
	return err
}

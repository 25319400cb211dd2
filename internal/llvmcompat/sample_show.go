package llvmcompat

import (
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/render/llvmprof"
	"github.com/profcov/profcov/internal/sample"
)

// DescribeSamples returns a file that was read as llvm-profdata sees it: with its functions in LLVM's order,
// and with the summary that it stores, or else a new one.
func DescribeSamples(file load.SampleFile) *llvmprof.SampleFile {
	described := &llvmprof.SampleFile{Path: file.Input.Path, Profile: inTableOrder(file.Profile)}
	if file.Summary != nil {
		described.Summary = *file.Summary
	} else {
		described.Summary = file.Summarize(sample.DefaultCutoffs)
	}
	return described
}

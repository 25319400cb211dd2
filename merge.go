package profcov

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/pipeline"
)

// MergeOptions are the flags of profcov merge.
type MergeOptions struct {
	// Sparse leaves out the functions that never ran. That is right for coverage, and wrong for PGO.
	Sparse bool
	// Text asks for the text form, not an indexed profile.
	Text bool
	// Release is the LLVM release that will read an indexed profile. With 0, it follows from the inputs.
	Release int
	// Salvage merges what is sound even if some counts are lost.
	Salvage bool
	// Strict turns every warning into an error.
	Strict bool
}

// Merge adds up profiles, and folders of them, and writes the sum as compilers read it. Options may be nil.
// It returns the warnings and notes. Faults in the inputs that leave no result are an [*Error], and nothing is written.
func Merge(ctx context.Context, w io.Writer, paths []string, options *MergeOptions) ([]Diagnostic, error) {
	o := cmp.Or(options, new(MergeOptions))
	if o.Release != 0 && (o.Text || !profdata.IsRelease(o.Release)) {
		return nil, fmt.Errorf("profcov: Release takes %d to %d, and does not go with Text",
			profdata.OldestRelease, profdata.NewestRelease)
	}
	merged, problems := pipeline.Merge(par.Begin(ctx), &config.Options{
		Inputs: config.Inputs{Paths: paths},
		Merge:  config.Merge{Sparse: o.Sparse, Text: o.Text, Release: o.Release, Salvage: o.Salvage},
		Strict: o.Strict,
	})
	if err := failure(ctx, problems); err != nil {
		return nil, err
	}
	return diagnosticsOf(problems), merged.Write(w)
}

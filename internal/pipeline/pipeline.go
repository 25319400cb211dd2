// Package pipeline has a function for each of profcov's own operations. Each is a short list of
// stage calls, which the command line and the Go API share. It reads its options and changes none.
//
// The stages only describe problems. What they mean for the result is decided here, by one rule:
// the error of a single input becomes a warning once the other inputs are known to hold enough
// to go on with. A named path that does not exist stays an error, unless a merge is told to salvage.
//
// Each function returns diagnostics that are ready to show. The result is nil if one of them is an error.
package pipeline

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/source"
)

// reading is what an operation wants of its inputs.
type reading struct {
	// ignored and rewritable are as in input.Request.
	ignored, rewritable input.Kind
	// samples asks for sample profiles too.
	samples bool
	load.Options
}

// read finds and reads the inputs. The diagnostics are those of single inputs,
// except for the absent ones. If the inputs are nil, the last one says why.
func read(ctx context.Context, options *config.Options, wanted reading) (*load.Inputs, diag.List) {
	if options.Inputs.Since != "" {
		wanted.ignored |= countsOnDisk
	}
	set, unfound, err := input.Find(ctx, &input.Request{
		Inputs:     options.Inputs,
		Outputs:    options.OutputPaths(),
		Baseline:   options.Gate.Baseline,
		Ignored:    wanted.ignored,
		Rewritable: wanted.rewritable,
		Samples:    wanted.samples,
	})
	if err != nil {
		return nil, unfound.With(err)
	}
	if set.HasProcess() && wanted.ResolveSource == nil {
		// Even a merge needs the mappings, to correct the counts of functions that are running.
		wanted.ResolveSource = source.NewFinder(&options.Sources).Resolve
	}
	wanted.Recording = options.Inputs.Recording
	in, unread := load.Read(ctx, set, wanted.Options)
	if ctx.Err() != nil {
		return nil, unfound.With(ctx.Err())
	}
	problems := slices.Concat(options.Inputs.Problems, unfound, unread)
	if options.Inputs.Since == "" {
		return in, problems
	}
	later, ofSubtracting := subtractEarlier(ctx, in, options)
	return later, append(in.NameFunctions(ctx, problems), ofSubtracting...)
}

// conclude makes diagnostics ready to show, and applies --strict. The inputs may be nil.
func conclude(ctx context.Context, in *load.Inputs, options *config.Options, problems diag.List) diag.List {
	if in != nil {
		problems = in.NameFunctions(ctx, problems)
	}
	return problems.With(ctx.Err()).Advised(options.Advice).Settled(options.Strict)
}

// unlessFailed returns a result only if no diagnostic is an error.
func unlessFailed[T any](result *T, problems diag.List) (*T, diag.List) {
	if problems.Failed() {
		return nil, problems
	}
	return result, problems
}

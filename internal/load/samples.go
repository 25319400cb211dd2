package load

import (
	"context"
	"errors"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/progress"
)

// SampleFile is a sample profile, or why it cannot be read.
type SampleFile struct {
	// File is nil if there is an error.
	*sampleprof.File
	Input *input.File
	// Err is the system's, or one of those of sampleprof.Read.
	Err error
}

// ReadSamples reads sample profiles in parallel. The result has an item for each file, unless ctx ends.
func ReadSamples(ctx context.Context, files []*input.File) []SampleFile {
	read := make([]SampleFile, len(files))
	meter := progress.Begin(ctx, "reading", len(files))
	par.Each(ctx, len(files), func(_, i int) {
		result := &read[i]
		result.Input = files[i]
		result.Err = files[i].Borrow(func(data []byte) (err error) {
			result.File, err = sampleprof.Read(data)
			return err
		})
		meter.Step()
	})
	if ctx.Err() != nil {
		return nil
	}
	return read
}

// ReadSampleProfiles returns the sample profiles among the inputs that are sound, and an error for each of the others.
func (in *Inputs) ReadSampleProfiles(ctx context.Context) (sound []SampleFile, problems diag.List) {
	for _, file := range ReadSamples(ctx, in.Set.OfKind(input.SampleProfile)) {
		if file.Err == nil {
			sound = append(sound, file)
			continue
		}
		problem := diag.From(file.Err, diag.InputUnreadable)
		if _, isSyntax := errors.AsType[*sampleprof.SyntaxError](file.Err); isSyntax {
			problem = diag.Errorf(diag.ProfileMalformed, "%v", file.Err).
				WithFix("correct that line, or make the profile again")
		}
		problems = append(problems, problem.In(file.Input.Path).Lost())
	}
	return sound, problems
}

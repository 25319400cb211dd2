package report

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/render/lcovout"
)

// indexTests returns what each test ran, or nil if none of the outputs shows that.
func (r *Report) indexTests(ctx context.Context, outputs []config.Output) *pertest.Index {
	showsTests := func(output config.Output) bool {
		return output.Format == HTML || r.options.Tests.InLCOV && IsLCOV(output)
	}
	if r.Suite == nil || !slices.ContainsFunc(outputs, showsTests) {
		return nil
	}
	return r.Suite.Index(ctx, r.Suite.Stretches())
}

// IsLCOV reports an output that is a tracefile.
func IsLCOV(output config.Output) bool { return output.Format == "lcov" || output.Format == "lcov2" }

// lcovTestNames is nil unless tracefiles are to have a record for each test.
func (r *Report) lcovTestNames() []string {
	if r.Suite == nil || !r.options.Tests.InLCOV {
		return nil
	}
	return lcovout.TestNames(r.Suite.Names())
}

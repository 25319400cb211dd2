package pipeline_test

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/testkit"
)

// These run the hot loops on a small real build. bench/run measures whole commands on large ones.

// BenchmarkMerge uses LLVM's rules, under which a path that is given many times is read as many times.
func BenchmarkMerge(b *testing.B) {
	request := &llvmcompat.MergeRequest{
		Inputs:      slices.Repeat([]llvmcompat.WeightedPath{{Path: raw, Weight: 1}}, 1000),
		FailureMode: llvmcompat.FailOnAny,
	}
	for b.Loop() {
		merged, problems := llvmcompat.Merge(b.Context(), request)
		if merged == nil {
			b.Fatal(problems)
		}
		if err := merged.Write(io.Discard); err != nil {
			b.Fatal(err)
		}
	}
}

func loadReport(b *testing.B, sources config.Sources) *report.Report {
	options := optionsFor(binary, raw)
	options.Sources = sources
	options.FunctionNames = true
	r, problems := pipeline.Report(b.Context(), options, nil)
	if r == nil {
		b.Fatal(problems)
	}
	return r
}

func BenchmarkLoadReport(b *testing.B) {
	for b.Loop() {
		loadReport(b, config.Sources{})
	}
}

func BenchmarkFormats(b *testing.B) {
	r := loadReport(b, config.Sources{Root: testkit.Path("releases")})
	for _, format := range report.Formats() {
		b.Run(format.Name, func(b *testing.B) {
			outputs := []config.Output{{Format: format.Name, Path: filepath.Join(b.TempDir(), "out")}}
			for b.Loop() {
				if _, err := r.Publish(b.Context(), outputs, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

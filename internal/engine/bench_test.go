package engine

import (
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// These run the hot loops on a small real build. bench/run measures whole commands on large ones.

func benchRequest() Request {
	return Request{Paths: []string{testkit.Path("releases/llvm22/mcdc"), testkit.Path("releases/llvm22/mcdc.profraw")}}
}

func BenchmarkMerge(b *testing.B) {
	request := &LLVMMergeRequest{Inputs: slices.Repeat([]WeightedPath{{benchRequest().Paths[1], 1}}, 1000)}
	for b.Loop() {
		merged, problems := MergeLLVM(b.Context(), request)
		if merged == nil || merged.Write(io.Discard) != nil {
			b.Fatal(problems)
		}
	}
}

func BenchmarkLoadReport(b *testing.B) {
	for b.Loop() {
		if report, problems := LoadReport(b.Context(), &ReportRequest{Request: benchRequest(), Names: true}); report == nil {
			b.Fatal(problems)
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	report, problems := LoadReport(b.Context(), &ReportRequest{Request: benchRequest(), Names: true, SourceRoot: testkit.Path("releases")})
	if report == nil {
		b.Fatal(problems)
	}
	for _, format := range Formats() {
		b.Run(format.Name, func(b *testing.B) {
			outputs := []Output{{format, filepath.Join(b.TempDir(), "out")}}
			for b.Loop() {
				if err := report.Copy().Publish(b.Context(), outputs, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

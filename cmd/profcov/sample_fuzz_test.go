package main

import (
	"bytes"
	"context"
	"io"
	"testing"

	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/testkit"
)

var sampleWritings = []sampleprof.Options{
	{Encoding: sampleprof.Text},
	{Encoding: sampleprof.Binary},
	{Encoding: sampleprof.Extensible, VTables: true},
	{Encoding: sampleprof.Extensible, MD5: true, Split: true, Compress: true},
}

func FuzzSampleProfile(f *testing.F) {
	ctx := context.Background()
	for _, name := range []string{"samples/lines.txt", "samples/contexts.txt"} {
		file, err := sampleprof.Read(testkit.Read(f, name))
		must(f, err)
		for _, options := range sampleWritings {
			var seed bytes.Buffer
			if sampleprof.Write(ctx, &seed, file.Profile, &options) == nil {
				f.Add(seed.Bytes())
			}
		}
	}
	fuzzParser(f, func(data []byte) {
		file, err := sampleprof.Read(data)
		if err != nil {
			return
		}
		file.KeepDiscriminatorBits(8)
		sum, _ := sample.Merge(ctx, []sample.Input{{Profile: file.Profile, Weight: 1}, {Profile: file.Profile, Weight: 3}})
		// Errors are fine; only a panic is not.
		for _, options := range sampleWritings {
			_ = sampleprof.Write(ctx, io.Discard, sum, &options)
		}
	}, "samples/gcc.afdo")
}

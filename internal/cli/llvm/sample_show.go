package llvm

import (
	"io"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/render/llvmprof"
)

// sampleShowOptions are the flags of "llvm-profdata show" that only bear on sample profiles.
type sampleShowOptions struct {
	reading      llvmcompat.SampleReading
	onlySections bool
}

func (o *sampleShowOptions) declare(s *flagSet) {
	s.sampleReading(&o.reading)
	s.boolean(&o.onlySections, "show-sec-info-only", "List only the sections of an extensible sample profile")
}

// showSamples is "llvm-profdata show --sample".
func (t *tool) showSamples(o *profileShowOptions) error {
	show := llvmprof.SampleShow{
		Function:        o.Function,
		JSON:            o.json || o.format == "json",
		Symbols:         o.symbolList,
		DetailedSummary: o.DetailedSummary,
		HotFunctions:    o.HotFunctions,
		Top:             o.Top,
	}
	if o.AllFunctions && o.Function != "" {
		t.warnf("-function argument ignored: showing all functions")
		show.Function = ""
	}
	if o.format == "yaml" && !o.json {
		return t.failf("YAML output is not supported for sample profiles")
	}
	file, err := t.readSamples(o.paths[0], o.samples.reading)
	if err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error {
		switch {
		case o.samples.onlySections && file.Encoding == sampleprof.Extensible:
			return llvmprof.WriteSampleSections(w, file.Sections)
		case o.samples.onlySections:
			t.warnf("-show-sec-info-only is only supported for sample profile in extbinary format " +
				"and is ignored for other formats.")
			return nil
		case show.JSON && show.Function != "":
			return t.failf("the JSON format is supported only when all functions are to be printed")
		}
		return llvmprof.WriteSampleShow(w, llvmcompat.DescribeSamples(file), &show)
	})
}

// readSamples reads one sample profile, or prints why it cannot.
func (t *tool) readSamples(path string, reading llvmcompat.SampleReading) (load.SampleFile, error) {
	files := llvmcompat.ReadSamples(t.ctx, []llvmcompat.WeightedPath{{Path: path, Weight: 1}}, t.In, reading)
	switch {
	case t.ctx.Err() != nil:
		return load.SampleFile{}, t.ctx.Err()
	case len(files) != 1 || files[0].Input.Path != path:
		return load.SampleFile{}, t.failf("%s: expected one file with a sample profile", path)
	case files[0].Err != nil:
		return load.SampleFile{}, t.explainSample(files[0])
	}
	return files[0], nil
}

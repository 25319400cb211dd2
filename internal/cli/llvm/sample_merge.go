package llvm

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/sample"
)

// sampleMergeOptions are the flags of "llvm-profdata merge" that only bear on sample profiles.
type sampleMergeOptions struct {
	reading     llvmcompat.SampleReading
	conversion  llvmcompat.SampleConversion
	writing     sampleprof.Options
	partial     bool
	symbolFile  string
	dropSymbols bool
	sizeLimit   uint64
}

func (o *sampleMergeOptions) declare(s *flagSet) {
	s.sampleReading(&o.reading)
	s.sampleConversion(&o.conversion)
	s.boolean(&o.writing.Compress, "compress-all-sections", "Compress a sample profile")
	s.boolean(&o.writing.MD5, "use-md5", "Store only the hashes of the names in a sample profile")
	s.boolean(&o.writing.Split, "split-layout", "Set the sampled functions that have nothing inlined apart")
	s.boolean(&o.writing.VTables, "extbinary-write-vtable-type-prof", "Keep the virtual tables of a sample profile")
	s.boolean(&o.partial, "gen-partial-profile", "Mark that functions without samples need not be cold")
	s.text(&o.symbolFile, "prof-sym-list", "<file>", "A file with a function of the sampled binary on each line")
	s.boolean(&o.dropSymbols, "drop-profile-symbol-list", "Leave out the symbol lists of the sample profiles")
	s.number(&o.sizeLimit, "output-size-limit", "Leave out the coldest functions until a sample profile fits in bytes")
}

var sampleEncodings = map[string]sampleprof.Encoding{
	"":          sampleprof.Extensible,
	"extbinary": sampleprof.Extensible,
	"binary":    sampleprof.Binary,
	"text":      sampleprof.Text,
	"gcc":       sampleprof.GCC,
}

// mergeSamples is "llvm-profdata merge --sample".
func (t *tool) mergeSamples(o *mergeOptions) error {
	// Nearly all that a merge allocates is in use until its end, so collecting would only cost time.
	// Fitting a size limit is the exception: it encodes the profile many times.
	if o.samples.sizeLimit == 0 && t.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
	}
	if err := o.readRemapping(); err != nil {
		return err
	}
	inputs, paths, err := t.readSampleInputs(o)
	if err != nil {
		return err
	}
	sum, problems := llvmcompat.MergeSamples(t.ctx, inputs, o.samples.conversion)
	for _, problem := range problems {
		line := fmt.Sprintf("%s: %s: %s", paths[problem.Input], problem.Function.Title(), troubleWords[problem.Trouble])
		fmt.Fprintln(t.Err, diag.Printable(line))
	}
	if err := t.filterSamples(o, sum); err != nil {
		return err
	}
	return t.writeSamples(o, sum)
}

var troubleWords = map[sample.Trouble]string{
	sample.Overflow:         "Counter overflow",
	sample.ChecksumMismatch: "Function hash mismatch",
}

var conflictWords = map[error]string{
	sample.ErrMixedProbes:   "cannot merge probe-based profile with non-probe-based profile",
	sample.ErrMixedContexts: "cannot merge CS profile with non-CS profile",
}

// readSampleInputs returns the profiles to add up, and their paths. As in LLVM,
// the failure mode only passes over files that are no sample profiles, and never over damaged ones.
func (t *tool) readSampleInputs(o *mergeOptions) (inputs []sample.Input, paths []string, err error) {
	mayPassOver := llvmcompat.FailureMode(o.failureMode) != llvmcompat.FailOnAny
	for _, file := range llvmcompat.ReadSamples(t.ctx, o.request.Inputs, t.In, o.samples.reading) {
		switch {
		case mayPassOver && errors.Is(file.Err, sampleprof.ErrUnknownEncoding):
			t.warnf("%s: %s", file.Input.Path, unknownSampleWords)
			continue
		case file.Err != nil:
			return nil, nil, t.explainSample(file)
		case o.request.Rename != nil:
			t.Print(llvmcompat.RenameSamples(file, o.request.Rename))
		}
		inputs = append(inputs, sample.Input{Profile: file.Profile, Weight: file.Input.Weight})
		paths = append(paths, file.Input.Path)
		if conflict := inputs[0].Conflict(file.Traits); conflict != nil {
			return nil, nil, t.failf("%s", conflictWords[conflict])
		}
	}
	return inputs, paths, t.ctx.Err()
}

// filterSamples applies -function and -no-function to the sum.
func (t *tool) filterSamples(o *mergeOptions, sum *sample.Profile) error {
	if o.function == "" && o.noFunction == "" {
		return nil
	}
	wanted, wantedErr := compileSampleFilter(o.function)
	unwanted, unwantedErr := compileSampleFilter(o.noFunction)
	if err := errors.Join(wantedErr, unwantedErr); err != nil {
		return err
	}
	before := len(sum.Functions)
	sum.Functions = llvmcompat.FilterSamples(sum.Functions, wanted, unwanted)
	t.sayFiltered(before-len(sum.Functions), before)
	return nil
}

func compileSampleFilter(pattern string) (llvmcompat.SampleFilter, error) {
	re, err := compileFilter(pattern)
	if re == nil {
		return llvmcompat.SampleFilter{}, err
	}
	return llvmcompat.SampleFilter{Pattern: pattern, Match: re.MatchString}, nil
}

// writeSamples writes the sum as the flags ask. As in LLVM, it is partial only if they say so.
func (t *tool) writeSamples(o *mergeOptions, sum *sample.Profile) error {
	writing := &o.samples.writing
	writing.Encoding = sampleEncodings[o.format]
	if writing.Check(sum.Traits) != nil {
		return t.failf("%s: Profile encoding format unsupported for writing operations", o.output)
	}
	sum.Partial = o.samples.partial
	if err := o.samples.listSymbols(t, sum); err != nil {
		return err
	}
	o.samples.warnOfLosses(t, sum)
	if o.samples.sizeLimit == 0 {
		return fileio.WriteFile(o.output, t.Out, func(out io.Writer) error {
			return sampleprof.Write(t.ctx, out, sum, writing)
		})
	}
	data, err := sampleprof.EncodeWithin(t.ctx, sum, writing, o.samples.sizeLimit)
	if errors.Is(err, sampleprof.ErrTooLarge) {
		return t.failf("Too much profile data")
	}
	if err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// listSymbols applies -drop-profile-symbol-list and -prof-sym-list to the sum.
func (o *sampleMergeOptions) listSymbols(t *tool, sum *sample.Profile) error {
	if o.dropSymbols {
		sum.Symbols = nil
	}
	if o.symbolFile == "" {
		return nil
	}
	data, err := fileio.ReadFile(o.symbolFile, t.In)
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	for line := range strings.Lines(fileio.Text(data)) {
		if symbol := strings.TrimSpace(line); symbol != "" {
			sum.Symbols = append(sum.Symbols, symbol)
		}
	}
	slices.Sort(sum.Symbols)
	sum.Symbols = slices.Compact(sum.Symbols)
	return nil
}

// warnOfLosses names what the chosen encoding cannot hold.
func (o *sampleMergeOptions) warnOfLosses(t *tool, sum *sample.Profile) {
	encoding := o.writing.Encoding
	keepsHashes := encoding == sampleprof.Extensible && o.writing.MD5
	if sum.Hashed && !keepsHashes && encoding != sampleprof.Text {
		t.Print(diag.List{diag.Warnf(diag.DataDropped,
			"as in LLVM 22, hashed names are written as numbers, which a compiler matches with no function").
			WithFix("add -extbinary -use-md5")})
	}
	if encoding == sampleprof.Extensible {
		return
	}
	ignored := func(isGiven bool, flag string) {
		if isGiven {
			t.warnf("-%s is ignored. Specify -extbinary to enable it", flag)
		}
	}
	ignored(o.writing.Split && encoding != sampleprof.Text, "split-layout")
	if len(sum.Symbols) > 0 {
		t.warnf("Profile Symbol list is not empty but the output format is not ExtBinary format. " +
			"The list will be lost in the output. ")
	}
	ignored(o.writing.Compress, "compress-all-section")
	ignored(o.writing.MD5, "use-md5")
	ignored(o.partial, "gen-partial-profile")
}

package llvm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/profile"
)

// mergeOptions is the command line of "llvm-profdata merge".
type mergeOptions struct {
	flagSet
	// request is filled partly by flags, and partly from the fields below.
	request llvmcompat.MergeRequest

	// The three ways to name inputs: PATH, -weighted-input=WEIGHT,PATH, and a file that lists either.
	plain, weighted []string
	listFile        string
	dumpInputs      bool

	output      string
	format      string
	kind        string
	failureMode string

	// Which functions to keep, and under which names.
	function, noFunction string
	remappingFile        string

	correlation correlationOptions

	traceCount, traceLength uint64
	heapVersion             string
	previousVersion         bool
	randomHotness           bool
	hotnessSeed             uint64

	samples    sampleMergeOptions
	supplement supplementOptions
}

func newMergeOptions() *mergeOptions {
	o := &mergeOptions{
		output:      "-",
		failureMode: "any",
		heapVersion: strconv.Itoa(memprof.DefaultVersion),
		traceCount:  profile.DefaultTraceCount,
		traceLength: profile.DefaultTraceLength,
	}
	o.overview = "Add profiles up"
	o.usage = "[options] <file or folder>..."
	o.positional = func(arg string) { o.plain = append(o.plain, arg) }
	o.text(&o.output, "output o", "<file>", "The output file")
	o.text(&o.listFile, "input-files f", "<file>", "A file with [<weight>,]<path> on each line")
	o.list(&o.weighted, "weighted-input", "<weight>,<file>", "An input that counts several times")
	o.boolean(&o.dumpInputs, "dump-input-file-list", "List the inputs with their weights, and stop")

	o.oneOf(&o.format, map[string]string{
		"binary":    "Write an indexed profile, or the plain binary encoding of samples",
		"extbinary": "Write an indexed profile, or the extensible encoding of samples (default)",
		"text":      "Write the text form",
		"gcc":       "Refused, as in LLVM",
	})
	o.oneOf(&o.kind, map[string]string{
		"instr":  "The inputs come from instrumentation (default)",
		"sample": "The inputs come from sampling",
	})
	o.boolean(&o.previousVersion, "write-prev-version", "Write indexed version 11, which LLVM 18 reads")
	o.boolean(&o.request.Sparse, "sparse", "Leave out functions that never ran")
	o.choice(&o.failureMode, "failure-mode", "any|all|warn", "Fail if any input is bad (default), if all are, or never")

	o.text(&o.function, "function", "<regex>", "Keep only the functions that match")
	o.text(&o.noFunction, "no-function", "<regex>", "Leave out the functions that match")
	o.text(&o.remappingFile, "remapping-file r", "<file>", "A file with an old and a new name on each line")
	o.correlation.declare(&o.flagSet)
	o.boolean(&o.request.KeepVTables, "keep-vtable-symbols", "Keep the names of virtual tables")

	o.number(&o.traceCount, "temporal-profile-trace-reservoir-size", "The most temporal traces to keep")
	o.number(&o.traceLength, "temporal-profile-max-trace-length", "The most functions to keep of each trace")

	o.text(&o.request.HeapBinary, "profiled-binary", "<file>", "The binary that wrote the raw heap profiles")
	o.choice(&o.heapVersion, "memprof-version", "2|3|4", "The version of the heap profile; the default is 3")
	o.boolean(&o.request.HeapEncoding.AllFields, "memprof-full-schema", "Keep all statistics of the heap profile")
	o.boolean(&o.randomHotness, "memprof-random-hotness", "Make each allocation cold or not at random, for tests")
	o.number(&o.hotnessSeed, "memprof-random-hotness-seed", "The seed for that; the default is the time")

	o.supplement.declare(&o.flagSet)
	o.threads()
	o.samples.declare(&o.flagSet)
	o.inertValues("max-debug-info-correlation-warnings")
	return o
}

// merge is "llvm-profdata merge". If it fails, the output is left as it was.
func (t *tool) merge(args []string) error {
	o := newMergeOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if err := o.listInputs(t); err != nil {
		return err
	}
	if o.dumpInputs {
		for _, input := range o.request.Inputs {
			fmt.Fprintf(t.Out, "%d,%s\n", input.Weight, input.Path)
		}
		return nil
	}
	if err := o.readSupplement(t); err != nil {
		return err
	}
	if o.kind == "sample" {
		return t.mergeSamples(o)
	}
	if err := o.completeRequest(t); err != nil {
		return err
	}
	merged, problems := llvmcompat.Merge(t.ctx, &o.request)
	if merged != nil {
		t.sayConflicts(merged)
	}
	if merged != nil && o.request.Keep != nil {
		t.sayFiltered(merged.Filtered, merged.Functions)
	}
	if err := t.explain(problems); err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, merged.Write)
}

// completeRequest checks the flags, and fills in the parts of the request that no flag sets directly.
func (o *mergeOptions) completeRequest(t *tool) error {
	request := &o.request
	request.Stdin = t.In
	request.Release = t.release
	if o.previousVersion {
		// To LLVM, the previous version is always that of this release.
		const previousRelease = 18
		request.Release = min(cmp.Or(t.release, previousRelease), previousRelease)
	}
	if o.randomHotness {
		request.HotnessSeed = cmp.Or(uint32(o.hotnessSeed), uint32(time.Now().Unix()))
		fmt.Fprintf(t.Err, "random hotness seed = %d\n", request.HotnessSeed)
	}
	request.FailureMode = llvmcompat.FailureMode(o.failureMode)
	request.Text = o.format == "text"
	request.TraceCount = int(min(o.traceCount, math.MaxInt32))
	request.TraceLength = int(min(o.traceLength, math.MaxInt32))
	request.HeapEncoding.Version, _ = strconv.Atoi(o.heapVersion)
	return cmp.Or(o.check(), o.readRemapping(), o.compileFilters(), o.correlation.apply(t, request))
}

// check refuses an output that cannot be written.
func (o *mergeOptions) check() error {
	switch {
	case o.format == "gcc":
		return errors.New("unknown format is specified")
	case o.output == "-" && o.format != "text":
		return errors.New("cannot write indexed profdata format to stdout")
	}
	return nil
}

// readRemapping gives the request the "OLD NEW" lines of -remapping-file. The first line for a name wins.
func (o *mergeOptions) readRemapping() error {
	if o.remappingFile == "" {
		return nil
	}
	data, err := fileio.ReadFile(o.remappingFile, nil)
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	o.request.Rename = map[string]string{}
	for i, line := range fileio.Lines(fileio.Text(data)) {
		names := strings.Fields(line)
		if len(names) == 0 || strings.HasPrefix(names[0], "#") {
			continue
		}
		if len(names) != 2 {
			return withCause(fmt.Sprintf("%s:%d: unexpected line in remapping file", o.remappingFile, i+1),
				"expected 'old_symbol new_symbol', found '%s'", line)
		}
		oldName, newName := names[0], names[1]
		if _, isRepeat := o.request.Rename[oldName]; !isRepeat {
			o.request.Rename[oldName] = newName
		}
	}
	return nil
}

// compileFilters makes the request keep only the functions that match -function and do not match -no-function.
func (o *mergeOptions) compileFilters() error {
	if o.function == "" && o.noFunction == "" {
		return nil
	}
	wanted, err := compileFilter(o.function)
	if err != nil {
		return err
	}
	unwanted, err := compileFilter(o.noFunction)
	if err != nil {
		return err
	}
	o.request.Keep = func(name string) bool {
		if unwanted != nil && unwanted.MatchString(name) {
			return false
		}
		return wanted == nil || wanted.MatchString(name)
	}
	return nil
}

// compileFilter returns nil for an empty pattern.
func compileFilter(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	re, err := compileRegex(pattern)
	if err != nil {
		return nil, fmt.Errorf("'%s': %w", pattern, err)
	}
	return re, nil
}

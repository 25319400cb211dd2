package llvm

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
)

type mergeOptions struct {
	flagSet
	request                             engine.LLVMMergeRequest
	plain, weighted                     []string
	list, output, format, kind, failure string
	remapping, function, noFunction     string
	heapVersion                         string
	binary, debugInfo, supplement       string
	dumpInputs, debuginfod              bool
	traceCount, traceLength             uint64
}

func newMergeOptions() *mergeOptions {
	o := &mergeOptions{output: "-", failure: "any", traceCount: profile.DefaultTraceCount, traceLength: profile.DefaultTraceLength}
	o.overview, o.usage = "Add profiles up", "[options] <file or folder>..."
	o.positional = func(arg string) { o.plain = append(o.plain, arg) }
	o.text(&o.output, "output o", "<file>", "The output file")
	o.text(&o.list, "input-files f", "<file>", "A file with [<weight>,]<path> on each line")
	o.flagSet.list(&o.weighted, "weighted-input", "<weight>,<file>", "An input that counts several times")
	o.boolean(&o.dumpInputs, "dump-input-file-list", "List the inputs with their weights, and stop")
	o.oneOf(&o.format, map[string]string{"binary": "Write an indexed profile (default)", "extbinary": "The same", "text": "Write the text form", "gcc": "Not supported"})
	o.oneOf(&o.kind, map[string]string{"instr": "The inputs come from instrumentation (default)", "sample": "Not supported"})
	o.boolean(&o.request.Sparse, "sparse", "Leave out functions that never ran")
	o.choice(&o.failure, "failure-mode", "any|all|warn", "Fail if any input is bad (default), if all are, or never")
	o.text(&o.function, "function", "<regex>", "Keep only the functions that match")
	o.text(&o.noFunction, "no-function", "<regex>", "Leave out the functions that match")
	o.text(&o.remapping, "remapping-file r", "<file>", "A file with an old and a new name on each line")
	o.text(&o.binary, "binary-file", "<file>", "The binary, for -profile-correlate=binary")
	o.text(&o.debugInfo, "debug-info", "<file>", "The debug information, for -profile-correlate=debug-info")
	o.boolean(&o.debuginfod, "debuginfod", "Not supported if DEBUGINFOD_URLS is set")
	o.boolean(&o.request.KeepVTables, "keep-vtable-symbols", "Keep the names of virtual tables")
	o.number(&o.traceCount, "temporal-profile-trace-reservoir-size", "The most temporal traces to keep")
	o.number(&o.traceLength, "temporal-profile-max-trace-length", "The most functions to keep of each trace")
	o.text(&o.request.HeapBinary, "profiled-binary", "<file>", "The binary that wrote the raw heap profiles")
	o.choice(&o.heapVersion, "memprof-version", "2|3|4", "The version of the heap profile; the default is 3")
	o.boolean(&o.request.HeapEncoding.AllFields, "memprof-full-schema", "Keep all statistics of the heap profile")
	o.text(&o.supplement, "supplement-instr-with-sample", "<file>", "Not supported")
	o.threads()
	o.withoutEffect("compress-all-sections drop-profile-symbol-list gen-partial-profile sample-merge-cold-context sample-trim-cold-context split-layout use-md5",
		"convert-sample-profile-layout instr-prof-cold-threshold output-size-limit prof-sym-list sample-frame-depth-for-cold-context "+
			"suppl-min-size-threshold zero-counter-threshold max-debug-info-correlation-warnings")
	return o
}

// withoutEffect adds the flags that, in LLVM too, change no result for instrumentation profiles.
func (s *flagSet) withoutEffect(switches, valued string) {
	const help = "Has no effect on instrumentation profiles"
	for name := range strings.FieldsSeq(switches) {
		s.boolean(new(bool), name, help)
	}
	for name := range strings.FieldsSeq(valued) {
		s.text(new(string), name, "<value>", help)
	}
}

func (t *tool) merge(args []string) error {
	o := newMergeOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if err := o.listInputs(t); err != nil {
		return err
	}
	if o.dumpInputs {
		for _, in := range o.request.Inputs {
			fmt.Fprintf(t.Out, "%d,%s\n", in.Weight, in.Path)
		}
		return nil
	}
	if err := errors.Join(o.check(t), o.readRemapping(), o.compileFilters(), o.listBinaries()); err != nil {
		return err
	}
	r := &o.request
	r.Stdin, r.Release, r.FailureMode, r.Text = t.In, t.release, engine.FailureMode(o.failure), o.format == "text"
	r.TraceCount, r.TraceLength = int(min(o.traceCount, math.MaxInt32)), int(min(o.traceLength, math.MaxInt32))
	r.HeapEncoding.Version, _ = strconv.Atoi(o.heapVersion)
	merged, problems := engine.MergeLLVM(t.ctx, r)
	if err := t.explain(problems); err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, merged.Write)
}

func (o *mergeOptions) check(t *tool) error {
	switch {
	case o.kind == "sample" || o.format == "gcc" || o.supplement != "":
		return unsupported("sample profiles")
	case o.debuginfod && t.Getenv("DEBUGINFOD_URLS") != "":
		return unsupported("fetching binaries with -debuginfod")
	case o.output == "-" && o.format != "text":
		return errors.New("cannot write indexed profdata format to stdout")
	case o.binary != "" && o.debugInfo != "":
		return errors.New("expected only one of -debug-info and -binary-file")
	}
	return nil
}

func (o *mergeOptions) listBinaries() (err error) {
	// A dSYM bundle is a folder with the file in it.
	if path := o.binary + o.debugInfo; path != "" {
		o.request.Binaries, err = fileio.ListAsStored(inBundle(path))
	}
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	return nil
}

func inBundle(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path + "/Contents/Resources/DWARF"
	}
	return path
}

func (o *mergeOptions) listInputs(t *tool) error {
	var entries []string
	for _, path := range o.plain {
		entries = append(entries, "1,"+path)
	}
	if entries = append(entries, o.weighted...); o.list != "" {
		data, err := fileio.ReadFile(o.list, t.In)
		if err != nil {
			return diag.From(err, diag.InputUnreadable)
		}
		for _, line := range contentLines(data) {
			if !strings.Contains(line, ",") {
				line = "1," + line
			}
			entries = append(entries, line)
		}
	}
	for _, entry := range entries {
		if err := o.addInput(entry); err != nil {
			return err
		}
	}
	if len(o.request.Inputs) == 0 {
		return errors.New("no input files specified. See llvm-profdata merge -help")
	}
	return nil
}

// contentLines leaves out padding, comments and blank lines.
func contentLines(data []byte) (lines []string) {
	for _, line := range fileio.Lines(fileio.Text(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func (o *mergeOptions) addInput(entry string) error {
	number, path, _ := strings.Cut(entry, ",")
	weight, err := strconv.ParseUint(number, 10, 64)
	if err != nil || weight == 0 {
		return fmt.Errorf("input weight must be a positive integer, in '%s'; put '1,' before a path that has a comma", entry)
	}
	paths := []string{path}
	if path != "-" {
		if paths, err = fileio.ListAsStored(path); err != nil {
			return diag.From(err, diag.InputUnreadable)
		}
	}
	for _, path := range paths {
		o.request.Inputs = append(o.request.Inputs, engine.WeightedPath{Path: path, Weight: weight})
	}
	return nil
}

func (o *mergeOptions) readRemapping() error {
	if o.remapping == "" {
		return nil
	}
	data, err := fileio.ReadFile(o.remapping, nil)
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	o.request.Rename = map[string]string{}
	for _, line := range contentLines(data) {
		names := strings.Fields(line)
		if len(names) != 2 {
			return fmt.Errorf("%s: unexpected line in remapping file: expected 'old_symbol new_symbol', found '%s'", o.remapping, line)
		}
		if _, isRepeat := o.request.Rename[names[0]]; !isRepeat {
			o.request.Rename[names[0]] = names[1]
		}
	}
	return nil
}

func (o *mergeOptions) compileFilters() error {
	for _, filter := range []struct {
		pattern string
		keeps   bool
	}{{o.function, true}, {o.noFunction, false}} {
		if filter.pattern == "" {
			continue
		}
		re, err := compileRegex(filter.pattern)
		if err != nil {
			return fmt.Errorf("'%s': %w", filter.pattern, err)
		}
		earlier := o.request.Keep
		o.request.Keep = func(name string) bool {
			return re.MatchString(name) == filter.keeps && (earlier == nil || earlier(name))
		}
	}
	return nil
}

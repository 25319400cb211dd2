package llvm

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render/llvmprof"
)

// profileShowOptions is the command line of "llvm-profdata show".
type profileShowOptions struct {
	flagSet
	llvmprof.Show
	paths  []string
	output string
	kind   string
	format string
	json   bool

	heapBinary string
	debugInfo  string
	symbolList bool
	samples    sampleShowOptions
}

func newProfileShowOptions() *profileShowOptions {
	o := &profileShowOptions{output: "-", format: "text"}
	o.overview = "Describe a profile"
	o.usage = "[options] <file>"
	o.positional = func(arg string) { o.paths = append(o.paths, arg) }
	o.text(&o.output, "output o", "<file>", "The output file")
	o.oneOf(&o.kind, map[string]string{
		"instr":  "Show an instrumentation profile (default)",
		"memory": "Show a heap profile",
		"sample": "Show a sample profile",
	})
	o.text(&o.heapBinary, "profiled-binary", "<file>", "The binary that wrote a raw heap profile")

	o.boolean(&o.AllFunctions, "all-functions", "Show every function")
	o.text(&o.Function, "function", "<text>", "Show the functions whose names hold this")
	o.boolean(&o.Counts, "counts", "Show their counters")
	o.boolean(&o.Sites[profile.CallTargets], "ic-targets", "Show the targets of their indirect calls")
	o.boolean(&o.Sites[profile.MemOpSizes], "memop-sizes", "Show the sizes of their memory operations")
	o.boolean(&o.Sites[profile.VTableTargets], "show-vtables", "Show the virtual tables that they call through")
	o.boolean(&o.Text, "text", "Show them in the text form")
	o.boolean(&o.ContextSensitive, "showcs", "Show the context-sensitive records")
	o.boolean(&o.Covered, "covered", "List only the names of the functions that ran")
	o.number(&o.Cutoff, "value-cutoff", "Leave out the functions whose counts are all below this")
	o.boolean(&o.OnlyBelowCutoff, "list-below-cutoff", "List only those functions")

	o.number(&o.Top, "topn", "List this many functions with the largest counts")
	o.boolean(&o.HotFunctions, "hot-func-list", "List the hot functions")
	o.boolean(&o.DetailedSummary, "detailed-summary", "Show the thresholds of hotness")
	o.add("detailed-summary-cutoffs", "<800000,...>", "Their shares of all counts, in millionths", o.addCutoffs)
	o.hotness(&o.Hotness)

	o.boolean(&o.BuildIDs, "binary-ids", "Show the build IDs")
	o.boolean(&o.Version, "profile-version", "Show the version of the format")
	o.boolean(&o.Traces, "temporal-profile-traces", "Show the temporal traces")
	o.text(&o.debugInfo, "debug-info", "<file>", "Show the functions in debug information, in place of a profile")
	o.choice(&o.format, "show-format", "text|json|yaml", "The output format, where there is a choice")
	o.boolean(&o.json, "json", "The same as --show-format=json")
	o.boolean(&o.symbolList, "show-prof-sym-list", "List the symbols of a sample profile, or of -debug-info")
	o.samples.declare(&o.flagSet)
	o.inertValues("max-debug-info-correlation-warnings")
	return o
}

// addCutoffs takes a list of numbers with commas between them.
func (o *profileShowOptions) addCutoffs(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		cutoff, err := parseNumber(word)
		if err != nil {
			return err
		}
		o.SummaryCutoffs = append(o.SummaryCutoffs, cutoff)
	}
	return nil
}

// showProfile is "llvm-profdata show". It describes a profile of any kind, or debug information.
func (t *tool) showProfile(args []string) error {
	o := newProfileShowOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	switch {
	case o.kind != "sample" && (o.json || o.format == "json"):
		return errors.New("JSON output is not supported for instr profiles")
	case o.debugInfo != "":
		return t.showProbes(o)
	case len(o.paths) == 0:
		return errors.New("the positional argument '<profdata-file>' is required unless '--debug-info' is provided")
	case len(o.paths) > 1:
		return errTooManyArguments
	case o.paths[0] == o.output && o.output != "-":
		return errSameFile
	case o.kind == "sample":
		return t.showSamples(o)
	case o.kind == "memory":
		return t.showHeap(o)
	case o.format == "yaml":
		return errors.New("YAML output is not supported for instr profiles")
	case o.AllFunctions && o.Function != "":
		t.warnf("-function argument ignored: showing all functions")
	}
	file, err := t.readProfile(o.paths[0])
	if err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error { return llvmprof.WriteShow(w, file, &o.Show) })
}

// showHeap writes a heap profile as YAML.
func (t *tool) showHeap(o *profileShowOptions) error {
	heap, problems := llvmcompat.ReadHeap(t.ctx, o.paths[0], o.heapBinary, t.In)
	if err := t.explain(problems); err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error {
		return memprof.WriteYAML(w, heap.Profile, heap.Names)
	})
}

// showProbes describes the records that -profile-correlate=debug-info put into debug information.
func (t *tool) showProbes(o *profileShowOptions) error {
	// If nothing is found, reading the path as it was given fails with the reason.
	path := o.debugInfo
	if files, _ := fileio.ListAsStored(inBundle(path)); len(files) > 0 {
		path = files[0]
	}
	probes, err := llvmcompat.ReadProbes(path)
	if err != nil {
		return err
	}
	if o.format == "yaml" {
		return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error { return llvmprof.WriteProbes(w, probes) })
	}

	var nameLines []string
	for _, probe := range probes {
		nameLines = append(nameLines, probe.Name+"\n")
	}
	slices.Sort(nameLines)
	nameLines = slices.Compact(nameLines)
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error {
		if o.symbolList {
			fmt.Fprint(w, strings.Join(nameLines, ""))
		}
		if o.DetailedSummary {
			fmt.Fprintf(w, "Counters section size: 0x%X bytes\n", probes[0].SectionSize)
		}
		_, err := fmt.Fprintf(w, "Found %d functions\n", len(nameLines))
		return err
	})
}

// readProfile reads a profile with its records in the order of the file, and prints its problems.
func (t *tool) readProfile(path string) (*llvmprof.File, error) {
	parts, names, problems := llvmcompat.ReadAsStored(t.ctx, path, t.In)
	if err := t.explain(problems); err != nil {
		return nil, err
	}
	return &llvmprof.File{Path: path, Parts: parts, Names: names}, nil
}

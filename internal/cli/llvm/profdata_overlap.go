package llvm

import (
	"io"
	"math"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/llvmprof"
)

// overlapOptions is the command line of "llvm-profdata overlap".
type overlapOptions struct {
	flagSet
	llvmprof.Overlap
	paths   []string
	output  string
	kind    string
	samples sampleOverlapOptions
}

func newOverlapOptions() *overlapOptions {
	o := &overlapOptions{output: "-"}
	o.Cutoff = math.MaxUint64
	o.overview = "Say how alike two profiles are"
	o.usage = "[options] <base profile> <test profile>"
	o.positional = func(arg string) { o.paths = append(o.paths, arg) }
	o.text(&o.output, "output o", "<file>", "The output file")
	o.oneOf(&o.kind, map[string]string{
		"instr":  "Compare instrumentation profiles (default)",
		"sample": "Compare sample profiles",
	})
	o.boolean(&o.ContextSensitive, "cs", "Compare the context-sensitive records")
	o.text(&o.Function, "function", "<text>", "Also compare each function whose name holds this")
	o.number(&o.Cutoff, "value-cutoff", "Also compare each function that has a count of at least this")
	o.samples.declare(&o.flagSet)
	return o
}

// overlap is "llvm-profdata overlap", which says how alike two profiles are.
func (t *tool) overlap(args []string) error {
	o := newOverlapOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if len(o.paths) < 2 {
		return syntaxError("Not enough positional command line arguments specified!")
	}
	if len(o.paths) > 2 {
		return errTooManyArguments
	}
	if o.kind == "sample" {
		return t.overlapSamples(o)
	}
	base, err := t.readProfile(o.paths[0])
	if err != nil {
		return err
	}
	test, err := t.readProfile(o.paths[1])
	if err != nil {
		return err
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error {
		return llvmprof.WriteOverlap(w, t.Err, base, test, &o.Overlap)
	})
}

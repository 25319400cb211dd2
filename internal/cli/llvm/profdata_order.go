package llvm

import (
	"errors"
	"fmt"
	"io"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/llvmprof"
	"github.com/profcov/profcov/internal/startup"
)

// orderOptions is the command line of "llvm-profdata order".
type orderOptions struct {
	flagSet
	paths      []string
	output     string
	testTraces uint64
}

func newOrderOptions() *orderOptions {
	o := &orderOptions{output: "-"}
	o.overview = "Order functions for a start with few page faults"
	o.usage = "[options] <file>"
	o.positional = func(arg string) { o.paths = append(o.paths, arg) }
	o.text(&o.output, "output o", "<file>", "The output file")
	o.number(&o.testTraces, "num-test-traces", "Keep this many of the last traces aside, and measure the order by them")
	return o
}

// order is "llvm-profdata order", which turns temporal traces into a list of symbols for the linker.
func (t *tool) order(args []string) error {
	o := newOrderOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if len(o.paths) != 1 {
		return errors.New("one profile is required")
	}
	if o.paths[0] == o.output && o.output != "-" {
		return errSameFile
	}
	file, err := t.readProfile(o.paths[0])
	if err != nil {
		return err
	}
	traces := file.AllTraces().Sample
	if o.testTraces > 0 && o.testTraces >= uint64(len(traces)) {
		return fmt.Errorf("--num-test-traces must be smaller than the total number of traces: "+
			"expected: < %d, actual: %d", len(traces), o.testTraces)
	}

	firstTest := len(traces) - int(o.testTraces)
	order := llvmprof.Order{Functions: startup.Order(traces[:firstTest])}
	if o.testTraces > 0 {
		area := startup.FaultArea(order.Functions, traces[firstTest:])
		order.FaultArea = &area
	}
	return fileio.WriteFile(o.output, t.Out, func(w io.Writer) error { return llvmprof.WriteOrder(w, file, &order) })
}

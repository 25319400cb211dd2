package llvmprof

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/profile"
)

// Order is the result of llvm-profdata order.
type Order struct {
	// Functions has name hashes.
	Functions []uint64
	// FaultArea is how well the order did on the traces that were kept aside, or nil if none were.
	FaultArea *uint64
}

// AllTraces returns the temporal traces of all parts of the file.
func (f *File) AllTraces() (all profile.Traces) {
	for _, part := range f.Parts {
		all.Sample = append(all.Sample, part.Traces.Sample...)
		all.Seen += part.Traces.Seen
	}
	return all
}

// WriteOrder writes a list of symbols for a linker. A local function has its file in a comment before it.
func WriteOrder(out io.Writer, file *File, order *Order) error {
	var text bytes.Buffer
	fmt.Fprintf(&text, "# Ordered %d functions\n", len(order.Functions))
	if order.FaultArea != nil {
		fmt.Fprintf(&text, "# Total area under the page fault curve: %e\n", float32(*order.FaultArea))
	}
	text.WriteString(`# Warning: Mach-O may prefix symbols with "_" depending on the linkage and this output does ` +
		"not take that into account. Some post-processing may be required before passing to the linker via " +
		"-order_file.\n")
	for _, nameHash := range order.Functions {
		name, _ := file.Names.Lookup(nameHash)
		if path, symbol, _ := strings.Cut(name, ";"); symbol != "" {
			name = symbol
			if path != "" {
				fmt.Fprintf(&text, "# %s\n", path)
			}
		}
		fmt.Fprintln(&text, name)
	}
	_, err := text.WriteTo(out)
	return err
}

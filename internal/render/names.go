package render

import (
	"fmt"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// Namer names the functions of one file after another. It belongs to one goroutine and reuses its storage.
// The zero value is ready.
type Namer struct {
	names []string
	taken map[string]bool
}

// Names returns a demangled name for each function, in a list that lasts until the next call. The readers of
// some formats take equal names for one function, so a repeated name gets its position: "f [12:5]".
func (n *Namer) Names(functions []cover.Function, table *symtab.Table) []string {
	// Clearing a map takes as long as it once was large.
	if n.taken == nil || len(n.taken) > 4*len(functions) {
		n.taken = make(map[string]bool, len(functions))
	}
	clear(n.taken)
	n.names = cover.AppendSymbols(n.names[:0], functions, table)
	for i, symbol := range n.names {
		name := diag.Printable(table.Readable(symbol))
		if n.taken[name] {
			start := functions[i].Start
			name = fmt.Sprintf("%s [%d:%d]", name, start.Line(), start.Column())
		}
		n.names[i] = name
		n.taken[name] = true
	}
	return n.names
}

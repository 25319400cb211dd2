// Package console is the process's surroundings, as both front ends use them.
package console

import (
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/term"

	"github.com/profcov/profcov/internal/diag"
)

// The exit statuses that a shell gives for the signals behind these events.
const (
	ExitInterrupted = 130
	ExitPipeClosed  = 141
)

// Console is the standard streams and the environment.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	// PassesOnSignals is set once signals are meant for a child process.
	PassesOnSignals atomic.Bool
}

// Width returns the width of the terminal that w writes to, or 0 if it is none.
func Width(w io.Writer) int {
	if file, isFile := w.(*os.File); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// IsTerminal reports whether a person is reading w.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Colors reports whether w should get colour when no flag says.
func (c *Console) Colors(w io.Writer) bool {
	return IsTerminal(w) && c.Getenv("NO_COLOR") == "" && c.Getenv("TERM") != "dumb"
}

// Print writes diagnostics to standard error.
func (c *Console) Print(problems diag.List) {
	diag.Printer{Color: c.Colors(c.Err)}.Print(c.Err, problems)
}

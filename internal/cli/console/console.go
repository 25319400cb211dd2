// Package console is the process's surroundings, as both front ends use them.
package console

import (
	"io"
	"os"
	"runtime/debug"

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

// Version is that of the module, or of the commit that was built.
func Version() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "(development build)"
}

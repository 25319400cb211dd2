// Package llvmcov writes llvm-cov's formats, byte for byte as LLVM 22 does: the tables of
// report, the annotated text of show, and the JSON and LCOV of export. The numbers come from
// llvmview. Scripts parse these formats, so their oddities are kept on purpose.
package llvmcov

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
)

// Selection is what to write about. The writers share it among goroutines and do not change it.
type Selection struct {
	*llvmview.Program
	// Files indexes Paths, in the order in which the user asked for them. It may have repeats.
	Files []uint32
	// Demangled has the names that an external demangler gave.
	Demangled map[string]string
	Color     bool
}

// DistinctFiles lists the files by path, each once.
func (s *Selection) DistinctFiles() []uint32 { return slices.Compact(s.filesByPath()) }

func (s *Selection) filesByPath() []uint32 {
	return slices.SortedFunc(slices.Values(s.Files), func(a, b uint32) int {
		return strings.Compare(s.Paths[a], s.Paths[b])
	})
}

func (s *Selection) displayName(f *llvmview.Function) string {
	name := s.Name(f)
	if demangled, has := s.Demangled[name]; has {
		return demangled
	}
	return name
}

// color is the parameter of a terminal's colour sequence.
type color string

const (
	plain   color = ""
	red     color = "31"
	green   color = "32"
	yellow  color = "33"
	magenta color = "35"
	cyan    color = "36"
	onRed   color = "41"
	onCyan  color = "46"
)

// paint colours even empty text, unlike render.Style.
func (s *Selection) paint(c color, text string) string {
	if !s.Color || c == plain {
		return text
	}
	return "\x1b[0;" + string(c) + "m" + text + "\x1b[0m"
}

package diag

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// How much of a long list is printed.
const (
	shownPerCode = 3
	shownItems   = 8
)

// The terminal's codes for the colour of each severity, and for none.
var severityColors = [...]string{Note: "\x1b[1;36m", Warning: "\x1b[1;33m", Error: "\x1b[1;31m"}

const resetColor = "\x1b[0m"

// Printer writes diagnostics for people.
type Printer struct {
	Color bool
	// All turns off the shortening of long lists.
	All bool
}

// Print writes a sorted list, a few lines for each cause.
func (p Printer) Print(w io.Writer, list List) {
	for len(list) > 0 {
		n := 1
		for n < len(list) && list[n].Code == list[0].Code && list[n].Severity == list[0].Severity {
			n++
		}
		p.printGroup(w, list[:n])
		list = list[n:]
	}
}

// printGroup writes the first few diagnostics of one cause.
func (p Printer) printGroup(w io.Writer, group List) {
	shown := group[:p.limit(len(group), shownPerCode)]
	for i, d := range shown {
		// Advice that the next entry repeats is given once, at the end.
		repeated := i+1 < len(shown) && shown[i+1].Fix == d.Fix
		p.printOne(w, d, !repeated)
	}
	if hidden := len(group) - len(shown); hidden > 0 {
		fmt.Fprintf(w, "  and %d more of this kind; profcov doctor lists them all\n", hidden)
	}
}

// limit returns how many of n things to show. It never hides just one, since saying so would take a line too.
func (p Printer) limit(n, most int) int {
	if p.All || n <= most+1 {
		return n
	}
	return most
}

func (p Printer) printOne(w io.Writer, d *Diagnostic, withFix bool) {
	label := fmt.Sprintf("%s[%s]", d.Severity, d.Code)
	if p.Color {
		label = severityColors[d.Severity] + label + resetColor
	}
	fmt.Fprintf(w, "%s: %s\n", label, Printable(d.Error()))
	shown := p.limit(len(d.Items), shownItems)
	for _, item := range d.Items[:shown] {
		fmt.Fprintf(w, "  %s\n", Printable(item))
	}
	if hidden := len(d.Items) - shown; hidden > 0 {
		fmt.Fprintf(w, "  and %d more\n", hidden)
	}
	for _, note := range d.Notes {
		fmt.Fprintf(w, "  note: %s\n", Printable(note))
	}
	if withFix && d.Fix != "" {
		fmt.Fprintf(w, "  fix: %s\n", Printable(d.Fix))
	}
}

// Printable replaces control characters, so that text from an input cannot
// drive the terminal or start a line of its own.
func Printable(text string) string {
	if isPlainASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// isPlainASCII spares most names the call that strings.Map makes for each character.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

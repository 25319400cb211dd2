package diag

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

const (
	shownPerCode = 3
	shownItems   = 8
)

// Printer writes diagnostics for people.
type Printer struct {
	Color bool
	// All turns off the shortening of long lists.
	All bool
}

// Print writes a sorted list, a few lines for each cause.
func (p Printer) Print(w io.Writer, list List) {
	for start := 0; start < len(list); {
		end := start
		for end < len(list) && list[end].Code == list[start].Code && list[end].Severity == list[start].Severity {
			end++
		}
		shown := p.limit(end-start, shownPerCode)
		for i := start; i < start+shown; i++ {
			// Advice that the next entry repeats is given once, at the end.
			repeated := i+1 < start+shown && list[i+1].Fix == list[i].Fix
			p.printOne(w, list[i], !repeated)
		}
		if hidden := end - start - shown; hidden > 0 {
			fmt.Fprintf(w, "  and %d more of this kind; profcov doctor lists them all\n", hidden)
		}
		start = end
	}
}

func (p Printer) limit(n, most int) int {
	if p.All || n <= most+1 {
		return n
	}
	return most
}

func (p Printer) printOne(w io.Writer, d *Diagnostic, withFix bool) {
	label := fmt.Sprintf("%s[%s]", d.Severity, d.Code)
	if p.Color {
		label = [...]string{"\x1b[1;36m", "\x1b[1;33m", "\x1b[1;31m"}[d.Severity] + label + "\x1b[0m"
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
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

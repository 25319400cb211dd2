package llvmprof

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/profcov/profcov/internal/format/probes"
)

// WriteProbes lists the functions that debug information describes, as YAML.
func WriteProbes(out io.Writer, all []probes.Probe) error {
	var text strings.Builder
	field := func(key, value string) { fmt.Fprintf(&text, "%-21s%s\n", key, value) }
	needsNoQuotes := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_^., -]*$`).MatchString
	textField := func(key, value string) {
		if needsNoQuotes(value) {
			field(key, value)
		} else if value != "" {
			field(key, "'"+strings.ReplaceAll(value, "'", "''")+"'")
		}
	}
	for _, p := range all {
		textField("  - Function Name:", p.Name)
		textField("    Linkage Name:", p.LinkageName)
		field("    CFG Hash:", fmt.Sprintf("0x%X", p.Hash))
		field("    Counter Offset:", fmt.Sprintf("0x%X", p.CountersAt))
		field("    Num Counters:", fmt.Sprint(p.Counters))
		textField("    File:", p.File)
		if p.Line != 0 {
			field("    Line:", fmt.Sprint(p.Line))
		}
	}
	_, err := fmt.Fprintf(out, "---\nProbes:\n%s...\n", &text)
	return err
}

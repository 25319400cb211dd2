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
	isPlain := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_^., -]*$`).MatchString
	var text strings.Builder
	field := func(key, value string) {
		if value != "" && !isPlain(value) {
			value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		if value != "" {
			fmt.Fprintf(&text, "%-21s%s\n", key, value)
		}
	}
	for _, p := range all {
		field("  - Function Name:", p.Name)
		field("    Linkage Name:", p.LinkageName)
		fmt.Fprintf(&text, "    CFG Hash:        0x%X\n    Counter Offset:  0x%X\n    Num Counters:    %d\n", p.Hash, p.CountersAt, p.Counters)
		if field("    File:", p.File); p.Line != 0 {
			fmt.Fprintf(&text, "    Line:            %d\n", p.Line)
		}
	}
	_, err := fmt.Fprintf(out, "---\nProbes:\n%s...\n", &text)
	return err
}

// Package services writes the formats that CI services read: Cobertura, Sonar, Codecov and
// Markdown. Each is a render.Renderer for one report. Their paths are relative to the repository.
package services

import (
	"encoding/xml"
	"strings"

	"github.com/profcov/profcov/internal/render"
)

// escaped suits both attributes and text. It replaces what XML cannot hold.
func escaped(text string) string {
	var result strings.Builder
	_ = xml.EscapeText(&result, []byte(text))
	return result.String()
}

// exclusionNotes says what the rules left out. It uses processing instructions, since a comment cannot hold the -- of a flag.
func exclusionNotes(s *render.Summary) string {
	var text strings.Builder
	for _, note := range s.Used.ExclusionNotes() {
		text.WriteString("<?profcov " + escaped(note) + "?>\n")
	}
	return text.String()
}

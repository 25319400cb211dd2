// Package services writes the formats that CI services read: Cobertura, Sonar, Codecov and
// Markdown. Each is a render.Renderer for one report. Their paths are relative to the repository.
package services

import (
	"encoding/xml"
	"strings"
)

// escaped suits both attributes and text. It replaces what XML cannot hold.
func escaped(text string) string {
	var result strings.Builder
	_ = xml.EscapeText(&result, []byte(text))
	return result.String()
}

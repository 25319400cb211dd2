package render

import "github.com/profcov/profcov/internal/cover"

// Caveat says why a decision's results cannot be taken as they stand. It is empty for most.
func Caveat(d *cover.Decision) string {
	switch {
	case d.Unusable:
		return "the compiler's mapping of this decision is malformed"
	case d.Unsure:
		return "unsure: results are inverted where a condition within !( ) is the last evaluated"
	}
	return ""
}

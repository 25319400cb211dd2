package engine

import (
	"context"

	"github.com/profcov/profcov/internal/diag"
)

// readBare reads the raw profiles that have counters but no records.
func (l *loader) readBare(context.Context) {
	for _, order := range l.bare {
		l.report(diag.Errorf(diag.ProfileNoRecords, "the profile has counters, but no records to say whose they are").In(l.inputs[order].path).Lost().
			WithFix("build without -profile-correlate, and link without --gc-sections"))
	}
}

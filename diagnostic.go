package profcov

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	// SeverityNote is information.
	SeverityNote Severity = "note"
	// SeverityWarning means that there is a result, but it deserves a look.
	SeverityWarning Severity = "warning"
	// SeverityError means that there is no result.
	SeverityError Severity = "error"
)

// Diagnostic is one problem with the inputs.
type Diagnostic struct {
	// Code names the kind of problem, and never changes. docs/diagnostics.md lists them.
	Code     string
	Severity Severity
	// Lossy is set if counts or functions are missing because of it.
	Lossy bool
	// File is the input concerned, if there is one.
	File string
	// Message, Items, Notes and Fix are for people, and their wording may change.
	Message      string
	Items, Notes []string
	Fix          string
}

// String is one line.
func (d Diagnostic) String() string {
	return diag.Printable(fmt.Sprintf("%s[%s]: %s", d.Severity, d.Code, strings.TrimPrefix(d.File+": "+d.Message, ": ")))
}

// Error says why the inputs give no result.
type Error struct {
	// Diagnostics has the errors last. The warnings before them are often the cause.
	Diagnostics []Diagnostic
}

// Error has a line for each diagnostic.
func (e *Error) Error() string {
	var lines []string
	for _, d := range e.Diagnostics {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "\n")
}

func diagnosticsOf(problems diag.List) (all []Diagnostic) {
	for _, d := range problems {
		all = append(all, Diagnostic{
			Code:     string(d.Code),
			Severity: Severity(d.Severity.String()),
			Lossy:    d.Lossy,
			File:     d.File,
			Message:  d.Message,
			Items:    slices.Clone(d.Items),
			Notes:    slices.Clone(d.Notes),
			Fix:      d.Fix,
		})
	}
	return all
}

func failure(ctx context.Context, problems diag.List) error {
	if ctx.Err() == nil && problems.Worst() == diag.Error {
		return &Error{diagnosticsOf(problems)}
	}
	return ctx.Err()
}

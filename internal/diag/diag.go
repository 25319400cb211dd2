// Package diag describes problems as values, so that readers can report them
// and leave it to their callers whether to fail, skip or salvage.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Severity says how much a diagnostic matters.
type Severity uint8

const (
	// Note is information. It never changes the exit status.
	Note Severity = iota
	// Warning means that there is a result, but it deserves a look.
	Warning
	// Error means that there is no result.
	Error
)

// String returns the word that a printed diagnostic starts with.
func (s Severity) String() string { return [...]string{"note", "warning", "error"}[s] }

// NoOffset marks a diagnostic that is not about one byte.
const NoOffset = -1

// Diagnostic is one problem: where it is, what was found, and what to do. It is also an error.
//
// Whoever holds it may add what they know. The methods that return a *Diagnostic change it and return it again:
//
//	diag.Warnf(diag.ProfileEmpty, "the file is empty").In(path).Lost().WithFix("run the program again")
type Diagnostic struct {
	Code     Code
	Severity Severity
	// Lossy is set when counts or functions are missing from the result.
	Lossy   bool
	File    string
	Member  string // inside an archive or a universal binary
	Section string
	Offset  int64 // or NoOffset
	Message string
	// Items lists the functions or files concerned. Printers may shorten it.
	Items []string
	// Functions become Items once names are known, which readers seldom need.
	Functions []Function
	// Occurrences is the number of Functions before equal ones were joined.
	Occurrences int
	// Notes give evidence or likely causes, and Fix says what to do.
	Notes []string
	Fix   string
}

// Function is a function, known by the hash of its name, and what is wrong with it.
type Function struct {
	NameHash uint64
	Detail   string
}

// New returns a diagnostic with no location.
func New(severity Severity, code Code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Code: code, Severity: severity, Offset: NoOffset, Message: fmt.Sprintf(format, args...)}
}

// Errorf returns a diagnostic of severity Error.
func Errorf(code Code, format string, args ...any) *Diagnostic {
	return New(Error, code, format, args...)
}

// Warnf returns a diagnostic of severity Warning.
func Warnf(code Code, format string, args ...any) *Diagnostic {
	return New(Warning, code, format, args...)
}

// From returns the diagnostic inside err, which is not a copy, or else a new Error with the given code.
func From(err error, code Code) *Diagnostic {
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return Errorf(code, "%v", pathErr.Err).In(pathErr.Path)
	}
	return Errorf(code, "%v", err)
}

// In names the file.
func (d *Diagnostic) In(file string) *Diagnostic {
	d.File = file
	return d
}

// InMember names the file and the part of it.
func (d *Diagnostic) InMember(file, member string) *Diagnostic {
	d.File = file
	d.Member = member
	return d
}

// At sets the offset: within the section if one is named, else within the file.
func (d *Diagnostic) At(offset int64) *Diagnostic {
	d.Offset = offset
	return d
}

// WithNote adds a line of evidence or a likely cause.
func (d *Diagnostic) WithNote(format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
	return d
}

// WithFix says what to do.
func (d *Diagnostic) WithFix(format string, args ...any) *Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// WithItems lists what is affected, sorted so that the order of inputs does not show.
func (d *Diagnostic) WithItems(items []string) *Diagnostic {
	d.Items = slices.Compact(slices.Sorted(slices.Values(items)))
	return d
}

// WithFunction adds an affected function.
func (d *Diagnostic) WithFunction(nameHash uint64, format string, args ...any) *Diagnostic {
	d.Functions = append(d.Functions, Function{NameHash: nameHash, Detail: fmt.Sprintf(format, args...)})
	return d
}

// NameFunctions moves Functions to Items, as "name: detail". It asks for the name once for those that are equal.
func (d *Diagnostic) NameFunctions(name func(hash uint64) string) {
	if len(d.Functions) == 0 {
		return
	}
	named := map[Function]bool{}
	for _, f := range d.Functions {
		if named[f] {
			continue
		}
		named[f] = true
		d.Items = append(d.Items, strings.TrimSuffix(name(f.NameHash)+": "+f.Detail, ": "))
	}
	d.Occurrences = len(d.Functions)
	d.Functions = nil
	d.WithItems(d.Items)
}

// Lost marks the result as incomplete.
func (d *Diagnostic) Lost() *Diagnostic {
	d.Lossy = true
	return d
}

// Location is the file, member, section and offset, as far as they are known.
func (d *Diagnostic) Location() string {
	where := d.File
	if d.Member != "" {
		where += "(" + d.Member + ")"
	}
	if d.Section != "" {
		where += ", section " + d.Section
	}
	if d.Offset != NoOffset && where != "" {
		where += fmt.Sprintf(", offset %d", d.Offset)
	}
	return where
}

// Error returns the location and the message, on one line.
func (d *Diagnostic) Error() string {
	if where := d.Location(); where != "" {
		return where + ": " + d.Message
	}
	return d.Message
}

// List is the diagnostics of one piece of work.
type List []*Diagnostic

// Worst returns the highest severity in the list, or Note if it is empty.
func (l List) Worst() Severity {
	worst := Note
	for _, d := range l {
		worst = max(worst, d.Severity)
	}
	return worst
}

// Has reports whether the list holds the code.
func (l List) Has(code Code) bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Code == code })
}

// Sort groups the list by cause, with errors last, where a terminal leaves them in view.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(a.Code, b.Code),
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Member, b.Member),
			cmp.Compare(a.Offset, b.Offset),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// Count writes a number with its noun: "1 file", "2 files", "2 binaries".
func Count[N ~int | ~int64 | ~uint64 | ~uint32](n N, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun[len(noun)-1] == 'y':
		return fmt.Sprintf("%d %sies", n, noun[:len(noun)-1])
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

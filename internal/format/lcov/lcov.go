// Package lcov reads LCOV tracefiles, as lcov 1 and 2, llvm-cov, grcov, gcovr and profcov write them.
//
//	SF:path
//	FN:line[,end],name       FNDA:count,name          or, since lcov 2.2,
//	FNL:index,line[,end]     FNA:index,count,name
//	DA:line,count[,checksum]
//	BRDA:line,[e|f|U]block,branch,count|-
//	MCDC:line,[U]terms,t|f,count,term,text
//	end_of_record
package lcov

import (
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/symtab"
)

// Record is the coverage of one source file, with its path as the tracefile spells it. The caller of Read owns it.
type Record struct {
	Path string
	cover.Flat
}

// Sniff recognises a tracefile by its first record.
func Sniff(head []byte) bool {
	for line := range strings.Lines(fileio.Text(head)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return strings.HasPrefix(line, "TN:") || strings.HasPrefix(line, "SF:")
		}
	}
	return false
}

// Read returns the records of a tracefile, and adds their functions to names.
// It stops at the first fault, and returns beside it the records that were whole by then.
func Read(data []byte, names *symtab.Table) (records []Record, problem *diag.Diagnostic) {
	var open *builder // nil between records
	number := 0
	fail := func(format string, args ...any) *diag.Diagnostic {
		return diag.Errorf(diag.TracefileMalformed, format, args...).Lost().
			WithNote("kept the %s before it", diag.Count(len(records), "record")).WithFix("write the tracefile again")
	}
	for line := range strings.Lines(fileio.Text(data)) {
		number++
		// Files that were joined with cat have their byte-order marks in the middle.
		line = strings.TrimPrefix(strings.TrimSpace(line), "\ufeff")
		key, value, _ := strings.Cut(line, ":")
		switch {
		case line == "" || line[0] == '#' || key == "TN":
			// The names of tests are not kept.
		case key == "SF" && open == nil && value != "":
			open = newBuilder(value)
		case line == "end_of_record" && open != nil:
			records = append(records, open.finish(names))
			open = nil
		default:
			valid := open != nil && open.add(key, value)
			if !valid {
				return records, fail("line %d is not valid LCOV here: %.60q", number, line)
			}
		}
	}
	if open != nil {
		return records, fail("the file ends within the record of %s", open.Path)
	}
	return records, nil
}

// fields takes values from the front of a list, and remembers if one was bad.
type fields struct {
	rest string
	bad  bool
}

// text takes the next field as it is.
func (f *fields) text() (field string) {
	field, f.rest, _ = strings.Cut(f.rest, ",")
	return field
}

// require marks the list as bad unless a condition holds.
func (f *fields) require(condition bool) {
	if !condition {
		f.bad = true
	}
}

// parse converts a field that has been taken already.
func (f *fields) parse(text string) uint32 {
	n, err := strconv.ParseUint(text, 10, 31)
	f.require(err == nil)
	return uint32(n)
}

func (f *fields) number() uint32 { return f.parse(f.text()) }

// count converts a count, which may be "-" or, from some tools, "1.5e+10".
// It takes a negative count for 0, whether it has a sign or has wrapped around.
func (f *fields) count(text string) uint64 {
	if text == "-" {
		return 0
	}
	if n, err := strconv.ParseUint(text, 10, 63); err == nil {
		return n
	}
	n, err := strconv.ParseFloat(text, 64)
	f.require(err == nil && n <= 1<<64) // NaN fails this too.
	if n > 0 && n < 1<<63 {
		return uint64(n)
	}
	return 0
}

// span takes a first line and, if a number follows, a last one.
func (f *fields) span() cover.Span {
	first := f.number()
	last := first
	next, _, _ := strings.Cut(f.rest, ",")
	if f.rest != "" && strings.Trim(next, "0123456789") == "" {
		last = f.number()
	}
	return cover.Span{Start: cover.At(first, 0), End: cover.At(last, 0)}
}

// Package lcov reads LCOV tracefiles, as lcov 1 and 2, llvm-cov, grcov, gcovr, Bazel and profcov write them.
//
//	TN:test
//	SF:path                                           or KF:path
//	FN:line[,end],name       FNDA:count,name          or, since lcov 2.2,
//	FNL:index,line[,end]     FNA:index,count,name
//	DA:line,count[,checksum]
//	BRDA:line,[e|f|U]block,branch,count|-         or BA:line,0|1|2
//	MCDC:line,[U]terms,t|f,count,term,text
//	end_of_record
package lcov

import (
	"math"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Record is the coverage of one source file, with its path as the tracefile spells it. The caller of Read owns it.
type Record struct {
	Path string
	cover.Flat
}

func (r *Record) isEmpty() bool {
	return len(r.Lines)+len(r.Functions)+len(r.Branches)+len(r.Conditions) == 0
}

// Sniff recognises a tracefile by its first record.
func Sniff(head []byte) bool {
	for line := range strings.Lines(fileio.Text(head)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return strings.HasPrefix(line, "TN:") || strings.HasPrefix(line, "SF:") || strings.HasPrefix(line, "KF:")
		}
	}
	return false
}

// Read returns the records of a tracefile that count something, and adds their functions to names.
// It stops at the first fault, and returns beside it the records that were whole by then.
func Read(data []byte, names *symtab.Table) (records []Record, problem *diag.Diagnostic) {
	var open *builder // nil between records
	var test string   // the name given since the last record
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
		case line == "" || line[0] == '#':
		case key == "TN":
			test = value
		case (key == "SF" || key == "KF") && open == nil && value != "":
			open = newBuilder(value, test)
			test = ""
		case line == "end_of_record" && open != nil:
			if record := open.finish(names); !record.isEmpty() {
				records = append(records, record)
			}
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
// A negative count becomes 0, and one that is too large stops at the limit.
func (f *fields) count(text string) uint64 {
	if text == "-" {
		return 0
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return min(n, profile.MaxCount)
	}
	n, err := strconv.ParseFloat(text, 64)
	f.require(err == nil && !math.IsNaN(n) && !math.IsInf(n, 0))
	switch {
	case n >= 1<<64:
		return profile.MaxCount
	case n > 0:
		return uint64(n)
	}
	return 0
}

// span takes a first line and, if a number follows, a last one. Without that, its End is 0.
func (f *fields) span() cover.Span {
	span := cover.Span{Start: cover.At(f.number(), 0)}
	next, _, _ := strings.Cut(f.rest, ",")
	if f.rest != "" && strings.Trim(next, "0123456789") == "" {
		span.End = cover.At(f.number(), 0)
	}
	return span
}

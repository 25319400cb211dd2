package sampleprof

import (
	"math"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/wire"
)

// A decoder reads the parts that the binary encodings share. Like its cursor, it keeps the first error.
type decoder struct {
	*wire.Cursor
	sample.Builder

	names []sample.Name
	// contexts is used in place of names for the functions that are not inlined, if hasContexts is set.
	contexts                [][]sample.Frame
	hasContexts, hasVTables bool

	calls []sample.Target
	// isMalformed says that the error is a wrong value, and not the end of the data.
	isMalformed bool
}

func newDecoder(data []byte) *decoder {
	return &decoder{Cursor: newCursor(data)}
}

func newCursor(data []byte) *wire.Cursor {
	return wire.New(data, wire.Little, diag.ProfileTruncated)
}

func (d *decoder) reject(format string, args ...any) {
	d.isMalformed = d.isMalformed || d.OK()
	d.Failf(d.Offset(), format, args...)
}

func (d *decoder) failure() error {
	if d.OK() {
		return nil
	}
	problem := diag.From(d.Err(), diag.ProfileTruncated).WithFix("copy the profile again, or make it again")
	if d.isMalformed {
		problem.Code = diag.ProfileMalformed
	}
	return problem
}

// readBinary reads the plain encoding: a summary, the names, and then functions up to the end.
func readBinary(data []byte, file *File) error {
	d := newDecoder(data)
	if err := d.readVersion(); err != nil {
		return err
	}
	file.Summary = d.readSummary()
	d.readNames()
	d.readFunctions()
	file.Functions = d.Functions()
	return d.failure()
}

func (d *decoder) readVersion() error {
	d.ULEB() // The magic number.
	if found := d.ULEB(); d.OK() && found != version {
		return diag.Errorf(diag.ProfileVersion, "expected a sample profile of version %d, found %d", version, found).
			WithFix("convert it with the llvm-profdata that wrote it: merge --sample --text")
	}
	return d.failure()
}

func (d *decoder) readSummary() *sample.Summary {
	s := &sample.Summary{Total: d.ULEB(), MaxCount: d.ULEB(), MaxHead: d.ULEB(), Lines: d.ULEB(), Functions: d.ULEB()}
	s.Cutoffs = make([]sample.Cutoff, d.Count("cut-offs", 3))
	for i := range s.Cutoffs {
		s.Cutoffs[i] = sample.Cutoff{Share: d.small("a cut-off"), MinCount: d.ULEB(), Lines: d.ULEB()}
	}
	return s
}

// small reads a number that must fit in 32 bits.
func (d *decoder) small(what string) uint32 {
	n := d.ULEB()
	if n > math.MaxUint32 {
		d.reject("%s is %d, which does not fit in 32 bits", what, n)
	}
	return uint32(n)
}

// readNames reads a table of names that each end in a NUL.
func (d *decoder) readNames() {
	d.names = make([]sample.Name, d.Count("names", 1))
	size := 0
	for range d.names {
		size += len(wire.CString(d.Rest(), uint64(size))) + 1
	}
	// One string holds them all.
	table := string(d.Bytes("names", uint64(size)))
	for i := range d.names {
		name, rest, _ := strings.Cut(table, "\x00")
		d.names[i], table = sample.Name(name), rest
	}
}

func (d *decoder) nameAt(index uint64) sample.Name {
	if index >= uint64(len(d.names)) {
		d.reject("name %d is used, but the table has only %d", index, len(d.names))
		return ""
	}
	return d.names[index]
}

func (d *decoder) name() sample.Name { return d.nameAt(d.ULEB()) }

// identity reads which function an entry is for.
func (d *decoder) identity() (sample.Name, []sample.Frame) {
	if !d.hasContexts {
		return d.name(), nil
	}
	index := d.ULEB()
	if index >= uint64(len(d.contexts)) {
		d.reject("context %d is used, but the table has only %d", index, len(d.contexts))
		return "", nil
	}
	context := d.contexts[index]
	return context[len(context)-1].Name, context
}

func (d *decoder) location() sample.Location {
	return sample.Location{Offset: d.small("a line's offset"), Discriminator: d.small("a discriminator")}
}

func (d *decoder) appendTargets(targets []sample.Target) []sample.Target {
	for range d.Count("targets", 2) {
		targets = append(targets, sample.Target{Name: d.name(), Count: d.ULEB()})
	}
	return targets
}

func (d *decoder) readFunctions() {
	for d.Remaining() > 0 {
		head := d.ULEB()
		name, context := d.identity()
		f := d.Open(name, sample.Location{})
		f.Head, f.Context = head, context
		d.readBody(f)
	}
}

// readBody fills and closes the current function.
func (d *decoder) readBody(f *sample.Function) {
	f.Total = d.ULEB()
	for range d.Count("lines", 4) {
		at, count := d.location(), d.ULEB()
		if at.Offset > maxOffset {
			d.reject("a line's offset is %d, past the limit of %d", at.Offset, maxOffset)
		}
		d.calls = d.appendTargets(d.calls[:0])
		d.AddLine(at, count, d.calls)
	}
	for n := d.Count("inlined functions", 6); n > 0 && d.mayNest(d.Depth()); n-- {
		at := d.location()
		d.readBody(d.Open(d.name(), at))
	}
	if d.hasVTables {
		for range d.Count("sites of virtual tables", 3) {
			f.VTables = append(f.VTables, sample.VTableSite{Location: d.location(), Tables: d.appendTargets(nil)})
		}
	}
	d.CloseTo(d.Depth() - 1)
}

// mayNest reports whether to go on into a function that is inlined at a depth.
func (d *decoder) mayNest(depth int) bool {
	if depth > sample.MaxDepth {
		d.reject("functions are inlined deeper than the limit of %d", sample.MaxDepth)
	}
	return d.OK()
}

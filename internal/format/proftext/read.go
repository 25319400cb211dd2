// Package proftext reads and writes the text form of a profile.
//
//	:flags, one a line
//	name / function hash / number of counters / counters
//	$bitmap bytes / bytes                                     if there is a bitmap
//	kinds / {kind / sites / {values / value:count...}...}...  if there are value sites
//
// Each item takes a line. Blank lines and lines that start with # mean nothing.
package proftext

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

const (
	tracesFlag = ":temporal_prof_traces"
	// unknownTarget stands for an address outside the instrumented code.
	unknownTarget = "** External Symbol **"
)

// flags lists the header lines in the order that they are written.
var flags = []struct {
	kind          profile.Kind
	comment, line string
}{
	{profile.IR | profile.ContextSensitive, "CSIR level Instrumentation Flag", ":csir"},
	{profile.IR, "IR level Instrumentation Flag", ":ir"},
	{profile.EntryFirst, "Always instrument the function entry block", ":entry_first"},
	{profile.LoopEntries, "Always instrument the loop entry blocks", ":instrument_loop_entries"},
	{profile.SingleByte, "Instrument block coverage", ":single_byte_coverage"},
}

// Sniff reports whether a file starts like a text profile. The format has no magic, so other text can pass.
func Sniff(head []byte) bool {
	p := newParser(fileio.Text(head))
	if _, isFlag := flagKind(p.line); isFlag || p.line == "" && p.lineNumber > 0 {
		return true
	}
	p.take("a name")
	p.number("a hash", 0)
	return p.err == nil
}

// IsCertain is the stricter test for files that nobody named: they must have a flag or a comment that LLVM writes.
func IsCertain(head []byte) bool {
	// This runs for every file of a search.
	if !bytes.Contains(head, []byte("\n# Func Hash:")) && !bytes.HasPrefix(head, []byte(":")) && !bytes.Contains(head, []byte("\n:")) {
		return false
	}
	p := newParser(fileio.Text(head))
	_, isFlag := flagKind(p.line)
	return isFlag || strings.HasPrefix(p.rest, "# Func Hash:")
}

// IsSample recognises the profiles of sampling profilers: binary, from GCC, or text that starts with name:total:head.
func IsSample(head []byte) bool {
	const magic = 0x5350524f463432 // "SPROF42"
	if first, _ := binary.Uvarint(head); first>>8 == magic || bytes.HasPrefix(head, []byte("adcg*704")) {
		return true
	}
	p := newParser(fileio.Text(head))
	fields := strings.Split(p.take("a name"), ":")
	isNumber := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	return len(fields) >= 3 && isNumber(fields[len(fields)-1]) && isNumber(fields[len(fields)-2]) && !isNumber(p.line)
}

func flagKind(line string) (profile.Kind, bool) {
	line = strings.ToLower(strings.TrimSpace(line))
	for _, flag := range flags {
		if line == flag.line {
			return flag.kind, true
		}
	}
	if line == tracesFlag {
		return profile.Temporal, true
	}
	return 0, line == ":fe" || line == ":not_entry_first"
}

// parser keeps its first error, and is at the end of the text after it.
type parser struct {
	line, rest string // line is empty at the end
	lineNumber int
	err        *diag.Diagnostic
	profile    *profile.Profile
	names      []symtab.Entry
}

func newParser(text string) *parser {
	p := &parser{rest: text, profile: &profile.Profile{Origin: profile.Origin{Format: profile.Text, Files: 1}}}
	p.advance()
	return p
}

// Read decodes a text profile.
func Read(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	p := newParser(fileio.Text(data))
	p.readFlags()
	for p.line != "" {
		p.readRecord()
	}
	if p.err != nil {
		return nil, diag.List{p.err.WithFix("each function needs its name, its hash, the number of its counters and then the counters, one to a line")}
	}
	names.Add(p.names)
	return p.profile, nil
}

func (p *parser) advance() {
	for p.rest != "" {
		p.line, p.rest, _ = strings.Cut(p.rest, "\n")
		p.lineNumber++
		if p.line = strings.TrimRight(p.line, "\r \t"); p.line != "" && p.line[0] != '#' {
			return
		}
	}
	p.line = ""
}

func (p *parser) expected(what string) {
	switch {
	case p.err != nil:
	case p.line == "":
		p.err = diag.Errorf(diag.ProfileTruncated, "truncated after line %d: expected %s", p.lineNumber, what)
	default:
		p.err = diag.Errorf(diag.ProfileMalformed, "line %d: expected %s, found %.60q", p.lineNumber, what, p.line)
	}
	p.line, p.rest = "", ""
}

func (p *parser) take(what string) string {
	line := p.line
	if line == "" {
		p.expected(what)
	}
	p.advance()
	return line
}

func (p *parser) parse(what, text string, base int) uint64 {
	n, err := strconv.ParseUint(strings.TrimSpace(text), base, 64)
	if err != nil {
		p.expected(what)
	}
	return n
}

func (p *parser) number(what string, base int) uint64 {
	defer p.advance()
	return p.parse(what, p.line, base)
}

// each calls read n times, or until an error.
func (p *parser) each(n uint64, read func()) {
	for ; n > 0 && p.err == nil; n-- {
		read()
	}
}

func (p *parser) hash(name string) uint64 {
	hash := symtab.Hash(name)
	p.names = append(p.names, symtab.Entry{Hash: hash, Name: name})
	return hash
}

func (p *parser) readFlags() {
	for strings.HasPrefix(p.line, ":") {
		kind, known := flagKind(p.line)
		if !known {
			p.expected("a flag such as :ir or :fe")
		}
		if strings.EqualFold(p.line, ":not_entry_first") {
			p.profile.Kind &^= profile.EntryFirst
		}
		p.profile.Kind |= kind
		p.profile.Origin.SaysFrontEnd = p.profile.Origin.SaysFrontEnd || strings.EqualFold(p.line, ":fe")
		if p.advance(); kind == profile.Temporal {
			p.readTraces()
		}
	}
}

func (p *parser) readTraces() {
	traces := &p.profile.Traces
	count := p.number("the number of traces", 0)
	traces.Seen = p.number("the size of the trace stream", 0)
	p.each(count, func() {
		trace := profile.Trace{Weight: p.number("the weight of a trace", 0)}
		for name := range strings.SplitSeq(p.take("the functions of a trace"), ",") {
			if name = strings.TrimSpace(name); name != "" {
				trace.Functions = append(trace.Functions, p.hash(name))
			}
		}
		traces.Sample = append(traces.Sample, trace)
	})
}

func (p *parser) readRecord() {
	nameHash, hash := p.hash(p.take("a function name")), p.number("a function hash", 0)
	if p.line == "0" {
		p.expected("at least one counter")
	}
	var counts []uint64
	p.each(p.number("the number of counters", 10), func() { counts = append(counts, p.number("a counter value", 10)) })
	var extra profile.Extra
	// Swift's mangled names start with a dollar sign too.
	if size, err := strconv.ParseUint(strings.TrimSpace(strings.TrimPrefix(p.line, "$")), 0, 64); err == nil && p.line[0] == '$' {
		p.advance()
		p.each(size, func() {
			if b, err := strconv.ParseUint(strings.TrimSpace(p.line), 0, 8); err == nil {
				extra.Bitmap = append(extra.Bitmap, byte(b))
				p.advance()
			} else {
				p.expected("a byte of the bitmap")
			}
		})
	}
	if kinds, err := strconv.ParseUint(p.line, 10, 32); err == nil {
		if kinds == 0 || kinds > uint64(profile.ValueKinds) {
			p.expected("a function name or the number of value kinds")
		}
		p.advance()
		p.each(kinds, func() { p.readSites(&extra) })
	}
	p.profile.Append(nameHash, hash, counts, extra)
}

func (p *parser) readSites(extra *profile.Extra) {
	number := p.parse("a value kind", p.line, 10)
	if number >= uint64(profile.ValueKinds) {
		p.expected("a value kind of 0, 1 or 2")
		return
	}
	kind := profile.ValueKind(number)
	p.advance()
	p.each(p.number("the number of value sites", 10), func() {
		var site profile.Site
		p.each(p.number("the number of values at a site", 10), func() { site = append(site, p.readValue(kind)) })
		extra.Sites[kind] = append(extra.Sites[kind], site)
	})
}

func (p *parser) readValue(kind profile.ValueKind) (v profile.Value) {
	const what = "a value and its count, as value:count"
	at := strings.LastIndexByte(p.line, ':')
	if at < 0 {
		p.expected(what)
		return v
	}
	target, count := p.line[:at], p.line[at+1:]
	switch {
	case kind == profile.MemOpSizes:
		v.Value = p.parse(what, target, 10)
	case target != unknownTarget:
		if v.Value = p.hash(target); kind == profile.VTableTargets {
			p.profile.VTables = append(p.profile.VTables, v.Value)
		}
	}
	v.Count = p.parse(what, count, 10)
	p.advance()
	return v
}

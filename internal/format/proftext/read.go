package proftext

import (
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// parser fills one profile from the lines of a scanner.
type parser struct {
	*scanner
	profile *profile.Profile
	names   []symtab.Entry
}

// Read decodes a text profile, with its records in file order, and adds its names to the table.
// On an error the profile is nil and the table is unchanged.
func Read(data []byte, names *symtab.Table) (*profile.Profile, diag.List) {
	origin := profile.Origin{Format: profile.Text, Files: 1}
	p := parser{scanner: newScanner(data), profile: &profile.Profile{Origin: origin}}
	p.readFlags()
	for !p.atEnd() {
		p.readRecord()
	}
	if p.err != nil {
		return nil, diag.List{p.err.WithFix("each function needs its name, its hash, " +
			"the number of its counters and then the counters, one to a line")}
	}
	names.Add(p.names)
	return p.profile, nil
}

// addName keeps a name for the table, and returns its hash.
func (p *parser) addName(name string) uint64 {
	hash := symtab.Hash(name)
	p.names = append(p.names, symtab.Entry{Hash: hash, Name: name})
	return hash
}

func (p *parser) readFlags() {
	for strings.HasPrefix(p.line, ":") {
		kind, isFlag := flagKind(p.line)
		switch {
		case !isFlag:
			p.failExpecting("a flag such as :ir or :fe")
		case strings.EqualFold(p.line, notEntryFirstFlag):
			p.profile.Kind &^= profile.EntryFirst
		case strings.EqualFold(p.line, frontEndFlag):
			p.profile.Origin.SaysFrontEnd = true
		default:
			p.profile.Kind |= kind
		}
		p.advance()
		if kind == profile.Temporal {
			p.readTraces()
		}
	}
}

func (p *parser) readTraces() {
	traces := &p.profile.Traces
	count := p.takeNumber("the number of traces", anyBase)
	traces.Seen = p.takeNumber("the size of the trace stream", anyBase)
	p.repeat(count, func() { traces.Sample = append(traces.Sample, p.readTrace()) })
}

// readTrace reads a weight, and a line of names with commas between them.
func (p *parser) readTrace() profile.Trace {
	trace := profile.Trace{Weight: p.takeNumber("the weight of a trace", anyBase)}
	for name := range strings.SplitSeq(p.take("the functions of a trace"), ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			trace.Functions = append(trace.Functions, p.addName(name))
		}
	}
	return trace
}

func (p *parser) readRecord() {
	nameHash := p.addName(p.take("a function name"))
	hash := p.takeNumber("a function hash", anyBase)
	counts := p.readCounters()
	var extra profile.Extra
	extra.Bitmap = p.readBitmap()
	p.readValueKinds(&extra)
	p.profile.Append(nameHash, hash, counts, extra)
}

func (p *parser) readCounters() (counts []uint64) {
	if p.line == "0" {
		p.failExpecting("at least one counter")
	}
	count := p.takeNumber("the number of counters", decimal)
	p.repeat(count, func() { counts = append(counts, p.takeNumber("a counter value", decimal)) })
	return counts
}

// readBitmap returns nil, and takes no line, if the function has no bitmap.
func (p *parser) readBitmap() (bitmap []byte) {
	sizeText, hasDollar := strings.CutPrefix(p.line, "$")
	if !hasDollar {
		return nil
	}
	size, err := strconv.ParseUint(strings.TrimSpace(sizeText), anyBase, 64)
	if err != nil {
		// It is the next function: Swift's mangled names start with a dollar sign too.
		return nil
	}
	p.advance()
	p.repeat(size, func() {
		b, err := strconv.ParseUint(strings.TrimSpace(p.line), anyBase, 8)
		if err != nil {
			p.failExpecting("a byte of the bitmap")
			return
		}
		bitmap = append(bitmap, byte(b))
		p.advance()
	})
	return bitmap
}

// readValueKinds takes no line if the next is not a number, and so names the next function.
func (p *parser) readValueKinds(extra *profile.Extra) {
	kinds, err := strconv.ParseUint(p.line, decimal, 32)
	if err != nil {
		return
	}
	if kinds == 0 || kinds > uint64(profile.ValueKinds) {
		p.failExpecting("a function name or the number of value kinds")
	}
	p.advance()
	p.repeat(kinds, func() { p.readSitesOfKind(extra) })
}

func (p *parser) readSitesOfKind(extra *profile.Extra) {
	number := p.parseNumber("a value kind", p.line, decimal)
	if number >= uint64(profile.ValueKinds) {
		p.failExpecting("a value kind of 0, 1 or 2")
		return
	}
	p.advance()
	kind := profile.ValueKind(number)
	count := p.takeNumber("the number of value sites", decimal)
	p.repeat(count, func() { extra.Sites[kind] = append(extra.Sites[kind], p.readSite(kind)) })
}

func (p *parser) readSite(kind profile.ValueKind) (site profile.Site) {
	count := p.takeNumber("the number of values at a site", decimal)
	p.repeat(count, func() { site = append(site, p.readValue(kind)) })
	return site
}

func (p *parser) readValue(kind profile.ValueKind) (v profile.Value) {
	const what = "a value and its count, as value:count"
	// The name of a target can have colons of its own.
	colon := strings.LastIndexByte(p.line, ':')
	if colon < 0 {
		p.failExpecting(what)
		return v
	}
	value, count := p.line[:colon], p.line[colon+1:]
	switch {
	case kind == profile.MemOpSizes:
		v.Value = p.parseNumber(what, value, decimal)
	case value == "":
		p.failExpecting("the name of a target before the colon")
	case value != unknownTarget:
		v.Value = p.addName(value)
		if kind == profile.VTableTargets {
			p.profile.VTables = append(p.profile.VTables, v.Value)
		}
	}
	v.Count = p.parseNumber(what, count, decimal)
	p.advance()
	return v
}

package proftext

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Write prints p with its functions sorted by name. It does not change p. The names must be resolved.
func Write(out io.Writer, p *profile.Profile, names *symtab.Table) error {
	text := appendHeader(nil, p, names)
	if _, err := out.Write(text); err != nil {
		return err
	}
	for _, function := range sortedByName(p, names) {
		text = AppendRecord(text[:0], p, function.record, names)
		if _, err := out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

type namedRecord struct {
	name   string
	record *profile.Record
}

func sortedByName(p *profile.Profile, names *symtab.Table) []namedRecord {
	all := make([]namedRecord, len(p.Records))
	for i := range p.Records {
		record := &p.Records[i]
		all[i] = namedRecord{name: names.Name(record.NameHash), record: record}
	}
	slices.SortFunc(all, func(a, b namedRecord) int {
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return p.CompareVariants(a.record, b.record)
	})
	return all
}

func appendHeader(text []byte, p *profile.Profile, names *symtab.Table) []byte {
	unsaid := p.Kind // :csir says :ir too, which must then not be written.
	for _, flag := range kindFlags {
		if unsaid&flag.kind == flag.kind {
			unsaid &^= flag.kind
			text = fmt.Appendf(text, "# %s\n%s\n", flag.comment, flag.line)
		}
	}
	if p.Kind.Has(profile.Temporal) {
		text = appendTraces(text, &p.Traces, names)
	}
	return text
}

func appendTraces(text []byte, traces *profile.Traces, names *symtab.Table) []byte {
	text = append(text, tracesFlag+"\n"...)
	text = appendField(text, "Num Temporal Profile Traces", uint64(len(traces.Sample)))
	text = appendField(text, "Temporal Profile Trace Stream Size", traces.Seen)
	for _, trace := range traces.Sample {
		text = appendField(text, "Weight", trace.Weight)
		for _, function := range trace.Functions {
			name, _ := names.Lookup(function)
			text = append(text, name...)
			text = append(text, ',')
		}
		text = append(text, '\n')
	}
	return append(text, '\n')
}

// appendLine prints a number and ends the line.
func appendLine(text []byte, n uint64) []byte {
	text = strconv.AppendUint(text, n, decimal)
	return append(text, '\n')
}

// appendField prints a number under a comment that says what it is.
func appendField(text []byte, label string, n uint64) []byte {
	text = append(text, "# "...)
	text = append(text, label...)
	text = append(text, ":\n"...)
	return appendLine(text, n)
}

// AppendRecord prints one function of p, and the blank line that follows it.
func AppendRecord(text []byte, p *profile.Profile, record *profile.Record, names *symtab.Table) []byte {
	text = append(text, names.Name(record.NameHash)...)
	text = append(text, '\n')
	text = appendField(text, "Func Hash", record.Hash)
	text = appendField(text, "Num Counters", uint64(record.Len))
	text = append(text, "# Counter Values:\n"...)
	for _, count := range p.Counts(record) {
		text = appendLine(text, count)
	}
	extra := p.Extra(record)
	if len(extra.Bitmap) > 0 {
		text = fmt.Appendf(text, "# Num Bitmap Bytes:\n$%d\n# Bitmap Byte Values:\n", len(extra.Bitmap))
		for _, b := range extra.Bitmap {
			text = fmt.Appendf(text, "%#x\n", b)
		}
		text = append(text, '\n')
	}
	if extra.HasSites() {
		text = appendSites(text, &extra, names)
	}
	return append(text, '\n')
}

// kindLabels are LLVM's names for the value kinds.
var kindLabels = [profile.ValueKinds]string{
	profile.CallTargets:   "IPVK_IndirectCallTarget",
	profile.MemOpSizes:    "IPVK_MemOPSize",
	profile.VTableTargets: "IPVK_VTableTarget",
}

func appendSites(text []byte, extra *profile.Extra, names *symtab.Table) []byte {
	var kinds []profile.ValueKind
	for kind := range profile.ValueKinds {
		if len(extra.Sites[kind]) > 0 {
			kinds = append(kinds, kind)
		}
	}
	text = appendField(text, "Num Value Kinds", uint64(len(kinds)))
	for _, kind := range kinds {
		text = appendField(text, "ValueKind = "+kindLabels[kind], uint64(kind))
		text = appendField(text, "NumValueSites", uint64(len(extra.Sites[kind])))
		for _, site := range extra.Sites[kind] {
			text = appendSite(text, kind, site, names)
		}
	}
	return text
}

func appendSite(text []byte, kind profile.ValueKind, site profile.Site, names *symtab.Table) []byte {
	text = appendLine(text, uint64(len(site)))
	for _, v := range site {
		if kind == profile.MemOpSizes {
			text = strconv.AppendUint(text, v.Value, decimal)
		} else if name, found := names.Lookup(v.Value); found {
			text = append(text, name...)
		} else {
			text = append(text, unknownTarget...)
		}
		text = append(text, ':')
		text = appendLine(text, v.Count)
	}
	return text
}

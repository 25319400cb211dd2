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

// Write prints p with its functions sorted by name.
func Write(out io.Writer, p *profile.Profile, names *symtab.Table) error {
	type named struct {
		name string
		*profile.Record
	}
	records := make([]named, len(p.Records))
	for i := range p.Records {
		records[i] = named{names.Name(p.Records[i].NameHash), &p.Records[i]}
	}
	slices.SortFunc(records, func(a, b named) int {
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return p.CompareVariants(a.Record, b.Record)
	})
	text := appendHeader(nil, p, names)
	for _, record := range records {
		if _, err := out.Write(text); err != nil {
			return err
		}
		text = AppendRecord(text[:0], p, record.Record, names)
	}
	_, err := out.Write(text)
	return err
}

func appendHeader(text []byte, p *profile.Profile, names *symtab.Table) []byte {
	left := p.Kind
	for _, flag := range flags {
		if left&flag.kind == flag.kind {
			left &^= flag.kind
			text = fmt.Appendf(text, "# %s\n%s\n", flag.comment, flag.line)
		}
	}
	if !p.Kind.Has(profile.Temporal) {
		return text
	}
	text = append(text, tracesFlag+"\n"...)
	text = appendField(text, "Num Temporal Profile Traces", uint64(len(p.Traces.Sample)))
	text = appendField(text, "Temporal Profile Trace Stream Size", p.Traces.Seen)
	for _, trace := range p.Traces.Sample {
		text = appendField(text, "Weight", trace.Weight)
		for _, function := range trace.Functions {
			name, _ := names.Lookup(function)
			text = append(append(text, name...), ',')
		}
		text = append(text, '\n')
	}
	return append(text, '\n')
}

func appendLine(text []byte, n uint64) []byte { return append(strconv.AppendUint(text, n, 10), '\n') }

func appendField(text []byte, label string, n uint64) []byte {
	return appendLine(append(append(append(text, "# "...), label...), ":\n"...), n)
}

// AppendRecord prints one function.
func AppendRecord(text []byte, p *profile.Profile, record *profile.Record, names *symtab.Table) []byte {
	text = append(append(text, names.Name(record.NameHash)...), '\n')
	text = appendField(text, "Func Hash", record.Hash)
	text = append(appendField(text, "Num Counters", uint64(record.Len)), "# Counter Values:\n"...)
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

func appendSites(text []byte, extra *profile.Extra, names *symtab.Table) []byte {
	var kinds []profile.ValueKind
	for kind := range profile.ValueKinds {
		if len(extra.Sites[kind]) > 0 {
			kinds = append(kinds, kind)
		}
	}
	text = appendField(text, "Num Value Kinds", uint64(len(kinds)))
	for _, kind := range kinds {
		label := [...]string{"IPVK_IndirectCallTarget", "IPVK_MemOPSize", "IPVK_VTableTarget"}[kind]
		text = appendField(text, "ValueKind = "+label, uint64(kind))
		text = appendField(text, "NumValueSites", uint64(len(extra.Sites[kind])))
		for _, site := range extra.Sites[kind] {
			text = appendLine(text, uint64(len(site)))
			for _, v := range site {
				if kind == profile.MemOpSizes {
					text = strconv.AppendUint(text, v.Value, 10)
				} else if name, found := names.Lookup(v.Value); found {
					text = append(text, name...)
				} else {
					text = append(text, unknownTarget...)
				}
				text = appendLine(append(text, ':'), v.Count)
			}
		}
	}
	return text
}

package sampleprof

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/sample"
)

// uniqueSuffix is in the names that -funique-internal-linkage-names makes. A compiler strips it
// from its own names before it looks them up, unless a flag says that the profile has such names.
const uniqueSuffix = ".__uniq."

// A part is a section that is being written.
type part struct {
	Section
	data []byte
}

type extensibleWriter struct {
	contents
	profile *sample.Profile
	options *Options
}

// encodeExtensible returns the header and then the sections.
func encodeExtensible(ctx context.Context, p *sample.Profile, options *Options) [][]byte {
	w := extensibleWriter{prepare(p, options), p, options}
	listed, stored := w.layOut(ctx)
	if options.Compress {
		par.Each(ctx, len(stored), func(_, i int) { stored[i].compress() })
	}
	header := binary.AppendUvarint(binary.AppendUvarint(nil, extensibleMagic), version)
	header = binary.LittleEndian.AppendUint64(header, uint64(len(listed)))
	offset := uint64(len(header) + len(listed)*sectionRowSize)
	var sections [][]byte
	for _, part := range stored {
		part.Offset, part.Size = offset, uint64(len(part.data))
		offset += part.Size
		sections = append(sections, part.data)
	}
	for _, part := range listed {
		for _, n := range []uint64{uint64(part.Type), part.Flags, part.Offset, part.Size} {
			header = binary.LittleEndian.AppendUint64(header, n)
		}
	}
	return append([][]byte{header}, sections...)
}

// layOut returns the sections in the order of the table, and in that of the file. A compiler
// goes by the table, and needs the offsets before the functions to pick those of its module.
func (w *extensibleWriter) layOut(ctx context.Context) (listed, stored []*part) {
	front := []*part{w.summaryPart(), w.namesPart()}
	if w.profile.Contexts || !w.options.Split {
		front = append(front, w.contextsPart())
	}
	symbols, metadata := w.symbolsPart(), w.metadataPart()
	if !w.options.Split {
		offsets, functions := w.functionParts(ctx, w.functions, 0)
		return slices.Concat(front, []*part{offsets, functions, symbols, metadata}),
			slices.Concat(front, []*part{functions, symbols, offsets, metadata})
	}
	var nested, flat []*sample.Function
	for _, f := range w.functions {
		if len(f.Inlined) > 0 {
			nested = append(nested, f)
		} else {
			flat = append(flat, f)
		}
	}
	nestedOffsets, nestedFunctions := w.functionParts(ctx, nested, 0)
	flatOffsets, flatFunctions := w.functionParts(ctx, flat, FlagFlat)
	return slices.Concat(front, []*part{nestedOffsets, nestedFunctions, flatOffsets, flatFunctions, symbols, metadata}),
		slices.Concat(front, []*part{nestedFunctions, nestedOffsets, flatFunctions, flatOffsets, symbols, metadata})
}

func flagIf(isSet bool, flag uint64) uint64 {
	if isSet {
		return flag
	}
	return 0
}

func (w *extensibleWriter) newPart(kind SectionType, flags uint64, fill func(e *encoder)) *part {
	e := encoder{tables: w.tables}
	fill(&e)
	return &part{Section{Type: kind, Flags: flags}, e.data}
}

func (w *extensibleWriter) summaryPart() *part {
	p := w.profile
	flags := flagIf(p.Partial, FlagPartial) | flagIf(p.Contexts, FlagContexts) | flagIf(p.PreInlined, FlagPreInlined) |
		flagIf(p.FlowSensitive, FlagFlowSensitive) | flagIf(w.hasVTables, FlagVTables)
	return w.newPart(SummarySection, flags, func(e *encoder) { e.summary(&w.summary) })
}

func (w *extensibleWriter) namesPart() *part {
	if w.options.MD5 {
		return w.newPart(NamesSection, FlagMD5|FlagFixedMD5, func(e *encoder) {
			e.length(len(w.names))
			for _, name := range w.names {
				e.data = binary.LittleEndian.AppendUint64(e.data, name.Hash())
			}
		})
	}
	isUnique := func(name sample.Name) bool { return strings.Contains(string(name), uniqueSuffix) }
	flags := flagIf(slices.ContainsFunc(w.names, isUnique), FlagUniqueSuffix)
	return w.newPart(NamesSection, flags, (*encoder).nameTable)
}

func (w *extensibleWriter) contextsPart() *part {
	return w.newPart(ContextsSection, 0, func(e *encoder) {
		e.length(len(w.contexts))
		for _, f := range w.contexts {
			frames := f.Context
			if len(frames) == 0 {
				frames = []sample.Frame{{Name: f.Name}}
			}
			e.length(len(frames))
			for _, frame := range frames {
				e.name(frame.Name)
				e.location(frame.At)
			}
		}
	})
}

func (w *extensibleWriter) symbolsPart() *part {
	return w.newPart(SymbolsSection, 0, func(e *encoder) {
		for _, symbol := range w.profile.Symbols {
			e.terminated(symbol)
		}
	})
}

// functionParts encodes functions, and the table that says where each one starts.
func (w *extensibleWriter) functionParts(
	ctx context.Context, functions []*sample.Function, flags uint64,
) (offsets, bodies *part) {
	data, sizes := w.encodeFunctions(ctx, functions)
	type row struct {
		function *sample.Function
		offset   int
	}
	rows := make([]row, len(functions))
	offset := 0
	for i, f := range functions {
		rows[i] = row{f, offset}
		offset += sizes[i]
	}
	// In this order, a compiler finds all contexts below a function in the rows that follow it.
	if w.profile.Contexts {
		slices.SortFunc(rows, func(a, b row) int { return sample.CompareIdentity(a.function, b.function) })
	}
	offsets = w.newPart(OffsetsSection, flags|flagIf(w.profile.Contexts, FlagOrdered), func(e *encoder) {
		e.length(len(rows))
		for _, row := range rows {
			e.identity(row.function)
			e.length(row.offset)
		}
	})
	return offsets, &part{Section{Type: FunctionsSection, Flags: flags}, data}
}

func (w *extensibleWriter) metadataPart() *part {
	p := w.profile
	flags := flagIf(p.Probes, FlagProbes) | flagIf(p.Contexts || p.PreInlined, FlagAttributes)
	return w.newPart(MetadataSection, flags, func(e *encoder) {
		if flags == 0 {
			return
		}
		for _, f := range w.functions {
			e.identity(f)
			w.metadata(e, f, flags)
		}
	})
}

func (w *extensibleWriter) metadata(e *encoder, f *sample.Function, flags uint64) {
	if flags&FlagProbes != 0 {
		e.number(f.Checksum)
	}
	if flags&FlagAttributes != 0 {
		e.number(uint64(f.Attributes))
	}
	if w.profile.Contexts {
		return
	}
	e.length(len(f.Inlined))
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		e.location(callee.At)
		e.name(callee.Name)
		w.metadata(e, &callee.Function, flags)
	}
}

// compress replaces the data by its two sizes and a zlib stream. An empty section stays empty.
func (p *part) compress() {
	p.Flags |= FlagCompressed
	if len(p.data) == 0 {
		return
	}
	var packed bytes.Buffer
	deflater := zlib.NewWriter(&packed)
	// Writing to memory cannot fail.
	deflater.Write(p.data)
	deflater.Close()
	sizes := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(p.data))), uint64(packed.Len()))
	p.data = append(sizes, packed.Bytes()...)
}

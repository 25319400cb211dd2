package llvmprof

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/profcov/profcov/internal/format/sampleprof"
)

var sectionNames = map[sampleprof.SectionType]string{
	0:                           "InvalidSection",
	sampleprof.SummarySection:   "ProfileSummarySection",
	sampleprof.NamesSection:     "NameTableSection",
	sampleprof.SymbolsSection:   "ProfileSymbolListSection",
	sampleprof.OffsetsSection:   "FuncOffsetTableSection",
	sampleprof.MetadataSection:  "FunctionMetadata",
	sampleprof.ContextsSection:  "CSNameTableSection",
	sampleprof.FunctionsSection: "LBRProfileSection",
}

// sectionFlags is in the order of the output.
var sectionFlags = []struct {
	// of is the type of section that has the flag, or 0 if all do.
	of   sampleprof.SectionType
	name string
	// The name is shown if bit is set and unless is not.
	bit, unless uint64
}{
	{0, "compressed", sampleprof.FlagCompressed, 0},
	{0, "flat", sampleprof.FlagFlat, 0},
	{sampleprof.NamesSection, "fixlenmd5", sampleprof.FlagFixedMD5, 0},
	{sampleprof.NamesSection, "md5", sampleprof.FlagMD5, sampleprof.FlagFixedMD5},
	{sampleprof.NamesSection, "uniq", sampleprof.FlagUniqueSuffix, 0},
	{sampleprof.SummarySection, "partial", sampleprof.FlagPartial, 0},
	{sampleprof.SummarySection, "context", sampleprof.FlagContexts, 0},
	{sampleprof.SummarySection, "preInlined", sampleprof.FlagPreInlined, 0},
	{sampleprof.SummarySection, "fs-discriminator", sampleprof.FlagFlowSensitive, 0},
	{sampleprof.OffsetsSection, "ordered", sampleprof.FlagOrdered, 0},
	{sampleprof.MetadataSection, "probe", sampleprof.FlagProbes, 0},
	{sampleprof.MetadataSection, "attr", sampleprof.FlagAttributes, 0},
}

// WriteSampleSections lists the sections of a sample profile in the extensible encoding.
func WriteSampleSections(out io.Writer, sections []sampleprof.Section) error {
	w := bufio.NewWriter(out)
	var headerSize, sectionsSize, fileSize uint64
	for _, section := range sections {
		name := cmp.Or(sectionNames[section.Type], "UnknownSection")
		fmt.Fprintf(w, "%s - Offset: %d, Size: %d, Flags: {%s}\n", name, section.Offset, section.Size, flagNames(section))
		headerSize = cmp.Or(headerSize, section.Offset)
		sectionsSize += section.Size
		fileSize = max(fileSize, section.Offset+section.Size)
	}
	fmt.Fprintf(w, "Header Size: %d\nTotal Sections Size: %d\nFile Size: %d\n", headerSize, sectionsSize, fileSize)
	return w.Flush()
}

func flagNames(section sampleprof.Section) string {
	var names []string
	for _, flag := range sectionFlags {
		if (flag.of == 0 || flag.of == section.Type) && section.Flags&(flag.bit|flag.unless) == flag.bit {
			names = append(names, flag.name)
		}
	}
	return strings.Join(names, ",")
}

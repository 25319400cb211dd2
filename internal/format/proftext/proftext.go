// Package proftext reads and writes the text form of a profile.
//
//	:flags, one a line
//	name / function hash / number of counters / counters
//	$bitmap bytes / bytes                                     if there is a bitmap
//	kinds / {kind / sites / {values / value:count...}...}...  if there are value sites
//
// Each item takes a line. Blank lines and lines that start with # mean nothing.
// People write these files by hand, so an error gives the line and what was expected there.
package proftext

import (
	"strings"

	"github.com/profcov/profcov/internal/profile"
)

// unknownTarget stands for an address outside the instrumented code.
const unknownTarget = "** External Symbol **"

// The flags that do more than set bits of the kind.
const (
	tracesFlag        = ":temporal_prof_traces" // the traces follow it
	frontEndFlag      = ":fe"                   // says what holds anyway without :ir
	notEntryFirstFlag = ":not_entry_first"      // undoes :entry_first
)

// kindFlags lists the other flags, in the order that they are written, with the comments that LLVM gives them.
var kindFlags = []struct {
	kind          profile.Kind
	line, comment string
}{
	{kind: profile.IR | profile.ContextSensitive, line: ":csir", comment: "CSIR level Instrumentation Flag"},
	{kind: profile.IR, line: ":ir", comment: "IR level Instrumentation Flag"},
	{kind: profile.EntryFirst, line: ":entry_first", comment: "Always instrument the function entry block"},
	{kind: profile.LoopEntries, line: ":instrument_loop_entries", comment: "Always instrument the loop entry blocks"},
	{kind: profile.SingleByte, line: ":single_byte_coverage", comment: "Instrument block coverage"},
}

// flagKind returns the bits that a line sets, if it is a flag. Case does not matter.
func flagKind(line string) (kind profile.Kind, isFlag bool) {
	line = strings.ToLower(strings.TrimSpace(line))
	for _, flag := range kindFlags {
		if line == flag.line {
			return flag.kind, true
		}
	}
	if line == tracesFlag {
		return profile.Temporal, true
	}
	return 0, line == frontEndFlag || line == notEntryFirstFlag
}

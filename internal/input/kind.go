package input

import (
	"regexp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/object"
)

// Kind is what a file holds. Kinds are bits, so that several can be given as one value.
type Kind uint32

// The kinds. A new one needs a bit here, a place in the groups below, a row in recognisers, and a reader in load.
const (
	// Binary is an executable, library, object file or archive, instrumented or not.
	Binary Kind = 1 << iota
	// Memory is a core file, a running process, or an image that the user declared as memory.
	Memory
	RawProfile
	IndexedProfile
	TextProfile
	RawHeap
	HeapYAML
	// SampleProfile is one from sampling, in any encoding. Only a request for Samples finds one.
	SampleProfile
	GcovNotes
	GcovData
	// GcovStream is data files with their names, as a device sends them. Without the names, it passes for GcovData.
	GcovStream
	// Tracefile is LCOV.
	Tracefile
	// Snapshot is profcov's own file of coverage.
	Snapshot
	Empty
	Unknown

	// AnyKind is all of the above.
	AnyKind = ^Kind(0)
	// Profiles are the files of LLVM's counts.
	Profiles = RawProfile | IndexedProfile | TextProfile | RawHeap | HeapYAML
	// LineCounts are the files whose counts need no binary.
	LineCounts = GcovNotes | GcovData | GcovStream | Tracefile | Snapshot
	// originals are what only a build or a run can make again. No output may replace one.
	originals = Binary | Memory | RawProfile | RawHeap | GcovNotes | GcovData | GcovStream
)

// Is reports whether k is one of the given kinds.
func (k Kind) Is(kinds Kind) bool { return k&kinds != 0 }

// headSize is how much of a file decides its kind.
const headSize = 1024

// recognisers are tried in order. Those with a magic number come before those that guess from text.
var recognisers = []struct {
	kind  Kind
	sniff func(head []byte) bool
}{
	{Memory, object.IsCore},
	{RawHeap, memprof.SniffRaw},
	{RawProfile, profraw.Sniff},
	{Snapshot, snapshot.Sniff},
	{IndexedProfile, profdata.Sniff},
	{Binary, object.Sniff},
	{GcovNotes, gcov.SniffNotes},
	// GCC's sample profiles have the magic number of its data files.
	{GcovData, func(head []byte) bool { return gcov.SniffData(head) && !sampleprof.Sniff(head) }},
	{GcovStream, gcov.SniffNamedStream},
	{Tracefile, lcov.Sniff},
	{HeapYAML, memprof.SniffYAML},
	{SampleProfile, sampleprof.Sniff},
	{TextProfile, isTextProfile},
	{Empty, func(head []byte) bool { return len(head) == 0 }},
}

// jsonReport finds the start of profcov's JSON and of llvm-cov's, in any layout.
var jsonReport = regexp.MustCompile(`^\x{feff}?\s*\{\s*"(format"\s*:\s*"profcov-report|data"\s*:\s*\[|type"\s*:\s*"llvm\.cov)`)

func isTextProfile(head []byte) bool {
	return proftext.Sniff(head) && !sampleprof.Sniff(head) && !jsonReport.Match(head) && !boltStart.Match(head)
}

// recognise returns the first of the possible kinds that the start of a file fits, or Unknown.
func recognise(head []byte, possible Kind) Kind {
	for _, r := range recognisers {
		if r.kind.Is(possible) && r.sniff(head) {
			return r.kind
		}
	}
	return Unknown
}

// explainEmptyShard is the warning for an empty file that a tool, and not the program itself, should have written.
func explainEmptyShard() *diag.Diagnostic {
	return diag.Warnf(diag.ProfileEmpty, "the file is empty").
		WithNote("the step that writes or copies it may have failed").
		WithFix("make the file again, or remove it")
}

// explainUnusable says why a file that is Empty or Unknown cannot be read.
func explainUnusable(head []byte) *diag.Diagnostic {
	if foreign := ExplainForeign(head); foreign != nil {
		return foreign
	}
	switch {
	case object.Sniff(head):
		return diag.Errorf(diag.InputUnknown, "this is a binary, not a profile").
			WithFix("leave it out; profcov merge tells them apart")
	case sampleprof.Sniff(head):
		return diag.Errorf(diag.Unsupported, "this is a sample profile, and this command needs counts from instrumentation").
			WithFix("leave it out; profcov merge, hot and doctor take it, and so does llvm-profdata with --sample")
	case jsonReport.Match(head):
		return diag.Errorf(diag.InputUnknown, "this is a JSON report, which lacks what it takes to add up or compare coverage").
			WithFix("where it was made, run profcov report --save FILE, and give that snapshot")
	case len(head) == 0:
		// Only a warning: any test that forks or is killed leaves one, and there is nothing in it to salvage.
		return diag.Warnf(diag.ProfileEmpty, "the file is empty").
			WithNote("a program creates its profile when it starts and fills it when it exits, "+
				"so this one was probably killed, crashed or called _exit").
			WithFix("%s", profraw.SurviveKill)
	case object.IsBitcode(head):
		return diag.Errorf(diag.InputUnknown, "this is LLVM bitcode, which gets its sections only when it is linked").
			WithFix("pass the linked binary")
	case profraw.IsCutMagic(head):
		return profraw.CutInHeader(int64(len(head)))
	}
	return diag.Errorf(diag.InputUnknown, "neither a binary nor a profile: it starts with %q", quotable(head)).At(0).
		WithFix("leave it out, or name its folder, where other files are passed over")
}

// quotable returns enough of a file for a user to know it by.
func quotable(head []byte) []byte { return head[:min(len(head), 16)] }

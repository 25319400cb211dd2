package load

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/debuginfo"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/wire"
)

// HeapFlags is how to build for a heap profile, as advice words it.
const HeapFlags = "-fmemory-profile -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer -Wl,--build-id"

// rawHeap is a heap profile whose stacks are still addresses.
type rawHeap struct {
	*memprof.Raw
	file *input.File
}

// symbolizeHeaps turns the addresses of raw heap profiles into frames, with the debug information of the binaries.
func symbolizeHeaps(raws []rawHeap, builds *Builds, names *symtab.Table) ([]Run, diag.List) {
	s := symbolizer{
		binaries: slices.Concat(builds.Binaries, builds.Plain),
		names:    names,
		indexes:  map[*Binary]*codeIndex{},
		places:   map[heap.Frame]heap.Place{},
	}
	var runs []Run
	var problems diag.List
	byOrder := func(a, b rawHeap) int { return cmp.Compare(a.file.Order, b.file.Order) }
	for _, raw := range slices.SortedFunc(slices.Values(raws), byOrder) {
		records, problem := s.symbolize(raw.Raw)
		if problem != nil {
			problems = append(problems, problem.In(raw.file.Path).Lost())
			continue
		}
		origin := profile.Origin{
			Format:  profile.RawHeap,
			Version: raw.Version,
			Path:    raw.file.Path,
			Files:   1,
			Order:   raw.file.Order,
		}
		runs = append(runs, Run{Profile: &profile.Profile{Kind: profile.Heap, Heap: records, Origin: origin}, File: raw.file})
	}
	if s.lacksLines {
		problems = append(problems, diag.Warnf(diag.DebugMissing,
			"some functions have no line of their own in the debug information, so the compiler will not find their calls").
			WithFix("build with %s", HeapFlags))
	}
	return runs, problems
}

// symbolizer reads the debug information of each binary once, however many profiles it wrote.
type symbolizer struct {
	binaries []*Binary
	names    *symtab.Table
	indexes  map[*Binary]*codeIndex
	// places is shared by all the profiles.
	places     map[heap.Frame]heap.Place
	lacksLines bool
}

// codeIndex gives frames for the addresses of one binary, unless err says why it cannot.
type codeIndex struct {
	debug *debuginfo.Index
	// segments are the executable ones.
	segments []object.Segment
	frames   map[uint64][]heap.Frame
	err      error
}

// mappedCode is a binary's code in the address space of one process.
type mappedCode struct {
	heap.Segment
	index *codeIndex
	// shift is what the loader added to the binary's addresses.
	shift uint64
}

func (s *symbolizer) symbolize(raw *memprof.Raw) (*heap.Profile, *diag.Diagnostic) {
	if len(raw.Segments) == 0 {
		return nil, diag.Errorf(diag.ProfileMalformed, "the heap profile lists no binary")
	}
	var mapped []mappedCode
	var undebuggable []string
	for i, segment := range raw.Segments {
		// Where there are no build IDs at all, the first segment is the program, and the others cannot be told.
		if segment.BuildID == "" && (i > 0 || raw.Version >= memprof.SinceBuildIDs) {
			continue
		}
		fitting, reasons := s.codeIn(segment, raw.Version)
		undebuggable = append(undebuggable, reasons...)
		if len(fitting) > 1 && segment.BuildID == "" {
			return nil, diag.Errorf(diag.BinaryMissing, "the heap profile has no build IDs, and several binaries fit it").
				WithFix("name only the one that ran")
		}
		if len(fitting) > 0 {
			mapped = append(mapped, fitting[0])
		}
	}
	if len(mapped)+len(undebuggable) == 0 {
		return nil, programMissing(raw.Segments[0].BuildID)
	}

	records := raw.Symbolize(func(address uint64) []heap.Frame {
		for _, code := range mapped {
			if code.Start <= address && address < code.End {
				return s.framesAt(code.index, address-code.shift)
			}
		}
		return nil
	})
	if len(records.Records) == 0 {
		return nil, diag.Errorf(diag.DebugMissing, "the binary has no debug information for any call that allocated").
			WithItems(undebuggable).WithFix("build with %s, without -gsplit-dwarf, and do not strip", HeapFlags)
	}
	records.Places = s.places
	return records, nil
}

func programMissing(buildID string) *diag.Diagnostic {
	if buildID == "" {
		return diag.Errorf(diag.BinaryMissing,
			"the heap profile has no build ID for its program, and no binary among the inputs fits it").
			WithFix("add the binary that wrote it; link with -Wl,--build-id")
	}
	return diag.Errorf(diag.BinaryMissing, "no binary among the inputs has the build ID of the program, %x", buildID).
		WithFix("add the binary that wrote it")
}

// codeIn returns the binaries that a segment may be the code of, and why some that should be cannot be used.
func (s *symbolizer) codeIn(segment heap.Segment, version int) (fitting []mappedCode, undebuggable []string) {
	for _, b := range s.binaries {
		if !b.Linked || segment.BuildID != "" && b.BuildID != segment.BuildID {
			continue
		}
		index := s.indexOf(b)
		if index.err != nil {
			if segment.BuildID != "" || b.Named {
				undebuggable = append(undebuggable, fmt.Sprintf("%s: %v", b, index.err))
			}
			continue
		}
		if shift, fits := index.shiftOf(segment, version); fits {
			fitting = append(fitting, mappedCode{Segment: segment, index: index, shift: shift})
		}
	}
	return fitting, undebuggable
}

func (s *symbolizer) indexOf(b *Binary) *codeIndex {
	if s.indexes[b] == nil {
		index := &codeIndex{frames: map[uint64][]heap.Frame{}}
		index.err = b.WithDebug(func(file *object.File, debug *object.Debug) {
			index.debug = debuginfo.NewIndex(debug)
			index.segments = file.ExecutableSegments()
		})
		s.indexes[b] = index
	}
	return s.indexes[b]
}

// shiftOf returns what was added to the binary's addresses, if a segment of the process is its code.
func (x *codeIndex) shiftOf(segment heap.Segment, version int) (shift uint64, fits bool) {
	if version >= memprof.SinceBuildIDs {
		return segment.Offset, true
	}
	// Older profiles list whole pages by file offset, and only their number can confirm the binary.
	const page = 4096
	for _, code := range x.segments {
		start := code.Address &^ (page - 1)
		size := wire.AlignUp(code.Address+code.Stored, page) - start
		if code.Offset&^(page-1) == segment.Offset && size == segment.End-segment.Start {
			return segment.Start - start, true
		}
	}
	return 0, false
}

// framesAt returns the calls at an address, the innermost inlined one first.
func (s *symbolizer) framesAt(index *codeIndex, address uint64) []heap.Frame {
	frames, known := index.frames[address]
	if known {
		return frames
	}
	found := index.debug.Frames(address)
	if len(found) > 0 && (found[0].Name == "" || isProfilerSource(found[0].File)) {
		found = nil
	}
	for i, f := range found {
		frame := heap.Frame{
			Function:   s.names.AddNames([]string{f.Name})[0],
			LineOffset: f.Line - f.FunctionLine,
			Column:     f.Column,
			Inline:     i+1 < len(found),
		}
		frames = append(frames, frame)
		s.places[frame] = heap.Place{File: f.File, Line: f.Line}
		if f.FunctionLine == 0 && f.Line != 0 && !strings.HasPrefix(f.Name, "_") {
			s.lacksLines = true
		}
	}
	index.frames[address] = frames
	return frames
}

// isProfilerSource reports the files of the profiler's own malloc and new, which are no part of any context.
func isProfilerSource(file string) bool {
	switch path.Base(file) {
	case "memprof_malloc_linux.cpp", "memprof_interceptors.cpp", "memprof_new_delete.cpp":
		return true
	}
	return false
}

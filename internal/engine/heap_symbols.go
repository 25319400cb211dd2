package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/debuginfo"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/heap"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/wire"
)

// symbolizer gives frames for the addresses of one binary.
type symbolizer struct {
	index *debuginfo.Index
	// code is its executable segments.
	code   []object.Segment
	err    error
	frames map[uint64][]heap.Frame
}

// symbolizeHeaps turns the raw heap profiles into profiles, now that the binaries are known.
func (l *loader) symbolizeHeaps() {
	if len(l.heaps) > 0 || l.wantsOnlyHeap {
		l.forgetUninstrumented()
	}
	slices.SortFunc(l.heaps, func(a, b rawHeap) int { return a.order - b.order })
	h := heapSymbols{loader: l, symbolizers: map[*Binary]*symbolizer{}, places: map[heap.Frame]heap.Place{}}
	for _, raw := range l.heaps {
		in := l.inputs[raw.order]
		symbolized, problem := h.symbolize(raw.Raw)
		if problem != nil {
			l.report(problem.In(in.path).Lost())
			continue
		}
		p := &profile.Profile{Kind: profile.Heap, Heap: symbolized, Origin: profile.Origin{Format: profile.RawHeap, Version: raw.Version, Path: in.path, Files: 1, Order: raw.order}}
		l.profiles, in.parts = append(l.profiles, p), []*profile.Profile{p}
	}
	if h.lacksLines {
		l.report(diag.Warnf(diag.DebugMissing, "some functions have no line of their own in the debug information, so the compiler will not find their calls").
			WithFix("build with %s", heapFlags))
	}
}

type heapSymbols struct {
	*loader
	symbolizers map[*Binary]*symbolizer
	places      map[heap.Frame]heap.Place
	lacksLines  bool
}

func (h *heapSymbols) symbolizerOf(b *Binary) *symbolizer {
	if h.symbolizers[b] == nil {
		s := &symbolizer{frames: map[uint64][]heap.Frame{}}
		s.err = h.withDebug(b, func(file *object.File, debug *object.Debug) {
			s.index, s.code = debuginfo.NewIndex(debug), file.ExecutableSegments()
		})
		h.symbolizers[b] = s
	}
	return h.symbolizers[b]
}

// shiftOf returns what was added to a binary's addresses, if a segment of the process is its code.
func (s *symbolizer) shiftOf(segment heap.Segment, version int) (uint64, bool) {
	if version >= memprof.SinceBuildIDs {
		return segment.Offset, true
	}
	// Older profiles list whole pages by file offset, and only their number can confirm the binary.
	const page = 4096
	for _, code := range s.code {
		if start := code.Address &^ (page - 1); code.Offset&^(page-1) == segment.Offset && wire.AlignUp(code.Address+code.Stored, page)-start == segment.End-segment.Start {
			return segment.Start - start, true
		}
	}
	return 0, false
}

type mappedCode struct {
	heap.Segment
	*symbolizer
	shift uint64
}

func (h *heapSymbols) symbolize(raw *memprof.Raw) (*heap.Profile, *diag.Diagnostic) {
	if len(raw.Segments) == 0 {
		return nil, diag.Errorf(diag.ProfileMalformed, "the heap profile lists no binary")
	}
	var mapped []mappedCode
	var undebuggable []string
	for i, segment := range raw.Segments {
		var fitting []mappedCode
		for _, b := range slices.Concat(h.binaries, h.plain) {
			if !b.Linked || b.BuildID != segment.BuildID && segment.BuildID != "" || segment.BuildID == "" && (i > 0 || raw.Version >= memprof.SinceBuildIDs) {
				continue
			}
			if s := h.symbolizerOf(b); s.err != nil && (segment.BuildID != "" || b.Named) {
				undebuggable = append(undebuggable, fmt.Sprintf("%s: %v", b, s.err))
			} else if shift, fits := s.shiftOf(segment, raw.Version); fits && s.err == nil {
				fitting = append(fitting, mappedCode{segment, s, shift})
			}
		}
		if len(fitting) > 1 && segment.BuildID == "" {
			return nil, diag.Errorf(diag.BinaryMissing, "the heap profile has no build IDs, and several binaries fit it").WithFix("name only the one that ran")
		}
		mapped = append(mapped, fitting[:min(len(fitting), 1)]...)
	}
	p := raw.Symbolize(func(address uint64) []heap.Frame {
		if at := slices.IndexFunc(mapped, func(m mappedCode) bool { return m.Start <= address && address < m.End }); at >= 0 {
			return h.framesAt(mapped[at].symbolizer, address-mapped[at].shift)
		}
		return nil
	})
	switch p.Places = h.places; {
	case len(mapped)+len(undebuggable) == 0 && raw.Segments[0].BuildID == "":
		return nil, diag.Errorf(diag.BinaryMissing, "the heap profile has no build ID for its program, and no binary among the inputs fits it").
			WithFix("add the binary that wrote it; link with -Wl,--build-id")
	case len(mapped)+len(undebuggable) == 0:
		return nil, diag.Errorf(diag.BinaryMissing, "no binary among the inputs has the build ID of the program, %x", raw.Segments[0].BuildID).WithFix("add the binary that wrote it")
	case len(p.Records) == 0:
		return nil, diag.Errorf(diag.DebugMissing, "the binary has no debug information for any call that allocated").WithItems(undebuggable).
			WithFix("build with %s, without -gsplit-dwarf, and do not strip", heapFlags)
	}
	return p, nil
}

func (h *heapSymbols) framesAt(s *symbolizer, address uint64) []heap.Frame {
	frames, known := s.frames[address]
	if known {
		return frames
	}
	found := s.index.Frames(address)
	// The profiler's own malloc and new are no part of any context.
	if len(found) > 0 && (found[0].Name == "" || slices.Contains([]string{"memprof_malloc_linux.cpp", "memprof_interceptors.cpp", "memprof_new_delete.cpp"}, path.Base(found[0].File))) {
		found = nil
	}
	for i, f := range found {
		frame := heap.Frame{Function: h.names.AddNames([]string{f.Name})[0], LineOffset: f.Line - f.FunctionLine, Column: f.Column, Inline: i+1 < len(found)}
		frames, h.places[frame] = append(frames, frame), heap.Place{File: f.File, Line: f.Line}
		h.lacksLines = h.lacksLines || f.FunctionLine == 0 && f.Line != 0 && !strings.HasPrefix(f.Name, "_")
	}
	s.frames[address] = frames
	return frames
}

// Package llvmprof writes what llvm-profdata's show and overlap do, byte for byte as LLVM 22.
package llvmprof

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// File is one profile as it is stored: a raw one has a part for each binary of its process.
type File struct {
	Path  string
	Parts []*profile.Profile
	Names *symtab.Table
}

func (f *File) kind() profile.Kind {
	if len(f.Parts) == 0 {
		return 0
	}
	return f.Parts[0].Kind
}

// records leaves out, of an IR profile, those of the other instrumentation pass.
func (f *File) records(contextSensitive bool) func(func(*profile.Profile, *profile.Record) bool) {
	return func(yield func(*profile.Profile, *profile.Record) bool) {
		for _, p := range f.Parts {
			for i := range p.Records {
				if r := &p.Records[i]; (!f.kind().Has(profile.IR) || r.ContextSensitive() == contextSensitive) && !yield(p, r) {
					return
				}
			}
		}
	}
}

// Show has the flags of llvm-profdata show.
type Show struct {
	AllFunctions, Counts, Text, Covered, ContextSensitive, OnlyBelowCutoff bool
	Sites                                                                  [profile.ValueKinds]bool
	DetailedSummary, HotFunctions, BuildIDs, Version, Traces               bool
	Function                                                               string
	Cutoff, Top                                                            uint64
	SummaryCutoffs                                                         []uint64
}

type shower struct {
	*Show
	*File
	bytes.Buffer
	summary      profile.Summary
	shown, below uint64
	ranked       []ranked
	lastBitmap   []byte
	// sizes has, for each kind, the number of values at each site that was shown.
	sizes [profile.ValueKinds][]int
}

type ranked struct {
	name string
	max  uint64
}

func (s *shower) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// WriteShow describes a profile.
func WriteShow(out io.Writer, file *File, show *Show) error {
	s := shower{Show: show, File: file}
	if s.OnlyBelowCutoff && !s.Text {
		s.printf("The list of functions with the maximum counter less than %d:\n", s.Cutoff)
	}
	if s.Text && s.kind().Has(profile.IR) {
		s.printf(":ir\n")
	}
	for p, record := range s.records(s.ContextSensitive) {
		s.record(p, record)
	}
	if !s.Text && !s.Covered {
		s.totals()
		s.ranking()
		s.siteStatistics()
		s.trailer()
	}
	_, err := out.Write(s.Bytes())
	return err
}

func (s *shower) record(p *profile.Profile, record *profile.Record) {
	name, counts := s.Names.Name(record.NameHash), p.Counts(record)
	wanted := s.AllFunctions || s.Function != "" && strings.Contains(name, s.Function)
	if p.Origin.Format == profile.Text && s.Text {
		p, record = s.withLastBitmap(p, record)
	}
	if wanted && s.Text {
		s.Write(proftext.AppendRecord(nil, p, record, s.Names))
		return
	}
	s.summary.Add(counts)
	var most, sum uint64
	for _, count := range counts {
		most, sum = max(most, count), sum+count
	}
	switch {
	case s.Covered:
		if most > 0 {
			s.printf("%s\n", name)
		}
	case profile.IsMarker(counts):
		if wanted {
			s.heading(name, record)
			s.printf("    <Pseudo%s>\n", [2]string{"Warm", "Hot"}[counts[0]&1])
		}
	case most < s.Cutoff:
		if s.below++; s.OnlyBelowCutoff {
			s.printf("  %s: (Max = %d Sum = %d)\n", name, most, sum)
		}
	case !s.OnlyBelowCutoff:
		if s.ranked = append(s.ranked, ranked{name, most}); wanted {
			s.heading(name, record)
			s.details(counts, p.Extra(record).Sites)
		}
	}
}

// withLastBitmap repeats a slip of LLVM's text reader: a record without a bitmap keeps that of the one before.
func (s *shower) withLastBitmap(p *profile.Profile, record *profile.Record) (*profile.Profile, *profile.Record) {
	extra, single := p.Extra(record), new(profile.Profile)
	if len(extra.Bitmap) > 0 {
		s.lastBitmap = extra.Bitmap
	}
	extra.Bitmap = s.lastBitmap
	single.Append(record.NameHash, record.Hash, p.Counts(record), extra)
	return single, &single.Records[0]
}

func (s *shower) heading(name string, record *profile.Record) {
	if s.shown++; s.shown == 1 {
		s.printf("Counters:\n")
	}
	s.printf("  %s:\n    Hash: 0x%016x\n    Counters: %d", name, record.Hash, record.Len)
}

// siteLabels is in the order of the output.
var siteLabels = []struct {
	kind                       profile.ValueKind
	count, results, statistics string
}{
	{profile.CallTargets, "Indirect Call Site Count", "Indirect Target Results", "indirect call sites"},
	{profile.VTableTargets, "Number of instrumented vtables", "VTable Results", "vtable"},
	{profile.MemOpSizes, "Number of Memory Intrinsics Calls", "Memory Intrinsic Size Results", "memory intrinsic calls sizes"},
}

func (s *shower) details(counts []uint64, sites [profile.ValueKinds][]profile.Site) {
	if s.printf("\n"); !s.kind().Has(profile.IR) && len(counts) > 0 {
		s.printf("    Function count: %d\n", counts[0])
		counts = counts[1:]
	}
	isShown := func(kind profile.ValueKind) bool {
		return s.Sites[kind] && (kind != profile.MemOpSizes || len(sites[kind]) > 0)
	}
	for _, label := range siteLabels {
		if isShown(label.kind) {
			s.printf("    %s: %d\n", label.count, len(sites[label.kind]))
		}
	}
	if s.Counts {
		s.printf("    Block counts: %s\n", strings.ReplaceAll(fmt.Sprint(counts), " ", ", "))
	}
	for _, label := range siteLabels {
		if isShown(label.kind) {
			s.printf("    %s:\n", label.results)
			s.sites(label.kind, sites[label.kind])
		}
	}
}

func (s *shower) sites(kind profile.ValueKind, sites []profile.Site) {
	for i, site := range sites {
		s.sizes[kind] = append(s.sizes[kind], len(site))
		for _, v := range site {
			value, _ := s.Names.Lookup(v.Value)
			if kind == profile.MemOpSizes {
				value = fmt.Sprintf("%4d", v.Value)
			}
			s.printf("\t[ %2d, %s, %10d ] (%.2f%%)\n", i, value, v.Count, float64(v.Count)*100/float64(max(site.Total(), 1)))
		}
	}
}

func (s *shower) totals() {
	if bit := map[bool]int{true: 1}; s.kind().Has(profile.IR) {
		s.printf("Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n", bit[s.kind().Has(profile.EntryFirst)], bit[s.kind().Has(profile.LoopEntries)])
	} else {
		s.printf("Instrumentation level: Front-end\n")
	}
	if s.AllFunctions || s.Function != "" {
		s.printf("Functions shown: %d\n", s.shown)
	}
	sum := &s.summary
	s.printf("Total functions: %d\nMaximum function count: %d\nMaximum internal block count: %d\nTotal number of blocks: %d\nTotal count: %d\n",
		sum.Functions, sum.MaxEntry, sum.MaxInner, sum.Blocks, sum.Total)
	if s.Cutoff > 0 {
		s.printf("Number of functions with maximum count (< %d): %d\nNumber of functions with maximum count (>= %[1]d): %[3]d\n", s.Cutoff, s.below, sum.Functions-s.below)
	}
}

func (s *shower) thresholds() []profile.Threshold {
	if len(s.SummaryCutoffs) > 0 {
		return s.summary.Thresholds(s.SummaryCutoffs)
	}
	return s.summary.Thresholds(profile.DefaultCutoffs())
}

func (s *shower) ranking() {
	slices.SortStableFunc(s.ranked, func(a, b ranked) int { return cmp.Compare(b.max, a.max) })
	if s.Top > 0 {
		s.printf("Top %d functions with the largest internal block counts: \n", s.Top)
		for _, f := range s.ranked[:min(s.Top, uint64(len(s.ranked)))] {
			s.printf("  %s, max count = %d\n", f.name, f.max)
		}
	}
	if !s.HotFunctions {
		return
	}
	var hot uint64
	for _, t := range slices.Backward(s.thresholds()) {
		if t.Cutoff >= profile.HotCutoff {
			hot = t.MinCount
		}
	}
	s.printf("# Hot count threshold: %d\n", hot)
	for _, f := range s.ranked {
		if f.max >= hot {
			s.printf("%s\n", f.name)
		}
	}
}

func (s *shower) siteStatistics() {
	for _, label := range siteLabels {
		if s.shown == 0 || !s.Sites[label.kind] {
			continue
		}
		sizes, values := s.sizes[label.kind], 0
		histogram := make([]int, 1+slices.Max(append(sizes, 0)))
		for _, size := range sizes {
			histogram[size]++
			values += size
		}
		s.printf("Statistics for %s profile:\n  Total number of sites: %d\n  Total number of sites with values: %d\n  Total number of profiled values: %d\n",
			label.statistics, len(sizes), len(sizes)-histogram[0], values)
		s.printf("  Value sites histogram:\n\tNumTargets, SiteCount\n")
		for size, sites := range histogram {
			if size > 0 && sites > 0 {
				s.printf("\t%d, %d\n", size, sites)
			}
		}
	}
}

func (s *shower) trailer() {
	if s.DetailedSummary {
		s.printf("Detailed summary:\n")
		for _, t := range s.thresholds() {
			s.printf("%d blocks (%.2f%%) with count >= %d account for %.6g%% of the total counts.\n", t.Blocks,
				float32(100*float32(t.Blocks))/float32(max(s.summary.Blocks, 1)), t.MinCount, float64(100*float32(t.Cutoff)/profile.CutoffScale))
		}
	}
	var ids []string
	var traces profile.Traces
	var version uint64
	for _, p := range s.Parts {
		ids, traces.Sample, traces.Seen = append(ids, p.BuildIDs...), append(traces.Sample, p.Traces.Sample...), traces.Seen+p.Traces.Seen
		if version = uint64(p.Origin.Version); p.Origin.Format == profile.Raw {
			version |= uint64(p.Kind)
		}
	}
	if s.BuildIDs && (len(ids) > 0 || len(s.Parts) > 0 && s.Parts[0].Origin.Format == profile.Indexed) {
		s.printf("Binary IDs: \n")
		for _, id := range ids {
			s.printf("%x\n", id)
		}
	}
	if s.Version {
		s.printf("Profile version: %d\n", version)
	}
	if !s.Traces {
		return
	}
	s.printf("Temporal Profile Traces (samples=%d seen=%d):\n", len(traces.Sample), traces.Seen)
	for i, trace := range traces.Sample {
		s.printf("  Temporal Profile Trace %d (weight=%d count=%d):\n", i, trace.Weight, len(trace.Functions))
		for _, function := range trace.Functions {
			name, _ := s.Names.Lookup(function)
			s.printf("    %s\n", name)
		}
	}
}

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
)

// Show has the flags of llvm-profdata show.
type Show struct {
	// A function is described if AllFunctions is set, or if its name holds Function.
	AllFunctions bool
	Function     string
	// ContextSensitive chooses the records of the second instrumentation pass.
	ContextSensitive bool
	// Cutoff leaves out the functions whose counts are all below it. OnlyBelowCutoff lists just those.
	Cutoff          uint64
	OnlyBelowCutoff bool

	// Counts and Sites add to the description of a function.
	Counts bool
	Sites  [profile.ValueKinds]bool
	// Text writes the text profile format instead, and Covered just the names of the functions that ran.
	Text, Covered bool

	// These add sections after the totals.
	DetailedSummary, HotFunctions, BuildIDs, Version, Traces bool
	// Top lists that many functions with the largest counts.
	Top uint64
	// SummaryCutoffs replaces the default rows of the detailed summary.
	SummaryCutoffs []uint64
	// Hotness decides which functions HotFunctions lists.
	Hotness profile.Hotness
}

// showPrinter has the text so far, and gathers from the records what the sections after them need.
type showPrinter struct {
	*Show
	*File
	bytes.Buffer

	summary profile.Summary
	// shown counts the functions that were described, and belowCutoff those that Cutoff left out.
	shown, belowCutoff uint64
	ranked             []ranked
	lastBitmap         []byte
	// siteSizes has, for each kind, the number of values at each site that was shown.
	siteSizes [profile.ValueKinds][]int
}

// ranked is a function with its largest count.
type ranked struct {
	name string
	max  uint64
}

func (s *showPrinter) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// WriteShow describes a profile.
func WriteShow(out io.Writer, file *File, show *Show) error {
	s := showPrinter{Show: show, File: file}
	if s.OnlyBelowCutoff && !s.Text {
		s.printf("The list of functions with the maximum counter less than %d:\n", s.Cutoff)
	}
	if s.Text && s.kind().Has(profile.IR) {
		s.printf(":ir\n")
	}
	for f := range s.functions() {
		if s.isOfPass(f, s.ContextSensitive) {
			s.record(f)
		}
	}
	if !s.Text && !s.Covered {
		s.totals()
		slices.SortStableFunc(s.ranked, func(a, b ranked) int { return cmp.Compare(b.max, a.max) })
		s.topFunctions()
		s.hotFunctions()
		s.siteStatistics()
		s.detailedSummary()
		s.buildIDs()
		s.version()
		s.traces()
	}
	_, err := out.Write(s.Bytes())
	return err
}

// record describes a function if the flags ask for it, and adds it to the totals.
func (s *showPrinter) record(f function) {
	name := s.Names.Name(f.NameHash)
	counts := f.counts()
	wanted := s.AllFunctions || s.Function != "" && strings.Contains(name, s.Function)
	if f.part.Origin.Format == profile.Text && s.Text {
		f = s.withLastBitmap(f)
	}
	if wanted && s.Text {
		s.Write(proftext.AppendRecord(nil, f.part, f.Record, s.Names))
		return
	}
	s.summary.Add(counts)
	var most, sum uint64
	for _, count := range counts {
		most = max(most, count)
		sum += count
	}
	switch {
	case s.Covered:
		if most > 0 {
			s.printf("%s\n", name)
		}
	case profile.IsMarker(counts):
		if wanted {
			s.heading(name, f.Record)
			s.printf("    <Pseudo%s>\n", markerName(counts))
		}
	case most < s.Cutoff:
		s.belowCutoff++
		if s.OnlyBelowCutoff {
			s.printf("  %s: (Max = %d Sum = %d)\n", name, most, sum)
		}
	case !s.OnlyBelowCutoff:
		s.ranked = append(s.ranked, ranked{name: name, max: most})
		if wanted {
			s.heading(name, f.Record)
			s.details(counts, f.sites())
		}
	}
}

// markerName says what a record without real counts claims: its first is -1 for hot, and -2 for warm.
func markerName(counts []uint64) string {
	if int64(counts[0]) == -1 {
		return "Hot"
	}
	return "Warm"
}

// withLastBitmap repeats a slip of LLVM's text reader: a record without a bitmap keeps that of the one before.
func (s *showPrinter) withLastBitmap(f function) function {
	extra := f.part.Extra(f.Record)
	if len(extra.Bitmap) > 0 {
		s.lastBitmap = extra.Bitmap
	}
	extra.Bitmap = s.lastBitmap
	single := new(profile.Profile)
	single.Append(f.NameHash, f.Hash, f.counts(), extra)
	return function{Record: &single.Records[0], part: single}
}

func (s *showPrinter) heading(name string, record *profile.Record) {
	s.shown++
	if s.shown == 1 {
		s.printf("Counters:\n")
	}
	s.printf("  %s:\n    Hash: 0x%016x\n    Counters: %d", name, record.Hash, record.Len)
}

// siteLabels is in the order of the output.
var siteLabels = []struct {
	kind                       profile.ValueKind
	count, results, statistics string
}{
	{
		kind:       profile.CallTargets,
		count:      "Indirect Call Site Count",
		results:    "Indirect Target Results",
		statistics: "indirect call sites",
	},
	{
		kind:       profile.VTableTargets,
		count:      "Number of instrumented vtables",
		results:    "VTable Results",
		statistics: "vtable",
	},
	{
		kind:       profile.MemOpSizes,
		count:      "Number of Memory Intrinsics Calls",
		results:    "Memory Intrinsic Size Results",
		statistics: "memory intrinsic calls sizes",
	},
}

func (s *showPrinter) details(counts []uint64, sites [profile.ValueKinds][]profile.Site) {
	s.printf("\n")
	// The first counter of a front-end profile counts calls.
	if !s.kind().Has(profile.IR) && len(counts) > 0 {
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

func (s *showPrinter) sites(kind profile.ValueKind, sites []profile.Site) {
	for i, site := range sites {
		s.siteSizes[kind] = append(s.siteSizes[kind], len(site))
		for _, v := range site {
			value, _ := s.Names.Lookup(v.Value)
			if kind == profile.MemOpSizes {
				value = fmt.Sprintf("%4d", v.Value)
			}
			percent := float64(v.Count) * 100 / float64(max(site.Total(), 1))
			s.printf("\t[ %2d, %s, %10d ] (%.2f%%)\n", i, value, v.Count, percent)
		}
	}
}

// kindBit is 1 if the profile has a flag, and else 0.
func (s *showPrinter) kindBit(flag profile.Kind) int {
	if s.kind().Has(flag) {
		return 1
	}
	return 0
}

func (s *showPrinter) totals() {
	if s.kind().Has(profile.IR) {
		s.printf("Instrumentation level: IR  entry_first = %d  instrument_loop_entries = %d\n",
			s.kindBit(profile.EntryFirst), s.kindBit(profile.LoopEntries))
	} else {
		s.printf("Instrumentation level: Front-end\n")
	}
	if s.AllFunctions || s.Function != "" {
		s.printf("Functions shown: %d\n", s.shown)
	}
	s.printf("Total functions: %d\n", s.summary.Functions)
	s.printf("Maximum function count: %d\n", s.summary.MaxEntry)
	s.printf("Maximum internal block count: %d\n", s.summary.MaxInner)
	s.printf("Total number of blocks: %d\n", s.summary.Blocks)
	s.printf("Total count: %d\n", s.summary.Total)
	if s.Cutoff > 0 {
		s.printf("Number of functions with maximum count (< %d): %d\n", s.Cutoff, s.belowCutoff)
		s.printf("Number of functions with maximum count (>= %d): %d\n", s.Cutoff, s.summary.Functions-s.belowCutoff)
	}
}

func (s *showPrinter) thresholds() []profile.Threshold {
	if len(s.SummaryCutoffs) > 0 {
		return s.summary.Thresholds(s.SummaryCutoffs)
	}
	return s.summary.Thresholds(profile.DefaultCutoffs())
}

func (s *showPrinter) topFunctions() {
	if s.Top == 0 {
		return
	}
	s.printf("Top %d functions with the largest internal block counts: \n", s.Top)
	for _, f := range s.ranked[:min(s.Top, uint64(len(s.ranked)))] {
		s.printf("  %s, max count = %d\n", f.name, f.max)
	}
}

// hotFunctions lists those that have a hot count.
func (s *showPrinter) hotFunctions() {
	if !s.HotFunctions {
		return
	}
	hot := s.Hotness.Hot(s.thresholds())
	s.printf("# Hot count threshold: %d\n", hot)
	for _, f := range s.ranked {
		if f.max >= hot {
			s.printf("%s\n", f.name)
		}
	}
}

func (s *showPrinter) siteStatistics() {
	for _, label := range siteLabels {
		if s.shown == 0 || !s.Sites[label.kind] {
			continue
		}
		sizes := s.siteSizes[label.kind]
		values := 0
		histogram := make([]int, 1+slices.Max(append(sizes, 0)))
		for _, size := range sizes {
			histogram[size]++
			values += size
		}
		s.printf("Statistics for %s profile:\n", label.statistics)
		s.printf("  Total number of sites: %d\n", len(sizes))
		s.printf("  Total number of sites with values: %d\n", len(sizes)-histogram[0])
		s.printf("  Total number of profiled values: %d\n", values)
		s.printf("  Value sites histogram:\n\tNumTargets, SiteCount\n")
		for size, sites := range histogram {
			if size > 0 && sites > 0 {
				s.printf("\t%d, %d\n", size, sites)
			}
		}
	}
}

func (s *showPrinter) detailedSummary() {
	if s.DetailedSummary {
		writeThresholds(s, s.thresholds(), s.summary.Blocks)
	}
}

func writeThresholds(w io.Writer, thresholds []profile.Threshold, blocks uint64) {
	fmt.Fprintf(w, "Detailed summary:\n")
	for _, t := range thresholds {
		// LLVM computes these in single precision, which shows in the last digit.
		ofBlocks := float32(100*float32(t.Blocks)) / float32(max(blocks, 1))
		ofCounts := 100 * float32(t.Cutoff) / profile.CutoffScale
		fmt.Fprintf(w, "%d blocks (%.2f%%) with count >= %d account for %.6g%% of the total counts.\n",
			t.Blocks, ofBlocks, t.MinCount, float64(ofCounts))
	}
}

// buildIDs has its heading even without any IDs, if the profile is indexed.
func (s *showPrinter) buildIDs() {
	if !s.BuildIDs {
		return
	}
	var ids []string
	for _, part := range s.Parts {
		ids = append(ids, part.BuildIDs...)
	}
	isIndexed := len(s.Parts) > 0 && s.Parts[0].Origin.Format == profile.Indexed
	if len(ids) > 0 || isIndexed {
		s.printf("Binary IDs: \n")
	}
	for _, id := range ids {
		s.printf("%x\n", id)
	}
}

// version is that of the last part. For a raw profile, it includes the flags of its kind.
func (s *showPrinter) version() {
	if !s.Version {
		return
	}
	var version uint64
	if len(s.Parts) > 0 {
		last := s.Parts[len(s.Parts)-1]
		version = uint64(last.Origin.Version)
		if last.Origin.Format == profile.Raw {
			version |= uint64(last.Kind)
		}
	}
	s.printf("Profile version: %d\n", version)
}

func (s *showPrinter) traces() {
	if !s.Traces {
		return
	}
	traces := s.AllTraces()
	s.printf("Temporal Profile Traces (samples=%d seen=%d):\n", len(traces.Sample), traces.Seen)
	for i, trace := range traces.Sample {
		s.printf("  Temporal Profile Trace %d (weight=%d count=%d):\n", i, trace.Weight, len(trace.Functions))
		for _, hash := range trace.Functions {
			name, _ := s.Names.Lookup(hash)
			s.printf("    %s\n", name)
		}
	}
}

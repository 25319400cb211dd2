package pgo

import (
	"crypto/md5"
	"maps"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/symtab"
)

// Supplement corrects a training run that missed some of what production does: a function that is cold by its
// counters, but warm or hot by the samples, is made so.
type Supplement struct {
	Samples *sample.Profile
	// Summary is that of the samples.
	Summary sample.Summary
	// MinCounters leaves smaller functions alone, as the compiler inlines them before it reads the counters.
	MinCounters uint64
	// MaxZeros is the largest share of zeros with which counters are still worth scaling up.
	// A function with more is only marked as hot or warm.
	MaxZeros float64
	// ColdCount, unless it is 0, replaces the largest count of a cold function.
	ColdCount uint64
}

// The values of a first counter that mark a function, in place of its counts.
const (
	hotMarker  = math.MaxUint64
	warmMarker = math.MaxUint64 - 1
)

// headroom is how many times its threshold the largest count of a function becomes.
const headroom = 3

// apply changes the counts of a sum in place.
func (s *Supplement) apply(sum *profile.Profile, names *symtab.Table) diag.List {
	var summary profile.Summary
	for i := range sum.Records {
		summary.Add(sum.Counts(&sum.Records[i]))
	}
	thresholds := summary.Thresholds([]uint64{profile.HotCutoff, profile.ColdCutoff})
	hot, cold := thresholds[0].MinCount, thresholds[1].MinCount
	if s.ColdCount > 0 {
		cold = s.ColdCount
	}
	hotSamples, coldSamples := s.Summary.MinCount(profile.HotCutoff), s.Summary.MinCount(profile.ColdCutoff)

	functions := newCounterparts(sum, names, s.Samples)
	heats := functions.heats(s.Samples)
	var problems diag.List
	var ambiguous []string
	for _, name := range slices.Sorted(maps.Keys(heats)) {
		heat := max(heats[name].entries, heats[name].maxLine)
		record := functions.records[name]
		switch {
		case heat < coldSamples:
		case record == nil && len(functions.statics[name]) > 1:
			ambiguous = append(ambiguous, name)
		case record == nil || !s.mayRaise(sum.Counts(record), cold):
		case heat >= hotSamples:
			problems = append(problems, s.raise(sum, record, hot, hotMarker)...)
		default:
			problems = append(problems, s.raise(sum, record, cold, warmMarker)...)
		}
	}
	if len(ambiguous) > 0 {
		problems = append(problems, diag.Warnf(diag.StaticAmbiguous,
			"static functions of several files have these names, so the samples correct none of them").
			WithItems(ambiguous).WithFix("build both programs with -funique-internal-linkage-names"))
	}
	return problems
}

// mayRaise reports whether a function is large enough, and has no count above cold.
func (s *Supplement) mayRaise(counts []uint64, cold uint64) bool {
	return uint64(len(counts)) >= max(s.MinCounters, 1) && slices.Max(counts) <= cold
}

// raise scales the counts of a function up to well above a threshold, or gives it the marker if too few of them ran.
func (s *Supplement) raise(sum *profile.Profile, record *profile.Record, threshold, marker uint64) diag.List {
	counts := sum.Counts(record)
	zeros := 0
	for _, count := range counts {
		if count == 0 {
			zeros++
		}
	}
	if zeros == len(counts) || float32(zeros)/float32(len(counts)) > float32(s.MaxZeros) {
		counts[0] = marker
		return nil
	}
	from, to := slices.Max(counts), headroom*threshold
	if to <= from {
		return nil
	}
	overflows := diag.Warnf(diag.CounterOverflow, "Counter overflow: some scaled counts are too small")
	scale := func(count *uint64) {
		high, product := bits.Mul64(*count, to)
		if high != 0 {
			product = math.MaxUint64
			overflows.WithFunction(record.NameHash, "")
		}
		*count = min(product/from, profile.MaxCount)
	}
	for i := range counts {
		scale(&counts[i])
	}
	for _, sites := range sum.Extra(record).Sites {
		for _, site := range sites {
			for i := range site {
				scale(&site[i].Count)
			}
		}
	}
	return overflows.IfAny()
}

// uniqueInfix is what -funique-internal-linkage-names puts between the name of a static function and a number.
const uniqueInfix = ".__uniq."

// counterparts finds the instrumented function that has a name in the samples.
type counterparts struct {
	// records lacks the names that have several, since the samples could be of any.
	records map[string]*profile.Record
	// statics has, by its name in the samples, the name with which each static function was instrumented.
	statics map[string][]string
}

func newCounterparts(sum *profile.Profile, names *symtab.Table, samples *sample.Profile) *counterparts {
	variants := map[uint64]int{}
	for _, record := range sum.Records {
		variants[record.NameHash]++
	}
	samplesAreUnique := slices.ContainsFunc(samples.Functions, func(f *sample.Function) bool {
		return strings.Contains(f.Title(), uniqueInfix)
	})
	c := &counterparts{records: map[string]*profile.Record{}, statics: map[string][]string{}}
	for i, record := range sum.Records {
		if variants[record.NameHash] > 1 {
			continue
		}
		name := names.Name(record.NameHash)
		c.records[name] = &sum.Records[i]
		if sampled := sampledName(name, samplesAreUnique); sampled != "" {
			c.statics[sampled] = append(c.statics[sampled], name)
		}
	}
	return c
}

// sampledName turns "FILE;FUNCTION", the name of a static function of C or C++, into its symbol in a program that was
// built with or without unique names. It returns "" for any other name.
func sampledName(name string, isUnique bool) string {
	file, function, _ := strings.Cut(name, ";")
	isSource := func(ending string) bool { return strings.HasSuffix(strings.ToLower(file), ending) }
	if function == "" || !slices.ContainsFunc([]string{".c", "cc", ".cpp", ".h", ".hpp"}, isSource) {
		return ""
	}
	plain, _, hasNumber := strings.Cut(function, uniqueInfix)
	switch {
	case !isUnique:
		return plain
	case hasNumber:
		return function
	}
	digest := md5.Sum([]byte(file))
	return function + uniqueInfix + new(big.Int).SetBytes(digest[:]).String()
}

// heat is what the samples say of a function, over all its copies.
type heat struct{ entries, maxLine uint64 }

// heats returns the heat of each sampled function, by its instrumented name if it has one. An inlined function that
// has no counters was inlined before the instrumentation too, so its lines are its caller's.
func (c *counterparts) heats(samples *sample.Profile) map[string]heat {
	heats := map[string]heat{}
	var add func(f *sample.Function, owner string)
	add = func(f *sample.Function, owner string) {
		name, entries := f.Name.String(), samples.Entries(f)
		switch statics := c.statics[name]; {
		case c.records[name] != nil:
			owner = name
		case len(statics) == 1:
			owner = statics[0]
		case len(statics) == 0:
			entries = 0
		}
		h := heats[owner]
		h.entries += entries
		for _, line := range f.Lines {
			h.maxLine = max(h.maxLine, line.Count)
		}
		heats[owner] = h
		for i := range f.Inlined {
			add(&f.Inlined[i].Function, owner)
		}
	}
	for _, f := range samples.Functions {
		add(f, f.Name.String())
	}
	return heats
}

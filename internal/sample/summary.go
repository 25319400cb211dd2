package sample

import (
	"math/bits"
	"slices"
)

// CutoffScale is the cut-off that stands for all samples.
const CutoffScale = 1_000_000

// DefaultCutoffs are the cut-offs of the summary in a file.
var DefaultCutoffs = []uint32{
	10000, 100000, 200000, 300000, 400000, 500000, 600000, 700000, 800000, 900000,
	950000, 990000, 999000, 999900, 999990, 999999,
}

// Summary is how the samples are spread over the lines. A compiler takes its thresholds for hot and cold from it.
type Summary struct {
	// Total and MaxCount are the sum and the largest of the lines' counts. MaxHead is the most calls of a function.
	Total, MaxCount, MaxHead uint64
	Lines, Functions         uint64
	Cutoffs                  []Cutoff
}

// Cutoff says that the hottest Lines lines, which have MinCount samples or more, hold Share/CutoffScale of all.
type Cutoff struct {
	Share           uint32
	MinCount, Lines uint64
}

// Summarize computes the summary at rising cut-offs. All contexts of a function count as one function,
// since splitting a hot line among its callers would make it look cooler.
func (p *Profile) Summarize(cutoffs []uint32) Summary {
	functions := p.Functions
	if p.Contexts && !p.SummedApart {
		functions = p.WithoutContexts()
	}
	s := Summary{Functions: uint64(len(functions))}
	var counts histogram
	for _, f := range functions {
		s.MaxHead = max(s.MaxHead, f.Head)
		s.addLines(f, &counts)
	}
	bars := counts.falling()
	var reached Cutoff
	var sum uint64
	for _, share := range cutoffs {
		high, low := bits.Mul64(s.Total, uint64(min(share, CutoffScale)))
		wanted, _ := bits.Div64(high, low, CutoffScale)
		for ; sum < wanted && len(bars) > 0; bars = bars[1:] {
			sum += bars[0].count * bars[0].lines
			reached.MinCount = bars[0].count
			reached.Lines += bars[0].lines
		}
		reached.Share = share
		s.Cutoffs = append(s.Cutoffs, reached)
	}
	return s
}

func (s *Summary) addLines(f *Function, counts *histogram) {
	s.Lines += uint64(len(f.Lines))
	for i := range f.Lines {
		count := f.Lines[i].Count
		s.Total += count
		s.MaxCount = max(s.MaxCount, count)
		counts.add(count)
	}
	for i := range f.Inlined {
		if callee := &f.Inlined[i].Function; callee.Attributes&DuplicatedIntoBase == 0 {
			s.addLines(callee, counts)
		}
	}
}

// WithoutContexts returns, for each name, a new function that is the sum of its contexts.
func (p *Profile) WithoutContexts() []*Function {
	index := NewIndex(0)
	for _, f := range p.Functions {
		position, _ := index.Intern(&Function{Name: f.Name})
		index.Functions[position].Add(f, 1)
	}
	return index.Functions
}

// A histogram counts the lines that have each count. Most counts are small, and those need no sorting.
type histogram struct {
	small [1 << 16]uint64
	large []uint64
}

type bar struct{ count, lines uint64 }

func (h *histogram) add(count uint64) {
	if count < uint64(len(h.small)) {
		h.small[count]++
	} else {
		h.large = append(h.large, count)
	}
}

// falling returns a bar for each count that some line has, from the largest.
func (h *histogram) falling() []bar {
	var bars []bar
	for count, lines := range h.small[:] {
		if lines > 0 {
			bars = append(bars, bar{uint64(count), lines})
		}
	}
	slices.Sort(h.large)
	for i, count := range h.large {
		if i == 0 || count != h.large[i-1] {
			bars = append(bars, bar{count: count})
		}
		bars[len(bars)-1].lines++
	}
	slices.Reverse(bars)
	return bars
}

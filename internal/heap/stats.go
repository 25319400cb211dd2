package heap

import (
	"math"
	"strings"
)

// Field is a statistic, numbered as in indexed profiles.
type Field uint8

// The fields that profcov computes with. Times are in milliseconds, and densities in hundredths of an access for each byte.
const (
	Count           Field = 1
	Accesses        Field = 2
	Bytes           Field = 5
	allocatedAt     Field = 8
	freedAt         Field = 9
	Lifetime        Field = 10
	allocatingCPU   Field = 13
	freeingCPU      Field = 14
	overlaps        Field = 16
	sameAllocating  Field = 17
	sameFreeing     Field = 18
	LifetimeDensity Field = 23
	HistogramSize   Field = 26
	HistogramAt     Field = 27
	fieldCount            = 28
)

var fields = [fieldCount]struct {
	name string
	size int
}{1: {"AllocCount", 4}, {"TotalAccessCount", 8}, {"MinAccessCount", 8}, {"MaxAccessCount", 8}, {"TotalSize", 8}, {"MinSize", 4}, {"MaxSize", 4},
	{"AllocTimestamp", 4}, {"DeallocTimestamp", 4}, {"TotalLifetime", 8}, {"MinLifetime", 4}, {"MaxLifetime", 4}, {"AllocCpuId", 4}, {"DeallocCpuId", 4},
	{"NumMigratedCpu", 4}, {"NumLifetimeOverlaps", 4}, {"NumSameAllocCpu", 4}, {"NumSameDeallocCpu", 4}, {"DataTypeId", 8},
	{"TotalAccessDensity", 8}, {"MinAccessDensity", 4}, {"MaxAccessDensity", 4},
	{"TotalLifetimeAccessDensity", 8}, {"MinLifetimeAccessDensity", 4}, {"MaxLifetimeAccessDensity", 4}, {"AccessHistogramSize", 4}, {"AccessHistogram", 8}}

func (f Field) String() string { return fields[f].name }

// Size is the number of bytes that files give the field.
func (f Field) Size() int { return fields[f].size }

// AllFields lists every field, in order. Older raw profiles have the first few.
func AllFields() (all []Field) {
	for f := Count; f < fieldCount; f++ {
		all = append(all, f)
	}
	return all
}

// DecisiveFields are all that the compiler needs.
func DecisiveFields() []Field { return []Field{Count, Bytes, Lifetime, LifetimeDensity} }

// Stats has a value for each field.
type Stats [fieldCount]uint64

// Add includes later allocations from the same stack.
func (s *Stats) Add(later *Stats) {
	for f, happened := range map[Field]bool{overlaps: later[allocatedAt] < s[freedAt],
		sameAllocating: later[allocatingCPU] == s[allocatingCPU], sameFreeing: later[freeingCPU] == s[freeingCPU]} {
		if happened {
			s[f]++
		}
	}
	for f := Count; f < fieldCount; f++ {
		switch name := f.String(); {
		case f == Count || strings.HasPrefix(name, "Total"):
			s[f] += min(later[f], math.MaxUint64-s[f])
		case strings.HasPrefix(name, "Min"):
			s[f] = min(s[f], later[f])
		case strings.HasPrefix(name, "Max") || f == HistogramSize:
			s[f] = max(s[f], later[f])
		case f == allocatedAt || f == freedAt || f == allocatingCPU || f == freeingCPU:
			s[f] = later[f]
		}
	}
}

// EstimateDensity supplies, from the averages, what the first profiles did not measure.
func (s *Stats) EstimateDensity() {
	s[LifetimeDensity] = s[Count] * (s[Accesses] * 100 / max(s[Bytes], 1)) * 1000 / max(s[Lifetime]/max(s[Count], 1), 1)
}

// MeanLifetime is in milliseconds. Like Density, it has the compiler's precision.
func (s *Stats) MeanLifetime() float32 { return float32(s[Lifetime]) / float32(max(s[Count], 1)) }

// Density is the mean number of accesses for each byte and second.
func (s *Stats) Density() float32 {
	return float32(s[LifetimeDensity]) / float32(max(s[Count], 1)) / 100
}

// IsCold applies LLVM's default thresholds.
func (s *Stats) IsCold() bool { return s.Density() < 0.05 && s.MeanLifetime() >= 200_000 }

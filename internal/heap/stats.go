package heap

import "math"

// Field is a statistic, numbered as in indexed profiles.
type Field uint8

// The fields that profcov computes with. Times are in milliseconds,
// and densities in hundredths of an access for each byte.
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

// mergeRule says how the values of a field from two sets of allocations become one.
type mergeRule uint8

const (
	keepFirst mergeRule = iota
	keepLast
	keepMin
	keepMax
	addUp
)

// fields describes each Field. There is no field 0.
var fields = [fieldCount]struct {
	name string
	size int
	rule mergeRule
}{
	1:  {name: "AllocCount", size: 4, rule: addUp},
	2:  {name: "TotalAccessCount", size: 8, rule: addUp},
	3:  {name: "MinAccessCount", size: 8, rule: keepMin},
	4:  {name: "MaxAccessCount", size: 8, rule: keepMax},
	5:  {name: "TotalSize", size: 8, rule: addUp},
	6:  {name: "MinSize", size: 4, rule: keepMin},
	7:  {name: "MaxSize", size: 4, rule: keepMax},
	8:  {name: "AllocTimestamp", size: 4, rule: keepLast},
	9:  {name: "DeallocTimestamp", size: 4, rule: keepLast},
	10: {name: "TotalLifetime", size: 8, rule: addUp},
	11: {name: "MinLifetime", size: 4, rule: keepMin},
	12: {name: "MaxLifetime", size: 4, rule: keepMax},
	13: {name: "AllocCpuId", size: 4, rule: keepLast},
	14: {name: "DeallocCpuId", size: 4, rule: keepLast},
	15: {name: "NumMigratedCpu", size: 4, rule: keepFirst},
	16: {name: "NumLifetimeOverlaps", size: 4, rule: keepFirst},
	17: {name: "NumSameAllocCpu", size: 4, rule: keepFirst},
	18: {name: "NumSameDeallocCpu", size: 4, rule: keepFirst},
	19: {name: "DataTypeId", size: 8, rule: keepFirst},
	20: {name: "TotalAccessDensity", size: 8, rule: addUp},
	21: {name: "MinAccessDensity", size: 4, rule: keepMin},
	22: {name: "MaxAccessDensity", size: 4, rule: keepMax},
	23: {name: "TotalLifetimeAccessDensity", size: 8, rule: addUp},
	24: {name: "MinLifetimeAccessDensity", size: 4, rule: keepMin},
	25: {name: "MaxLifetimeAccessDensity", size: 4, rule: keepMax},
	26: {name: "AccessHistogramSize", size: 4, rule: keepMax},
	27: {name: "AccessHistogram", size: 8, rule: keepFirst},
}

// String returns LLVM's name for the field, as YAML has it.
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

// Stats is indexed by Field. A field that a profile lacks is 0.
type Stats [fieldCount]uint64

// Add includes later allocations from the same stack.
func (s *Stats) Add(later *Stats) {
	// Three fields count how an allocation relates to the one before it.
	if later[allocatedAt] < s[freedAt] {
		s[overlaps]++
	}
	if later[allocatingCPU] == s[allocatingCPU] {
		s[sameAllocating]++
	}
	if later[freeingCPU] == s[freeingCPU] {
		s[sameFreeing]++
	}
	for f := Count; f < fieldCount; f++ {
		switch fields[f].rule {
		case addUp:
			s[f] += min(later[f], math.MaxUint64-s[f])
		case keepMin:
			s[f] = min(s[f], later[f])
		case keepMax:
			s[f] = max(s[f], later[f])
		case keepLast:
			s[f] = later[f]
		}
	}
}

// EstimateDensity sets LifetimeDensity from the averages, for the oldest profiles, which did not measure it.
func (s *Stats) EstimateDensity() {
	hundredthsPerByte := s[Accesses] * 100 / max(s[Bytes], 1)
	meanLifetime := s[Lifetime] / max(s[Count], 1)
	s[LifetimeDensity] = s[Count] * hundredthsPerByte * 1000 / max(meanLifetime, 1)
}

// MeanLifetime is in milliseconds. Like Density, it has the compiler's precision.
func (s *Stats) MeanLifetime() float32 { return float32(s[Lifetime]) / float32(max(s[Count], 1)) }

// Density is the mean number of accesses for each byte and second.
func (s *Stats) Density() float32 {
	return float32(s[LifetimeDensity]) / float32(max(s[Count], 1)) / 100
}

// IsCold reports allocations that live long and are seldom touched, by LLVM's default thresholds.
func (s *Stats) IsCold() bool {
	const (
		maxDensity  = 0.05
		minLifetime = 200_000 // milliseconds
	)
	return s.Density() < maxDensity && s.MeanLifetime() >= minLifetime
}

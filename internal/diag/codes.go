package diag

// Code names a kind of problem. Scripts match on codes, so a released code
// keeps its spelling and meaning. docs/diagnostics.md explains each one.
type Code string

// Inputs and outputs.
const (
	InputUnreadable  Code = "input-unreadable"
	InputUnknown     Code = "input-unknown"
	OutputUnwritable Code = "output-unwritable"
	OutputLarge      Code = "output-large"
	NoProfile        Code = "no-profile"
	NoMapping        Code = "no-mapping"
	NoMatch          Code = "no-match"
	NoSource         Code = "no-source"
	Strict           Code = "strict"
	Unsupported      Code = "unsupported"
	DemanglerFailed  Code = "demangler-failed"
	SalvageNeeded    Code = "salvage-needed"
)

// Profiles.
const (
	ProfileEmpty      Code = "profile-empty"
	ProfileTruncated  Code = "profile-truncated"
	ProfileMalformed  Code = "profile-malformed"
	ProfileVersion    Code = "profile-version"
	ProfileNoRecords  Code = "profile-no-records"
	ProfileSuperseded Code = "profile-superseded"
	ProfilePadded     Code = "profile-padded"
	CompilersMixed    Code = "compilers-mixed"
	RecordsCollected  Code = "records-collected"
	CounterGarbage    Code = "counter-garbage"
	NamesMalformed    Code = "names-malformed"
	NameMissing       Code = "name-missing"
)

// gcov.
const (
	GcovMalformed  Code = "gcov-malformed"
	GcovStale      Code = "gcov-stale"
	NotesMissing   Code = "notes-missing"
	CovinitDropped Code = "covinit-dropped"
)

// Counters taken from memory and from running programs.
const (
	MemoryUnusable       Code = "memory-unusable"
	MemoryDoubtful       Code = "memory-doubtful"
	SectionUninitialised Code = "section-uninitialised"
	CountsUnfinished     Code = "counts-unfinished"
	RunFailed            Code = "run-failed"
	ProcessUnreadable    Code = "process-unreadable"
	SinceMismatch        Code = "since-mismatch"
	ProcessRunning       Code = "process-running"
	ContinuousMixed      Code = "continuous-mixed"
	ImportAssumed        Code = "import-assumed"
)

// Profiles for optimisation, calls and heap profiles.
const (
	ProfileStale    Code = "profile-stale"
	TargetAmbiguous Code = "target-ambiguous"
	DebugMissing    Code = "debug-missing"
)

// Merging.
const (
	KindsMixed      Code = "kinds-mixed"
	CounterMismatch Code = "counter-mismatch"
	CounterOverflow Code = "counter-overflow"
	VersionGuessed  Code = "version-guessed"
	BitmapMissing   Code = "bitmap-missing"
	StaticAmbiguous Code = "static-ambiguous"
	DataDropped     Code = "data-dropped"
)

// Binaries and their mappings.
const (
	ObjectMalformed  Code = "object-malformed"
	ArchMissing      Code = "arch-missing"
	NotInstrumented  Code = "not-instrumented"
	MappingAbsent    Code = "mapping-absent"
	MappingDropped   Code = "mapping-dropped"
	MappingUnpadded  Code = "mapping-unpadded"
	MappingMalformed Code = "mapping-malformed"
	MappingVersion   Code = "mapping-version"
	RegionMalformed  Code = "region-malformed"
)

// Matching profiles to binaries.
const (
	BinaryMissing    Code = "binary-missing"
	FunctionStale    Code = "function-stale"
	FunctionUnmapped Code = "function-unmapped"
	RecordShared     Code = "record-shared"
	CountNegative    Code = "count-negative"
)

// Sources.
const (
	SourceMissing   Code = "source-missing"
	SourceChanged   Code = "source-changed"
	SourceFound     Code = "source-found"
	SourceAmbiguous Code = "source-ambiguous"
	PatternUnused   Code = "pattern-unused"
	MarkerUnpaired  Code = "marker-unpaired"
	UnreachableRan  Code = "unreachable-ran"
	NoCode          Code = "no-code"
)

// Snapshots.
const (
	SnapshotDamaged  Code = "snapshot-damaged"
	SnapshotNewer    Code = "snapshot-newer"
	SnapshotRepeated Code = "snapshot-repeated"
	SourcesDiffer    Code = "sources-differ"
	TestsPartial     Code = "tests-partial"
)

// Tracefiles, diffs and thresholds.
const (
	TracefileMalformed Code = "tracefile-malformed"
	TracefileEmpty     Code = "tracefile-empty"
	DiffUnusable       Code = "diff-unusable"
	DiffUnmatched      Code = "diff-unmatched"
	DiffOutdated       Code = "diff-outdated"
	DiffEmpty          Code = "diff-empty"
	BaselineUnusable   Code = "baseline-unusable"
	BaselineMismatch   Code = "baseline-mismatch"
	BaselineInexact    Code = "baseline-inexact"
	Unmeasured         Code = "unmeasured"
	BelowThreshold     Code = "below-threshold"
)

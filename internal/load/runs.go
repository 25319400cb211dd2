package load

import (
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// Run is a profile with the file that it came from. The raw profiles of
// one binary are added up as they are read, and File is then the first of them.
type Run struct {
	*profile.Profile
	File *input.File
}

// Runs is the counts of an operation.
type Runs struct {
	// All has the sums of raw profiles, then the raw heap profiles, and then the merged profiles that are used.
	All []Run
	// Files has what each input turned out to hold, indexed by input.File.Order.
	Files []RunFile
	// RawFiles and RawHeaps count the files that gave raw counters, and those that gave raw heap records.
	RawFiles, RawHeaps int

	// correlator remembers the records that it found, for EachAlone.
	correlator *correlator
	// live has what was taken from running processes, for EachAlone.
	live map[*input.File][]*memory.Counts
}

// RunFile is a file of counts as far as it could be read.
type RunFile struct {
	// Parts are the profiles that it went into, one for each binary of the process.
	Parts []*profile.Profile
	// Header is that of the first part of a raw profile. It is kept under Options.KeepHeaders, and if a part has no records.
	Header *profraw.Header
}

// ProfilesOf returns the profiles of some runs.
func ProfilesOf(runs []Run) []*profile.Profile {
	profiles := make([]*profile.Profile, len(runs))
	for i, run := range runs {
		profiles[i] = run.Profile
	}
	return profiles
}

// runReader reads counts in two rounds, because some files can be understood only once the binaries are known.
type runReader struct {
	set     *input.Set
	options Options
	names   *symtab.Table
	// readers is indexed by worker, and all add into sums.
	readers []profraw.Reader
	sums    *profraw.Collector
	// files is indexed by input.File.Order. A file is in the hands of one worker at a time.
	files []RunFile

	mu sync.Mutex
	// bare are the raw profiles that have counters but no records.
	bare     []*input.File
	heaps    []rawHeap
	problems diag.List
}

func newRunReader(ctx context.Context, set *input.Set, names *symtab.Table, options Options) *runReader {
	r := &runReader{
		set:     set,
		options: options,
		names:   names,
		readers: make([]profraw.Reader, par.Workers(ctx)),
		files:   make([]RunFile, len(set.Files)),
		sums: &profraw.Collector{
			Names:         names,
			Separate:      options.Separate,
			KeepAddresses: options.KeepAddresses,
			CountAliases:  options.Literal,
			KeepGarbage:   options.Literal,
			NoSalvage:     options.Literal,
		},
	}
	for i := range r.readers {
		r.readers[i].Into = r.sums
	}
	return r
}

func (r *runReader) report(problems ...*diag.Diagnostic) {
	if len(problems) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.problems = append(r.problems, problems...)
}

// read is the first round, for a raw profile or a raw heap profile.
func (r *runReader) read(worker int, file *input.File) {
	if file.Kind == input.RawHeap {
		r.readHeap(file)
		return
	}
	outcome := readRaw(&r.readers[worker], file, nil)
	r.record(file, outcome)
	if outcome.Bare {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bare = append(r.bare, file)
	}
}

// readRaw adds a raw profile to the reader's sums. With a correlator, it adds only the parts that have no records.
func readRaw(reader *profraw.Reader, file *input.File, c *correlator) profraw.Outcome {
	source, err := file.Open()
	if err != nil {
		return profraw.Outcome{Problems: diag.List{input.Unreadable(err)}}
	}
	defer source.Close()
	raw := &profraw.Input{File: source, Size: source.Size, Path: file.Path, Order: file.Order, Weight: file.Weight}
	if c != nil {
		raw.Correlate = c.recordsFor
	}
	return reader.Read(raw)
}

// record keeps what reading a file brought. It must come before the reader's next use, which reuses the header.
func (r *runReader) record(file *input.File, outcome profraw.Outcome) {
	r.report(outcome.Problems...)
	result := &r.files[file.Order]
	result.Parts = append(result.Parts, outcome.Added...)
	if outcome.First != nil && (r.options.KeepHeaders || outcome.Bare) {
		result.Header = new(*outcome.First)
	}
}

func (r *runReader) readHeap(file *input.File) {
	var raw *memprof.Raw
	err := file.Borrow(func(data []byte) (err error) {
		raw, err = memprof.ReadRaw(data)
		return err
	})
	if err != nil {
		r.report(diag.From(err, diag.InputUnreadable).In(file.Path).Lost())
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heaps = append(r.heaps, rawHeap{Raw: raw, file: file})
}

// finish is the second round: it reads all that had to wait for the binaries or for the raw profiles.
func (r *runReader) finish(ctx context.Context, builds *Builds) (*Runs, diag.List) {
	runs := &Runs{Files: r.files, RawHeaps: len(r.heaps), correlator: &correlator{builds: builds, names: r.names}}
	par.Each(ctx, len(r.bare), func(worker, i int) {
		r.record(r.bare[i], readRaw(&r.readers[worker], r.bare[i], runs.correlator))
	})
	runs.live = r.readProcesses(builds)
	images := slices.DeleteFunc(r.set.OfKind(input.Memory), func(file *input.File) bool { return file.Process != nil })
	par.Each(ctx, len(images), func(worker, i int) {
		r.record(images[i], readMemory(&r.readers[worker], images[i], builds, r.set))
	})
	for _, file := range r.files {
		if len(file.Parts) > 0 {
			runs.RawFiles++
		}
	}

	sums, problems := r.sums.Profiles()
	r.report(problems...)
	for _, sum := range sums {
		runs.All = append(runs.All, Run{Profile: sum, File: r.set.Files[sum.Origin.Order]})
	}

	if recorded := r.options.Recording; recorded != nil {
		runs.All = append(runs.All, r.recordedRuns(runs.correlator)...)
		runs.RawFiles += recorded.Profiles
	}

	heaps, problems := symbolizeHeaps(r.heaps, builds, r.names)
	r.report(problems...)
	r.recordWhole(heaps)
	runs.All = append(runs.All, heaps...)

	runs.All = append(runs.All, r.readMerged(ctx, runs, builds)...)
	if runs.RawFiles == 0 {
		r.report(input.ExplainOldOutputs(r.set.OldMerges)...)
	}
	return runs, r.problems
}

// recordWhole notes runs that are each all of one file.
func (r *runReader) recordWhole(runs []Run) {
	for _, run := range runs {
		r.files[run.File.Order].Parts = []*profile.Profile{run.Profile}
	}
}

// EachAlone calls visit, in parallel, with the profiles of each file that went into some of the given runs.
// Raw profiles are read again for this, apart from the others of their binary. Their problems are known already.
func (in *Inputs) EachAlone(ctx context.Context, runs []Run, visit func(worker int, alone []Run)) {
	isWanted := map[*profile.Profile]bool{}
	for _, run := range runs {
		isWanted[run.Profile] = true
	}
	readers := make([]profraw.Reader, par.Workers(ctx))
	par.Each(ctx, len(in.Set.Files), func(worker, order int) {
		file := in.Set.Files[order]
		parts := in.Runs.Files[order].Parts
		if !slices.ContainsFunc(parts, func(p *profile.Profile) bool { return isWanted[p] }) {
			return
		}
		if file.Kind.Is(input.RawProfile | input.Memory) {
			parts = in.readAlone(&readers[worker], file)
		}
		var alone []Run
		for _, part := range parts {
			alone = append(alone, Run{Profile: part, File: file})
		}
		visit(worker, alone)
	})
}

func (in *Inputs) readAlone(reader *profraw.Reader, file *input.File) []*profile.Profile {
	reader.Into = &profraw.Collector{Names: in.Names}
	if file.Process != nil {
		addCounts(reader, file, in.Runs.live[file])
	} else if file.Kind == input.Memory {
		readMemory(reader, file, in.Builds, in.Set)
	} else if outcome := readRaw(reader, file, nil); outcome.Bare {
		readRaw(reader, file, in.Runs.correlator)
	}
	profiles, _ := reader.Into.Profiles()
	return profiles
}

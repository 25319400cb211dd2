package load

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/profile"
)

// Since returns the inputs with only what was counted after an earlier profile of the same processes was taken.
// The profile is the only file of a set of its own. The result is nil if the diagnostics have an error.
func (in *Inputs) Since(earlierSet *input.Set) (*Inputs, diag.List) {
	merged := earlierSet.OfKind(input.IndexedProfile | input.TextProfile)
	if len(merged) != 1 || len(earlierSet.Folders) > 0 {
		return nil, diag.List{diag.Errorf(diag.SinceMismatch, "--since takes one merged profile").WithFix(takeEarlier)}
	}
	file := merged[0]
	if others := in.Set.OfKind(input.Profiles | input.LineCounts); len(others) > 0 {
		return nil, diag.List{diag.Errorf(diag.SinceMismatch, "--since applies only to counts from memory").
			In(others[0].Path).WithFix("leave this file out")}
	}
	earlier, problems := decodeMerged(file, in.Names)
	if earlier == nil || problems.Lossy() {
		return nil, append(problems, diag.Errorf(diag.SinceMismatch, "a damaged profile cannot be subtracted").
			In(file.Path).WithFix(takeEarlier))
	}

	d := newDifference(in.Runs.All)
	d.subtract(earlier)
	for _, problem := range d.explain() {
		problems = append(problems, problem.In(file.Path))
	}
	if problems.Failed() {
		return nil, problems
	}
	runs := *in.Runs
	runs.All = d.runs
	changed := *in
	changed.Runs = &runs
	return &changed, problems
}

const takeEarlier = "take the earlier profile from the same processes, with profcov merge --pid ID -o FILE"

// recordKey is what a merge adds up records by.
type recordKey struct {
	nameHash, hash uint64
	counters       uint32
}

func keyOf(r *profile.Record) recordKey {
	return recordKey{nameHash: r.NameHash, hash: r.Hash, counters: r.Len}
}

// tally is the counts and MC/DC bitmap of one record. It shares the storage of its profile.
type tally struct {
	counts []uint64
	bitmap []byte
}

// difference is the state of one subtraction.
type difference struct {
	// runs are copies, which subtract changes through tallies.
	runs    []Run
	tallies map[recordKey][]tally
	// These have name hashes: of functions with a count that went down, of those that
	// are there no more, and of those that ran again after some of their bits were set.
	lower, gone, masked []uint64
	// matched is the number of earlier records that are still there.
	matched int
}

func newDifference(runs []Run) *difference {
	d := &difference{tallies: map[recordKey][]tally{}}
	for _, run := range runs {
		p := *run.Profile
		p.Counters = slices.Clone(p.Counters)
		p.Extras = slices.Clone(p.Extras)
		for i := range p.Extras {
			p.Extras[i].Bitmap = slices.Clone(p.Extras[i].Bitmap)
		}
		for i := range p.Records {
			r := &p.Records[i]
			d.tallies[keyOf(r)] = append(d.tallies[keyOf(r)], tally{counts: p.Counts(r), bitmap: p.Bitmap(r)})
		}
		d.runs = append(d.runs, Run{Profile: &p, File: run.File})
	}
	return d
}

func (d *difference) subtract(earlier *profile.Profile) {
	// The earlier profile has one sum for a function that several binaries have. What is left of
	// such sums goes into a merged profile, which matching does not take for that of one binary.
	pooled := &profile.Profile{Kind: earlier.Kind, Origin: earlier.Origin, BuildIDs: earlier.BuildIDs}
	for i := range earlier.Records {
		r := &earlier.Records[i]
		now := d.tallies[keyOf(r)]
		if len(now) > 0 {
			d.matched++
		}
		before := tally{counts: earlier.Counts(r), bitmap: earlier.Bitmap(r)}
		switch {
		case !earlier.Ran(r):
		case len(now) == 0:
			d.gone = append(d.gone, r.NameHash)
		case len(now) == 1:
			d.reduce(r.NameHash, now[0], before)
		default:
			sum := drain(now)
			d.reduce(r.NameHash, sum, before)
			pooled.Append(r.NameHash, r.Hash, sum.counts, profile.Extra{Bitmap: sum.bitmap})
		}
	}
	if len(pooled.Records) > 0 {
		d.runs = append(d.runs, Run{Profile: pooled, File: d.runs[0].File})
	}
}

// drain returns the sum of some tallies, and sets them to 0.
func drain(tallies []tally) tally {
	sum := tally{counts: make([]uint64, len(tallies[0].counts))}
	for _, t := range tallies {
		for i, count := range t.counts {
			sum.counts[i] = profile.Add(sum.counts[i], count)
		}
		sum.bitmap = profile.OrBitmap(sum.bitmap, slices.Clone(t.bitmap))
		clear(t.counts)
		clear(t.bitmap)
	}
	return sum
}

// reduce takes what a function had before from what it has now. Of the bits, it leaves the new ones.
func (d *difference) reduce(nameHash uint64, now, before tally) {
	var wentDown, ranAgain, hadBits bool
	for i, count := range before.counts {
		wentDown = wentDown || now.counts[i] < count
		ranAgain = ranAgain || now.counts[i] > count
		now.counts[i] -= min(count, now.counts[i])
	}
	for i, bits := range before.bitmap[:min(len(before.bitmap), len(now.bitmap))] {
		wentDown = wentDown || bits&^now.bitmap[i] != 0
		hadBits = hadBits || bits != 0
		now.bitmap[i] &^= bits
	}
	if wentDown {
		d.lower = append(d.lower, nameHash)
	}
	if ranAgain && hadBits {
		d.masked = append(d.masked, nameHash)
	}
}

func (d *difference) explain() diag.List {
	if len(d.runs) == 0 {
		return nil // That there are no counts is said elsewhere.
	}
	names := map[uint64]bool{}
	for key := range d.tallies {
		names[key.nameHash] = true
	}
	isRebuilt := slices.ContainsFunc(d.gone, func(nameHash uint64) bool { return names[nameHash] })
	switch {
	case d.matched == 0 || isRebuilt:
		return diag.List{diag.Errorf(diag.SinceMismatch, "it is of another program or build").WithFix(takeEarlier)}
	case len(d.lower) > 0:
		return aboutFunctions(d.lower, diag.Errorf(diag.SinceMismatch, "counts went down, so it is of another process").
			WithNote("a program that resets its counters, or threads without -fprofile-update=atomic, can do this too").
			WithFix(takeEarlier))
	case d.runs[0].Kind.Has(profile.SingleByte):
		return diag.List{diag.Errorf(diag.SinceMismatch, "single-byte counters do not show whether code ran again").
			WithFix("build without single-byte coverage")}
	}
	return slices.Concat(
		aboutFunctions(d.gone, diag.Warnf(diag.SinceMismatch, "it has counts of functions that are not loaded now").
			WithNote("a library may have been unloaded, or the profile is of other processes too").WithFix(takeEarlier)),
		aboutFunctions(d.masked, diag.New(diag.Note, diag.SinceMismatch,
			"MC/DC has only the test vectors that first ran after this profile, so it may be too low").
			WithNote("a vector has one bit, which does not show whether it ran again")),
	)
}

// aboutFunctions returns a diagnostic that lists some functions, or nothing if there are none.
func aboutFunctions(nameHashes []uint64, d *diag.Diagnostic) diag.List {
	for _, nameHash := range nameHashes {
		d.WithFunction(nameHash, "")
	}
	return d.IfAny()
}

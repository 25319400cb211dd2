// Package hot says where a training spent its counts, how many of them today's build can still use,
// and what moved since another training. It treats counters and samples alike, and writes text and JSON.
package hot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/symtab"
)

// Kind is the way in which counts were taken. Those of different kinds cannot be compared.
type Kind string

// The kinds, as JSON spells them.
const (
	FrontEnd         Kind = "front-end"
	IR               Kind = "IR"
	ContextSensitive Kind = "context-sensitive"
	Sample           Kind = "sample"
)

// Training is the counts of one kind. Context-sensitive PGO has two, one for each pass.
type Training struct {
	Kind  Kind
	Total uint64
	// Functions are those that ran, hottest first.
	Functions []Function
	// Staleness is nil unless binaries were compared, and Drift unless an earlier training was.
	Staleness *Staleness
	Drift     *Drift

	sources []source
	// names spells the functions. It also has those of the binaries.
	names *symtab.Table
}

// Function is all the counts under one name.
type Function struct {
	Name  string
	Count uint64

	nameHash uint64
}

// source is what one profile gave to a training.
type source struct {
	records []record
	// buildIDs are those of the binaries that wrote it, as far as they are known.
	buildIDs []string
	// isRaw is set if one binary wrote it, and sharesIDs if the build IDs are those of both passes.
	isRaw, sharesIDs bool
}

// record is what a compiler looks up by name, and takes only if the hash is that of today's control flow.
type record struct {
	name           string
	nameHash, hash uint64
	count          uint64
	// inlined are parts of the count that belong to other functions. Only samples have any.
	inlined []record
}

// OfCounters returns a training for each kind of counters that the runs have. The names must be resolved.
func OfCounters(runs []load.Run, names *symtab.Table) []*Training {
	sources := map[Kind][]source{}
	for _, run := range runs {
		first, second := run.Passes()
		for _, pass := range []*profile.Profile{first, second} {
			if pass == nil || len(pass.Records) == 0 {
				continue
			}
			kind := kindOf(pass.Kind, pass == second)
			sources[kind] = append(sources[kind], source{
				records:   countersOf(pass, names),
				buildIDs:  pass.BuildIDs,
				isRaw:     pass.Origin.Format == profile.Raw,
				sharesIDs: pass != run.Profile,
			})
		}
	}
	var trainings []*Training
	for _, kind := range []Kind{FrontEnd, IR, ContextSensitive} {
		if len(sources[kind]) > 0 {
			trainings = append(trainings, newTraining(kind, sources[kind], names))
		}
	}
	return trainings
}

func kindOf(flags profile.Kind, isSecondPass bool) Kind {
	switch {
	case isSecondPass:
		return ContextSensitive
	case flags.Has(profile.IR):
		return IR
	}
	return FrontEnd
}

// countersOf gives each record the sum of its counters, which is the number in clang's warning of a mismatch.
func countersOf(p *profile.Profile, names *symtab.Table) []record {
	records := make([]record, len(p.Records))
	for i := range p.Records {
		r := &p.Records[i]
		records[i] = record{name: names.Name(r.NameHash), nameHash: r.NameHash, hash: r.Hash}
		if counts := p.Counts(r); !profile.IsMarker(counts) {
			for _, count := range counts {
				records[i].count = profile.Add(records[i].count, count)
			}
		}
	}
	return records
}

// OfSamples returns the one training of some sample profiles, or none without any. A function
// has the samples of all its contexts, and those of the functions that were inlined in it. It adds to the names.
func OfSamples(files []load.SampleFile, names *symtab.Table) []*Training {
	if len(files) == 0 {
		return nil
	}
	var sources []source
	for _, file := range files {
		records := make([]record, len(file.Functions))
		entries := make([]symtab.Entry, len(file.Functions))
		for i, f := range file.Functions {
			records[i] = samplesOf(f)
			entries[i] = symtab.Entry{Hash: records[i].nameHash, Name: records[i].name}
		}
		names.Add(entries)
		// A path that is given twice counts twice.
		for range file.Input.Weight {
			sources = append(sources, source{records: records})
		}
	}
	return []*Training{newTraining(Sample, sources, names)}
}

func samplesOf(f *sample.Function) record {
	r := record{name: f.Name.String(), nameHash: f.Name.Hash(), hash: f.Checksum, count: f.Total}
	for i := range f.Inlined {
		r.inlined = append(r.inlined, samplesOf(&f.Inlined[i].Function))
	}
	return r
}

func newTraining(kind Kind, sources []source, names *symtab.Table) *Training {
	t := &Training{Kind: kind, sources: sources, names: names}
	byName := map[uint64]Function{}
	for _, s := range sources {
		for _, r := range s.records {
			if r.count == 0 {
				continue
			}
			sum := profile.Add(byName[r.nameHash].Count, r.count)
			byName[r.nameHash] = Function{Name: r.name, Count: sum, nameHash: r.nameHash}
			t.Total = profile.Add(t.Total, r.count)
		}
	}
	t.Functions = slices.SortedFunc(maps.Values(byName), func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return t
}

// hashes has the hashes of control flow that go with each name hash.
type hashes map[uint64][]uint64

func (h hashes) add(nameHash, hash uint64) {
	if !h.has(nameHash, hash) {
		h[nameHash] = append(h[nameHash], hash)
	}
}

func (h hashes) has(nameHash, hash uint64) bool { return slices.Contains(h[nameHash], hash) }

// hashesOf includes the functions that never ran, and inlined ones.
func hashesOf(sources []source) hashes {
	all := hashes{}
	var addAll func([]record)
	addAll = func(records []record) {
		for _, r := range records {
			all.add(r.nameHash, r.hash)
			addAll(r.inlined)
		}
	}
	for _, s := range sources {
		addAll(s.records)
	}
	return all
}

// percent is 0 for a part of nothing.
func percent(part, whole uint64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

package doctor

import (
	"encoding/hex"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
)

// These types are what both writers show. Their JSON names are described
// in docs/json.md, and never change. Lists are empty, never nil, unless they are omitted.
type (
	binary struct {
		Path      string            `json:"path"`
		Member    string            `json:"member,omitempty"`
		Format    object.Format     `json:"format"`
		Linked    bool              `json:"linked"`
		Target    target            `json:"target"`
		BuildID   string            `json:"buildId,omitempty"`
		Mappings  []version         `json:"mappings"`
		Functions int               `json:"functions"`
		Sections  map[string]uint64 `json:"sections"`
		Remarks   []string          `json:"remarks,omitempty"`
		Profiles  []string          `json:"profiles"`

		// name is the path with the member.
		name string
	}

	profileFile struct {
		Path   string `json:"path"`
		Format string `json:"format"`
		version
		Kind      string   `json:"kind"`
		Target    *target  `json:"target,omitempty"`
		BuildIDs  []string `json:"buildIds"`
		Functions int      `json:"functions"`
		Counters  int      `json:"counters"`
		Holds     []string `json:"holds"`
		Binaries  []string `json:"binaries"`
	}

	gcovNotes struct {
		Path      string   `json:"path"`
		Compiler  string   `json:"compiler"`
		Version   string   `json:"version"`
		ByteOrder string   `json:"byteOrder"`
		Stamp     uint32   `json:"stamp"`
		Functions int      `json:"functions"`
		Data      []string `json:"data"`
	}

	target struct {
		Arch      string `json:"arch,omitempty"`
		Bits      int    `json:"bits"`
		ByteOrder string `json:"byteOrder"`
	}

	version struct {
		Version  int    `json:"version,omitempty"`
		Releases string `json:"releases,omitempty"`
	}
)

// describe returns the binaries and the profiles, each naming the others that it belongs with.
func describe(e *Examination) ([]binary, []profileFile) {
	binaries := make([]binary, len(e.Binaries))
	described := map[*load.Binary]*binary{}
	for i, b := range e.Binaries {
		binaries[i] = describeBinary(b)
		described[b] = &binaries[i]
	}
	profiles := make([]profileFile, len(e.Profiles))
	for i, p := range e.Profiles {
		profiles[i] = describeProfile(&p)
		for _, b := range p.Binaries {
			if !slices.Contains(profiles[i].Binaries, b.String()) {
				profiles[i].Binaries = append(profiles[i].Binaries, b.String())
				described[b].Profiles = append(described[b].Profiles, p.Path)
			}
		}
	}
	for _, file := range e.Samples {
		profiles = append(profiles, describeSamples(file))
	}
	return binaries, profiles
}

func describeBinary(b *load.Binary) binary {
	d := binary{
		Path:      b.Path,
		Member:    b.Member,
		Format:    b.Format,
		Linked:    b.Linked,
		Target:    target{Arch: b.Arch, Bits: 8 * b.PointerSize, ByteOrder: b.Target.Order.String()},
		BuildID:   hex.EncodeToString([]byte(b.BuildID)),
		Mappings:  []version{},
		Functions: len(b.Functions),
		Sections:  map[string]uint64{},
		Remarks:   remarksOn(b),
		Profiles:  []string{},
		name:      b.String(),
	}
	for _, v := range b.Versions {
		d.Mappings = append(d.Mappings, version{Version: v, Releases: covmap.Releases(v)})
	}
	for content, size := range b.Sizes {
		if size > 0 {
			d.Sections[object.Content(content).String()] = size
		}
	}
	return d
}

// remarksOn returns what is unusual about a binary, though not wrong.
func remarksOn(b *load.Binary) []string {
	var remarks []string
	remark := func(applies bool, text string) {
		if applies {
			remarks = append(remarks, text)
		}
	}
	remark(b.Carved, "stripped of its section names, which llvm-cov needs; the sections were found by their contents")
	remark(b.MappingInData, "the mapping is in data segments, where llvm-cov does not look")
	remark(b.Format == object.Wasm && !b.Linked,
		"its segments are named in the linking section, where llvm-cov does not look")
	remark(b.Format == object.XCOFF && len(b.Functions) > 0, "the mapping is in csects, where llvm-cov does not look")
	remark(b.Sizes[object.CorrelationRecords] > 0,
		"built with -profile-correlate=binary: its raw profiles cannot be read without it")
	// The table has two pointers for each module.
	modules := b.Sizes[object.GcovTable] / uint64(2*b.PointerSize)
	remark(b.Sizes[object.GcovTable] > 0,
		"built with --coverage: __llvm_covinit lists "+diag.Count(modules, "module")+" for the runtime to write and reset")
	remark(b.GNULinker != "", "linked by GNU ld "+b.GNULinker)
	return remarks
}

func describeProfile(p *ProfileFile) profileFile {
	d := describeFormat(p)
	d.Path = p.Path
	d.Holds = contentsOf(p.Parts)
	d.BuildIDs = []string{}
	d.Binaries = []string{}
	var ids []string
	if p.Header != nil {
		ids = append(ids, p.Header.BuildIDs...)
	}
	for _, part := range p.Parts {
		d.Functions += len(part.Records)
		d.Counters += len(part.Counters)
		ids = append(ids, part.BuildIDs...)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		d.BuildIDs = append(d.BuildIDs, hex.EncodeToString([]byte(id)))
	}
	return d
}

// describeFormat fills in the format, version, kind and target.
func describeFormat(p *ProfileFile) profileFile {
	if h := p.Header; h != nil {
		return profileFile{
			Format:  profile.Raw.String(),
			version: version{Version: h.Version, Releases: profraw.Releases(h.Version)},
			Kind:    h.Kind.String(),
			Target:  &target{Bits: 8 * h.PointerSize, ByteOrder: h.Order.String()},
		}
	}
	origin := p.Parts[0].Origin
	d := profileFile{Format: origin.Format.String(), Kind: p.Parts[0].Kind.String()}
	switch origin.Format {
	case profile.Indexed:
		d.version = version{Version: origin.Version, Releases: profdata.Releases(origin.Version)}
	case profile.RawHeap:
		d.version = version{Version: origin.Version, Releases: memprof.Releases(origin.Version)}
		d.Kind = "MemProf"
	}
	return d
}

// contentsOf names what some profiles hold besides counters.
func contentsOf(parts []*profile.Profile) []string {
	contents := []string{}
	holds := func(applies bool, what string) {
		if applies && !slices.Contains(contents, what) {
			contents = append(contents, what)
		}
	}
	for _, part := range parts {
		holds(part.HasBitmaps(), "MC/DC test vectors")
		holds(part.HasValues(profile.CallTargets), "call targets")
		holds(part.HasValues(profile.MemOpSizes), "memory operation sizes")
		holds(part.HasValues(profile.VTableTargets), "vtable targets")
		holds(part.Kind.Has(profile.Temporal), "temporal traces")
		holds(part.Kind.Has(profile.Heap), "heap records")
	}
	return contents
}

func describeGcov(e *Examination) []gcovNotes {
	all := []gcovNotes{}
	for _, unit := range e.Gcov {
		compiler := "GCC"
		if unit.FromClang {
			compiler = "clang"
		}
		all = append(all, gcovNotes{
			Path:      unit.Path,
			Compiler:  compiler,
			Version:   unit.Version.String(),
			ByteOrder: unit.Header.Order.String(),
			Stamp:     unit.Stamp,
			Functions: unit.Functions,
			Data:      neverNil(unit.Data),
		})
	}
	return all
}

// neverNil is for lists that JSON must show as [], not as null.
func neverNil(items []string) []string { return append([]string{}, items...) }

// Package doctor describes inputs and their problems, for people and as JSON.
package doctor

import (
	"encoding/hex"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
)

// The JSON names of these types are described in docs/json.md, and never change.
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

func describe(e *engine.Examination) ([]binary, []profileFile) {
	binaries, profiles := make([]binary, len(e.Binaries)), make([]profileFile, len(e.Profiles))
	described := map[*engine.Binary]*binary{}
	for i, b := range e.Binaries {
		binaries[i], described[b] = describeBinary(b), &binaries[i]
	}
	for i, p := range e.Profiles {
		profiles[i] = describeProfile(&p)
		for _, b := range p.Binaries {
			if !slices.Contains(profiles[i].Binaries, b.String()) {
				profiles[i].Binaries = append(profiles[i].Binaries, b.String())
				described[b].Profiles = append(described[b].Profiles, p.Path)
			}
		}
	}
	return binaries, profiles
}

func describeBinary(b *engine.Binary) binary {
	d := binary{Path: b.Path, Member: b.Member, Format: b.Format, Linked: b.Linked, Target: target{b.Arch, 8 * b.PointerSize, b.Order.String()},
		BuildID: hex.EncodeToString([]byte(b.BuildID)), Mappings: []version{}, Functions: len(b.Functions), Sections: map[string]uint64{},
		Profiles: []string{}, name: b.String()}
	for _, v := range b.Versions {
		d.Mappings = append(d.Mappings, version{v, covmap.Releases(v)})
	}
	for content, size := range b.Sizes {
		if size > 0 {
			d.Sections[object.Content(content).String()] = size
		}
	}
	remark := func(applies bool, text string) {
		if applies {
			d.Remarks = append(d.Remarks, text)
		}
	}
	remark(b.Carved, "stripped of its section names, which llvm-cov needs; the sections were found by their contents")
	remark(b.MappingInData, "the mapping is in data segments, where llvm-cov does not look")
	remark(b.Format == object.Wasm && !b.Linked, "its segments are named in the linking section, where llvm-cov does not look")
	remark(b.Format == object.XCOFF && len(b.Functions) > 0, "the mapping is in csects, where llvm-cov does not look")
	remark(b.Sizes[object.CorrelationRecords] > 0, "built with -profile-correlate=binary: its raw profiles cannot be read without it")
	remark(b.Sizes[object.GcovTable] > 0, "built with --coverage: __llvm_covinit lists "+diag.Count(b.Sizes[object.GcovTable]/uint64(2*b.PointerSize), "module")+" for the runtime to write and reset")
	remark(b.GNULinker != "", "linked by GNU ld "+b.GNULinker)
	return d
}

func describeProfile(p *engine.ProfileFile) profileFile {
	d := profileFile{Path: p.Path, BuildIDs: []string{}, Holds: []string{}, Binaries: []string{}}
	var ids []string
	if h := p.Header; h != nil {
		d.Format, d.version, d.Kind, ids = profile.Raw.String(), version{h.Version, profraw.Releases(h.Version)}, h.Kind.String(), h.BuildIDs
		d.Target = &target{Bits: 8 * h.PointerSize, ByteOrder: h.Order.String()}
	} else {
		origin := p.Parts[0].Origin
		if d.Format, d.Kind = origin.Format.String(), p.Parts[0].Kind.String(); origin.Format == profile.Indexed {
			d.version = version{origin.Version, profdata.Releases(origin.Version)}
		} else if origin.Format == profile.RawHeap {
			d.version, d.Kind = version{origin.Version, memprof.Releases(origin.Version)}, "MemProf"
		}
	}
	holds := func(applies bool, what string) {
		if applies && !slices.Contains(d.Holds, what) {
			d.Holds = append(d.Holds, what)
		}
	}
	for _, part := range p.Parts {
		d.Functions, d.Counters, ids = d.Functions+len(part.Records), d.Counters+len(part.Counters), slices.Concat(ids, part.BuildIDs)
		holds(part.HasBitmaps(), "MC/DC test vectors")
		holds(part.HasValues(profile.CallTargets), "call targets")
		holds(part.HasValues(profile.MemOpSizes), "memory operation sizes")
		holds(part.HasValues(profile.VTableTargets), "vtable targets")
		holds(part.Kind.Has(profile.Temporal), "temporal traces")
		holds(part.Kind.Has(profile.Heap), "heap records")
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		d.BuildIDs = append(d.BuildIDs, hex.EncodeToString([]byte(id)))
	}
	return d
}

func describeGcov(e *engine.Examination) []gcovNotes {
	all := []gcovNotes{}
	for _, f := range e.Gcov {
		compiler := map[bool]string{true: "clang", false: "GCC"}[f.FromClang]
		all = append(all, gcovNotes{f.Path, compiler, f.Version.String(), f.Order.String(), f.Stamp, f.Functions, append([]string{}, f.Data...)})
	}
	return all
}

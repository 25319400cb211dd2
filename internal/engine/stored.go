package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// storedProfile is an indexed or text profile, which may have been made from other inputs.
type storedProfile struct {
	order  int
	format profile.Format
}

// readStored uses a profile that a search found only if nothing that it could have been made from is there.
func (l *loader) readStored(ctx context.Context) {
	slices.SortFunc(l.stored, func(a, b storedProfile) int { return cmp.Compare(a.order, b.order) })
	original := profile.Text
	if l.rawFiles+len(l.heaps) > 0 {
		original = profile.Raw
	}
	for _, s := range l.stored {
		original = min(original, s.format)
	}
	var superseded []string
	wanted := slices.DeleteFunc(l.stored, func(s storedProfile) bool {
		if in := l.inputs[s.order]; !in.named && s.format > original {
			superseded = append(superseded, in.path)
			return true
		}
		return false
	})
	profiles := make([]*profile.Profile, len(wanted))
	par.Each(ctx, len(wanted), func(_, i int) { profiles[i] = l.readOneStored(wanted[i]) })
	foundRaw := slices.DeleteFunc(slices.Clone(l.profiles), func(p *profile.Profile) bool { return l.inputs[p.Origin.Order].named })
	profiles = slices.DeleteFunc(profiles, func(p *profile.Profile) bool { return p == nil })
	rawChecksum := sync.OnceValue(func() uint64 { return checksum(foundRaw...) })
	areShards := len(profiles) > 1 && len(foundRaw) > 0 && checksum(profiles...) == rawChecksum()
	for _, p := range profiles {
		switch {
		case len(foundRaw) == 0 || len(p.Records) == 0:
		case areShards || checksum(p) == rawChecksum():
			superseded = append(superseded, p.Origin.Path)
			continue
		case l.inputs[p.Origin.Order].inSearch:
			l.report(diag.Warnf(diag.ProfileSuperseded, "it lies in a folder whose raw profiles are added too; if it was made from some of them, they count twice").
				In(p.Origin.Path).WithFix("name the binaries in place of their folder, or leave this profile out"))
		}
		l.profiles = append(l.profiles, p)
	}
	if len(superseded) > 0 {
		l.report(diag.New(diag.Note, diag.ProfileSuperseded, "using the %s profiles, and not %s that may be made from them",
			original, diag.Count(len(superseded), "merged profile")).WithItems(superseded))
	}
}

// checksum is linear in the counts, so a merged profile has the same as its inputs together.
func checksum(profiles ...*profile.Profile) (sum uint64) {
	for _, p := range profiles {
		for i := range p.Records {
			key := hashtab.Mix(p.Records[i].NameHash, p.Records[i].Hash)
			for j, count := range p.Counts(&p.Records[i]) {
				sum += hashtab.Mix(key, uint64(j)) * count
			}
		}
	}
	return sum
}

func (l *loader) readOneStored(s storedProfile) *profile.Profile {
	in := l.inputs[s.order]
	source, err := in.open()
	if err != nil {
		l.report(diag.From(err, diag.InputUnreadable).Lost())
		return nil
	}
	defer source.Close()
	p, problems := decodeStored(source, s.format, in.path, l.names)
	if l.report(problems...); p == nil {
		return nil
	}
	if in.weight > 1 {
		merger := profile.Merger{FirstShapeWins: in.expects != anything}
		merger.Add(p, in.weight)
		origin, heap := p.Origin, p.Heap
		p = merger.Result()
		p.Origin, p.Heap = origin, heap
	}
	p.Origin.Order, in.parts = s.order, []*profile.Profile{p}
	return p
}

func decodeStored(source *fileio.Source, format profile.Format, path string, names *symtab.Table) (p *profile.Profile, problems diag.List) {
	switch data, err := source.ReadAll(); {
	case err != nil:
		problems = diag.List{diag.From(err, diag.InputUnreadable)}
	case format == profile.Indexed:
		p, problems = profdata.Read(data, names)
	case memprof.SniffYAML(data[:min(len(data), 4096)]):
		p, problems = decodeYAML(data, names)
	default:
		p, problems = proftext.Read(data, names)
	}
	for _, problem := range problems {
		problem.File, problem.Lossy = path, problem.Lossy || p == nil
	}
	if p != nil {
		p.Origin.Path = path
	}
	return p, problems
}

func decodeYAML(data []byte, names *symtab.Table) (_ *profile.Profile, problems diag.List) {
	heap, hasAccesses, err := memprof.ReadYAML(data, names)
	if err != nil {
		return nil, diag.List{diag.From(err, diag.ProfileMalformed)}
	}
	if hasAccesses {
		problems = diag.List{memprof.AccessesDropped()}
	}
	return &profile.Profile{Kind: profile.Heap, Heap: heap, Origin: profile.Origin{Format: profile.Text, Files: 1}}, problems
}

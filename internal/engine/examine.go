package engine

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/srcpath"
)

// Examination is all that can be found out about the inputs, in their order.
type Examination struct {
	Binaries   []*Binary
	Profiles   []ProfileFile
	Gcov       []*GcovFile
	Tracefiles []string
	// Uninstrumented are the other binaries that a search found.
	Uninstrumented []string
	Problems       diag.List
}

// ProfileFile is a profile as far as it could be read.
type ProfileFile struct {
	Path string
	// Header is that of the first part of a raw profile.
	Header *profraw.Header
	// Parts are the sums that it went into, one for each binary of the process.
	Parts []*profile.Profile
	// Binaries are those that it belongs to.
	Binaries []*Binary
}

// Examine looks for every problem. Unlike a report, it does not need both binaries and profiles.
func Examine(ctx context.Context, request *Request) *Examination {
	l := newLoader(ctx, request)
	l.catalog, l.examining = covmap.NewCatalog(l.names, srcpath.Resolve), true
	e := new(Examination)
	err := l.load(ctx)
	if err == nil {
		ties := tieProfiles(l.profiles, l.binaries)
		l.examineBinaries(ctx, ties)
		l.findCalls(ctx, slices.DeleteFunc(slices.Clone(ties), func(t tie) bool { return !t.Kind.Has(profile.IR) }))
		err = l.examineMatch(ctx)
		e.Profiles, e.Gcov = l.listProfiles(ties), l.gcov
	}
	for _, in := range l.tracefiles {
		e.Tracefiles = append(e.Tracefiles, in.path)
	}
	slices.Sort(e.Tracefiles)
	l.resolveNames(ctx)
	slices.Sort(l.uninstrumented)
	e.Binaries, e.Uninstrumented, e.Problems = l.binaries, l.uninstrumented, l.conclude(ctx, err)
	return e
}

func (l *loader) examineBinaries(ctx context.Context, ties []tie) {
	l.explainLinkDamage(ctx, l.binaries)
	// A build for optimisation is meant to have no mapping.
	forOptimising := map[*Binary]bool{}
	for _, t := range ties {
		for _, b := range t.binaries {
			forOptimising[b] = t.Kind.Has(profile.IR)
		}
	}
	anyIR := slices.ContainsFunc(l.profiles, func(p *profile.Profile) bool { return p.Kind.Has(profile.IR) })
	for _, b := range l.binaries {
		switch ir, tied := forOptimising[b]; {
		case b.hasMapping() && !b.lostMappings() && len(b.unmapped) > 0:
			d := diag.New(diag.Note, diag.FunctionUnmapped, "functions have counters but no mapping, so no report shows them").InMember(b.Path, b.Member).
				WithNote("they come from system headers, or from files that were built without -fcoverage-mapping")
			for _, hash := range b.unmapped {
				d.WithFunction(hash, "")
			}
			l.report(d)
		case b.Sizes[object.GcovCounters] > 0 && b.Sizes[object.GcovTable] == 0:
			l.report(diag.Warnf(diag.CovinitDropped, "it has gcov's counters but not the table %s, so it will write no .gcda file", object.GcovTable).InMember(b.Path, b.Member).
				WithNote("nothing refers to the table but the runtime's symbols for its bounds, so the linker collected it").
				WithFix("link with -Wl,-bdbg:namedsects:ss on AIX, or -Wl,-z,nostart-stop-gc for lld, and with a runtime that walks the table"))
		case b.lacksMapping() && !ir && (tied || !anyIR):
			l.report(b.mappingAbsent())
		}
	}
	if len(l.binaries) == 0 {
		for _, path := range l.uninstrumented {
			l.report(notInstrumented().In(path))
		}
	}
}

func (l *loader) examineMatch(ctx context.Context) error {
	all := l.profiles
	defer func() { l.profiles = all }()
	l.profiles = slices.DeleteFunc(slices.Clone(all), func(p *profile.Profile) bool { return p.Kind.Has(profile.IR | profile.Heap) })
	l.dropUnmappable()
	switch {
	case len(l.binaries)+len(all)+len(l.flat)+len(l.problems) == 0:
		return noProfile().WithNote("there is no binary among them either")
	case len(l.catalog.Functions)+len(l.flat) == 0:
		return nil
	}
	if len(l.profiles) > 0 {
		l.carryOn()
	}
	err := l.evaluate(ctx, &Report{request: &ReportRequest{Filter: srcpath.Filter{AllFiles: true}}})
	if len(l.profiles) == 0 {
		return ctx.Err()
	}
	return err
}

func (l *loader) listProfiles(ties []tie) (files []ProfileFile) {
	binariesOf := map[*profile.Profile][]*Binary{}
	for _, t := range ties {
		if binariesOf[t.Profile] = t.binaries; len(t.binaries) == 0 {
			binariesOf[t.Profile] = l.binariesSharing(t.Profile)
		}
	}
	for _, in := range l.inputs {
		file := ProfileFile{Path: in.path, Header: in.header, Parts: in.parts}
		for _, p := range in.parts {
			file.Binaries = append(file.Binaries, binariesOf[p]...)
		}
		if file.Header != nil || len(file.Parts) > 0 {
			files = append(files, file)
		}
	}
	return files
}

// binariesSharing returns the reported binaries that map some function of a profile, with the same hash.
func (l *loader) binariesSharing(p *profile.Profile) []*Binary {
	var records recordSet
	records.add(p)
	return slices.DeleteFunc(slices.Clone(l.binaries), func(b *Binary) bool {
		return b.role != primary || !slices.ContainsFunc(b.Functions, func(index uint32) bool { return records.has(&l.catalog.Functions[index]) })
	})
}

package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
)

// Visit is a profile, and how often it reached a line.
type Visit struct {
	Path  string
	Count uint64
}

// Who lists the profiles that reached a line, the highest count first.
func Who(ctx context.Context, request *ReportRequest, source string, line uint32) ([]Visit, diag.List) {
	l := newReportLoader(ctx, request)
	visits, err := l.who(ctx, request, source, line)
	slices.SortFunc(visits, func(a, b Visit) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Path, b.Path)) })
	return visits, l.conclude(ctx, err)
}

func (l *loader) who(ctx context.Context, request *ReportRequest, source string, line uint32) (visits []Visit, err error) {
	report, err := l.buildReport(ctx, request)
	if err != nil {
		return nil, err
	}
	index, err := report.find(source)
	if err != nil {
		return nil, err
	}
	path := report.Program.Path(index)
	if _, hasCode := new(cover.Viewer).View(report.Program, index).CountOf(line); !hasCode {
		return nil, diag.Errorf(diag.NoCode, "line %d has no code", line).In(path).WithFix("profcov show says which lines have code")
	}
	if len(l.flat[path]) > 0 {
		return nil, diag.Errorf(diag.Unsupported, "its counts come from gcov or LCOV, which have added up all runs").In(path).WithFix("give only binaries and raw profiles")
	}
	probe := newLineProbe(l.matcher, l.chosen, path, line)
	par.Each(ctx, len(l.inputs), func(worker, order int) {
		profiles := l.readAlone(ctx, &l.workers[worker], order)
		l.mu.Lock()
		defer l.mu.Unlock()
		if count := probe.count(ctx, profiles); count > 0 {
			visits = append(visits, Visit{l.inputs[order].path, count})
		}
	})
	return visits, ctx.Err()
}

// readAlone reads an input again, apart from those that it was added to. Its problems are known already.
func (l *loader) readAlone(ctx context.Context, w *worker, order int) []*profile.Profile {
	switch parts := l.inputs[order].parts; {
	case !slices.ContainsFunc(parts, func(p *profile.Profile) bool { return slices.Contains(l.profiles, p) }):
		return nil
	case parts[0].Origin.Format != profile.Raw:
		return parts
	}
	alone := newLoader(ctx, l.request)
	alone.names, alone.raw.Names, alone.correlations, w.raw.Into = l.names, l.names, l.correlations, &alone.raw
	alone.inputs, alone.binaries = l.inputs, l.binaries
	for i := range alone.workers {
		alone.workers[i].raw.Into = &alone.raw
	}
	alone.readInput(w, order)
	alone.readBare(ctx)
	alone.readImages(ctx)
	profiles, _ := alone.raw.Profiles()
	return slices.DeleteFunc(profiles, func(p *profile.Profile) bool { return p.Kind.Has(profile.IR) })
}

// lineProbe has only the functions that span one line.
type lineProbe struct {
	*matcher
	selection
	line   uint32
	names  hashtab.Index
	serial uint32
	viewer cover.Viewer
}

func newLineProbe(m *matcher, chosen *selection, path string, line uint32) *lineProbe {
	p := &lineProbe{matcher: m, selection: selection{paths: []string{"", path}}, line: line, serial: uint32(len(m.ties))}
	narrowed := map[uint32]int{}
	for _, instance := range chosen.instances {
		if _, known := narrowed[instance.Definition]; !known {
			narrowed[instance.Definition] = p.addDefinition(&chosen.definitions[instance.Definition], chosen.paths)
		}
		if definition := narrowed[instance.Definition]; definition != cover.None {
			instance.Definition = uint32(definition)
			p.instances = append(p.instances, instance)
			p.names.Intern(instance.NameHash, 0)
		}
	}
	return p
}

// addDefinition returns None for one that does not span the line.
func (p *lineProbe) addDefinition(d *cover.Definition, paths []string) int {
	files, spans := make([]uint32, len(d.Files)), false
	for part, file := range d.Files {
		if paths[file] == p.paths[1] {
			files[part] = 1
			spans = spans || slices.ContainsFunc(d.Shape.In(int32(part)), func(r cover.Region) bool { return r.Start.Line() <= p.line && p.line <= r.End.Line() })
		}
	}
	if !spans {
		return cover.None
	}
	p.definitions = append(p.definitions, cover.Definition{Shape: d.Shape, Files: files})
	return len(p.definitions) - 1
}

// count matches some profiles as if there were no others.
func (p *lineProbe) count(ctx context.Context, profiles []*profile.Profile) uint64 {
	if len(profiles) == 0 {
		return 0
	}
	for _, instance := range p.instances {
		if instance.Run != nil {
			clear(instance.Run.Counts)
			instance.Run.Damaged = nil
		}
	}
	for _, t := range tieProfiles(profiles, p.binaries) {
		narrowed := *t.Profile
		narrowed.Records = nil
		for _, record := range t.Records {
			if p.names.Has(record.NameHash) {
				narrowed.Records = append(narrowed.Records, record)
			}
		}
		t.Profile, p.serial = &narrowed, p.serial+1
		p.apply(&t, p.serial)
	}
	program, _ := cover.NewProgram(ctx, p.paths, p.definitions, p.instances)
	if program.Len() == 0 {
		return 0
	}
	count, _ := p.viewer.View(program, 0).CountOf(p.line)
	return count
}

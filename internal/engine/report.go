package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// ReportRequest asks for coverage.
type ReportRequest struct {
	Request
	Filter srcpath.Filter
	// Names asks for function names, which cost more than all the rest of a table.
	Names bool
}

// Report is coverage that is ready to be written.
type Report struct {
	Program *cover.Program
	Summary render.Summary

	progress *Progress
}

// LoadReport returns nil if a diagnostic is an error.
func LoadReport(ctx context.Context, request *ReportRequest) (*Report, diag.List) {
	l := newLoader(&request.Request)
	l.catalog, l.skipsHeap = covmap.NewCatalog(l.names, srcpath.Resolve), true
	report, err := l.buildReport(ctx, request)
	problems := l.conclude(ctx, err)
	if problems.Worst() == diag.Error {
		return nil, problems
	}
	report.Summary.Problems = problems
	return report, problems
}

func (l *loader) buildReport(ctx context.Context, request *ReportRequest) (*Report, error) {
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	l.dropUnmappable()
	if err := l.checkInputs(ctx); err != nil {
		return nil, err
	}
	l.carryOn()
	report, err := l.evaluate(ctx, &request.Filter)
	l.explainLinkDamage(ctx, slices.DeleteFunc(slices.Clone(l.binaries), func(b *Binary) bool { return b.role != primary }))
	if request.Names || request.Strict {
		l.resolveNames(ctx)
	}
	return report, err
}

// checkInputs wants counts and the code that they are of. Half of LLVM's pair is only a warning beside gcov's data.
func (l *loader) checkInputs(ctx context.Context) error {
	var lack *diag.Diagnostic
	switch {
	case len(l.profiles) > 0 && len(l.catalog.Functions) == 0:
		l.explainLinkDamage(ctx, l.binaries)
		lack = noMapping()
	case len(l.profiles) == 0 && (len(l.flat) == 0 || len(l.catalog.Functions) > 0):
		lack = noProfile()
	case len(l.profiles) == 0 && len(l.gcov) > 0 && !slices.ContainsFunc(l.gcov, func(f *GcovFile) bool { return len(f.Data) > 0 }):
		lack = diag.Warnf(diag.NoProfile, "there is no .gcda file, so all code counts as not covered").WithFix("run the program, and let it exit normally")
	default:
		return nil
	}
	if len(l.flat) == 0 {
		return lack
	}
	l.report(lack)
	return nil
}

// evaluate gives the mappings their counts.
func (l *loader) evaluate(ctx context.Context, filter *srcpath.Filter) (*Report, error) {
	l.request.Progress.begin("matching", 0)
	l.catalog.Decode(ctx)
	m := newMatcher(l.catalog, l.binaries, l.profiles)
	m.match()
	chosen := m.selectInstances()
	report := &Report{progress: l.request.Progress}
	report.Summary.Used = l.describeUse(chosen)
	l.filterPaths(filter, chosen, &report.Summary.Used)
	var negative []uint64
	report.Program, negative = cover.NewProgram(ctx, chosen.paths, chosen.definitions, chosen.instances)
	report.Program.Names = l.names
	report.Program.AddFlat(l.flat)
	for path := range l.flat {
		negative = append(negative, l.flatNegative[path]...)
	}
	explainer{l, m, chosen}.explain(ctx, negative)
	if !m.anyMatch && len(l.profiles) > 0 && len(l.catalog.Functions) > 0 {
		unmatched := diag.Errorf(diag.NoMatch, "no function of the profiles is in the binaries").WithFix("pass the binaries that wrote these profiles")
		if len(l.flat) == 0 {
			return nil, cmp.Or[error](ctx.Err(), unmatched)
		}
		unmatched.Severity = diag.Warning
		l.report(unmatched.Lost())
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case report.Program.Len() == 0:
		return nil, diag.Errorf(diag.NoSource, "no source file is left to report").WithFix("loosen --include and --exclude, or add --all-files")
	}
	return report, nil
}

// dropUnmappable removes the profiles that cannot give coverage.
func (l *loader) dropUnmappable() {
	l.profiles = slices.DeleteFunc(l.profiles, func(p *profile.Profile) bool {
		var d *diag.Diagnostic
		switch {
		case p.Heap != nil && len(p.Records) == 0:
			d = diag.Warnf(diag.KindsMixed, "this is a heap profile, which has no coverage").WithFix("profcov heap reads it")
		case p.Kind.Has(profile.IR):
			d = diag.Warnf(diag.KindsMixed, "this is an IR profile for optimisation, whose counters stand for no source regions").
				WithFix("for coverage, build with %s", coverageFlags)
		case len(p.Records) == 0 && p.Origin.Format != profile.Raw:
			d = diag.Warnf(diag.ProfileEmpty, "the profile has no functions").WithFix("pass the raw profiles that it was merged from")
		default:
			return len(p.Records) == 0
		}
		if !l.inputs[p.Origin.Order].named {
			d.Severity = diag.Note
		}
		l.report(d.In(p.Origin.Path))
		return true
	})
}

func (l *loader) describeUse(chosen *selection) render.Used {
	used := render.Used{RawProfiles: l.rawFiles, Unprofiled: chosen.spares}
	for _, p := range l.profiles {
		if p.Origin.Format != profile.Raw {
			used.MergedProfiles++
		}
	}
	for _, notes := range l.gcov {
		used.GcovNotes, used.GcovData = used.GcovNotes+1, used.GcovData+len(notes.Data)
	}
	for _, b := range l.binaries {
		switch {
		case len(b.Functions) == 0:
		case b.role == spare:
			used.PassedOver++
		case b.Linked:
			used.Binaries++
		default:
			used.Objects++
		}
	}
	used.PassedOver -= used.Unprofiled
	return used
}

// filterPaths blanks the paths of the files that are left out.
func (l *loader) filterPaths(filter *srcpath.Filter, chosen *selection, used *render.Used) {
	hasCode, seen := make([]bool, len(chosen.paths)), make([]bool, len(chosen.definitions))
	for _, instance := range chosen.instances {
		if !seen[instance.Definition] {
			seen[instance.Definition] = true
			for _, file := range chosen.definitions[instance.Definition].Files {
				hasCode[file] = true
			}
		}
	}
	matched, verdicts := map[string]bool{}, map[string]srcpath.Verdict{}
	for file, path := range chosen.paths {
		if path != "" && hasCode[file] {
			if verdicts[path] = filter.Judge(path, matched); verdicts[path] != srcpath.Kept {
				chosen.paths[file] = ""
			}
		}
	}
	for path := range l.flat {
		if verdicts[path] = filter.Judge(path, matched); verdicts[path] != srcpath.Kept {
			delete(l.flat, path)
		}
	}
	for _, verdict := range verdicts {
		switch verdict {
		case srcpath.Toolchain:
			used.ToolchainFiles++
		case srcpath.Filtered:
			used.FilteredFiles++
		}
	}
	if unused := slices.DeleteFunc(slices.Concat(filter.Include, filter.Exclude), func(p string) bool { return matched[p] }); len(unused) > 0 {
		l.report(diag.New(diag.Note, diag.PatternUnused, "patterns that match no source file").WithItems(unused))
	}
}

// Write sends every file through all the renderers in one pass, and fills in the summary.
func (r *Report) Write(ctx context.Context, renderers []render.Renderer) error {
	viewers := make([]cover.Viewer, par.Workers())
	r.Summary.Files, r.Summary.Totals = make([]render.FileTotals, r.Program.Len()), cover.Totals{}
	r.progress.begin("writing", r.Program.Len())
	err := par.Ordered(ctx, r.Program.Len(), func(worker, index int, fragments *[][]byte) {
		file := viewers[worker].View(r.Program, index)
		r.Summary.Files[index] = render.FileTotals{Path: file.Path, Totals: file.Totals()}
		if *fragments == nil {
			*fragments = make([][]byte, len(renderers))
		}
		for i, renderer := range renderers {
			(*fragments)[i] = renderer.AppendFile((*fragments)[i][:0], file)
		}
	}, func(index int, fragments *[][]byte) error {
		r.Summary.Totals.Add(&r.Summary.Files[index].Totals)
		r.progress.step()
		for i, renderer := range renderers {
			if err := renderer.WriteFile((*fragments)[i]); err != nil {
				return err
			}
		}
		return nil
	})
	for _, renderer := range renderers {
		if err == nil {
			err = renderer.Finish(&r.Summary)
		}
	}
	return err
}

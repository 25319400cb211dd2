package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/srcpath"
)

// ReportRequest asks for coverage.
type ReportRequest struct {
	Request
	Filter srcpath.Filter
	// Mappings rename source files. SourceRoot is where to look for those that are not where they were recorded.
	Mappings   []srcpath.Mapping
	SourceRoot string
	// Names asks for function names, which cost more than all the rest of a table.
	Names         bool
	IgnoreMarkers bool
	// Diff is a git revision, a file or "-".
	Diff       string
	Thresholds []Threshold

	changes *changes
}

// PlaceSources takes folders as users write them, from the current one, and checks the filter.
func (r *ReportRequest) PlaceSources(root string, mappings []srcpath.Mapping) error {
	if folder, err := os.Getwd(); err == nil {
		r.Filter.Root = srcpath.Resolve("", folder)
	}
	if root != "" {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("the source root %s is not a folder", root)
		}
		r.SourceRoot = srcpath.Resolve(r.Filter.Root, root)
	}
	for _, m := range mappings {
		r.Mappings = append(r.Mappings, srcpath.Mapping{From: srcpath.Resolve("", m.From), To: srcpath.Resolve(r.Filter.Root, m.To)})
	}
	return r.Filter.Check()
}

// Report is coverage that is ready to be written.
type Report struct {
	Program *cover.Program
	// Summary has the problems of loading at first, and the rest after Publish.
	Summary render.Summary
	// Paths has every file that definitions refer to, reported or not.
	Paths      []string
	repository *srcpath.Repository

	request *ReportRequest
	// showsText makes a missing source worth a warning.
	showsText bool
	// changes is nil without a diff.
	changes *changes
}

// LoadReport returns nil if a diagnostic is an error.
func LoadReport(ctx context.Context, request *ReportRequest) (*Report, diag.List) {
	l := newReportLoader(ctx, request)
	report, err := l.buildReport(ctx, request)
	problems := l.conclude(ctx, err)
	if problems.Worst() == diag.Error {
		return nil, problems
	}
	report.Summary.Problems = problems
	return report, problems
}

func newReportLoader(ctx context.Context, request *ReportRequest) *loader {
	l := newLoader(ctx, &request.Request)
	l.paths.Mappings, l.paths.Root = request.Mappings, cmp.Or(request.SourceRoot, request.Filter.Root)
	l.catalog, l.skipsHeap = covmap.NewCatalog(l.names, l.paths.Resolve), true
	return l
}

func (l *loader) buildReport(ctx context.Context, request *ReportRequest) (_ *Report, err error) {
	if err := request.ReadDiff(ctx); err != nil {
		return nil, err
	}
	report := &Report{request: request, repository: &srcpath.Repository{Root: request.repositoryRoot()}, changes: request.changes}
	if err := l.load(ctx); err != nil {
		return nil, err
	}
	l.dropUnmappable()
	if err := l.checkInputs(ctx); err != nil {
		return nil, err
	}
	l.carryOn()
	err = l.evaluate(ctx, report)
	l.explainLinkDamage(ctx, slices.DeleteFunc(slices.Clone(l.binaries), func(b *Binary) bool { return b.role != primary }))
	if request.Names || request.Strict {
		l.resolveNames(ctx)
	}
	if err == nil && report.changes != nil {
		l.report(report.changes.match(report)...)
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
func (l *loader) evaluate(ctx context.Context, report *Report) (err error) {
	l.request.Progress.begin("matching", 0)
	var negative []uint64
	l.whileNaming(ctx, report.request.Names, func() {
		if err = l.catalog.Decode(ctx); err != nil {
			return
		}
		l.matcher = newMatcher(l.catalog, l.binaries, l.profiles)
		if err = l.matcher.match(); err != nil {
			return
		}
		l.chosen = l.matcher.selectInstances()
		if err = l.chosen.checkLayers(); err != nil {
			return
		}
		l.choosePaths(ctx, l.chosen, report)
		l.describeUse(l.chosen, &report.Summary.Used)
		report.Program, negative = cover.NewProgram(ctx, l.chosen.paths, l.chosen.definitions, l.chosen.instances)
	})
	if err != nil {
		return err
	}
	report.Program.Names = l.names
	report.Program.AddFlat(l.flat)
	for path := range l.flat {
		negative = append(negative, l.flatNegative[path]...)
	}
	explainer{l, l.matcher, l.chosen}.explain(ctx, negative)
	if !l.matcher.anyMatch && len(l.profiles) > 0 && len(l.catalog.Functions) > 0 {
		unmatched := diag.Errorf(diag.NoMatch, "no function of the profiles is in the binaries").WithFix("pass the binaries that wrote these profiles")
		if len(l.flat) == 0 {
			return cmp.Or[error](ctx.Err(), unmatched)
		}
		unmatched.Severity = diag.Warning
		l.report(unmatched.Lost())
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case report.Program.Len() == 0:
		return diag.Errorf(diag.NoSource, "no source file is left to report").WithFix("loosen --include and --exclude, or add --all-files")
	}
	return nil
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

func (l *loader) describeUse(chosen *selection, used *render.Used) {
	used.RawProfiles, used.Tracefiles = l.rawFiles, len(l.tracefiles)
	for _, files := range chosen.spares {
		if slices.ContainsFunc(files, func(file uint32) bool { return chosen.paths[file] != "" }) {
			used.Unprofiled++
		}
	}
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
}

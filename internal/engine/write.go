package engine

import (
	"context"
	"fmt"
	"iter"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/markers"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// fileViewer holds the storage of one goroutine.
type fileViewer struct {
	viewer cover.Viewer
	source source.File
	file   render.File
	// standIn is read in place of a source that cannot be.
	standIn string
	sourceFindings
}

// sourceFindings are what reading the sources brought to light.
type sourceFindings struct {
	problems                     diag.List
	missing, misfits, outdated   []string
	excludedLines, excludedSides int
}

// view joins the coverage of a file to its text, its markers and its changes. The result lasts until the next call.
func (v *fileViewer) view(r *Report, index int, row *render.FileTotals) *render.File {
	f := &v.file
	*f = render.File{File: v.viewer.View(r.Program, index), FileTotals: row, Index: index, Worker: f.Worker}
	if v.source.Read(f.Path) != nil && (v.standIn == "" || v.source.Read(v.standIn) != nil) {
		v.missing = append(v.missing, f.Path)
	} else if f.Source = &v.source; f.Source.Misfit(f.File) != 0 {
		f.Misfit, v.misfits = true, append(v.misfits, fmt.Sprintf("%s, at line %d", f.Path, f.Source.Misfit(f.File)))
	} else if !r.request.IgnoreMarkers {
		v.exclude(f)
	}
	*row = render.FileTotals{Relative: r.repository.Relative(f.Path), Sums: f.Totals()}
	if r.changes != nil && !r.changes.apply(f) {
		v.outdated = append(v.outdated, row.Relative)
	}
	return f
}

func (v *fileViewer) exclude(f *render.File) {
	set := markers.Find(f.Source.Text)
	if f.Excluded = set.Lines; len(set.Lines)+len(set.Branches) > 0 {
		lines, sides := f.Exclude(set.Lines, set.Branches)
		v.excludedLines, v.excludedSides = v.excludedLines+lines, v.excludedSides+sides
	}
	if len(set.Unpaired) > 0 {
		v.problems = append(v.problems, diag.Warnf(diag.MarkerUnpaired, "an exclusion marker without its partner excludes nothing").
			In(f.Path).WithItems(set.Unpaired).WithFix("give each START its STOP"))
	}
}

// View returns the file that a user means, and adds what is wrong with its source to the problems.
func (r *Report) View(typed string) (*render.File, error) {
	index, err := r.find(typed)
	if err != nil {
		return nil, err
	}
	// The path that the user gave serves when the build was made elsewhere.
	viewers := []fileViewer{{standIn: typed}}
	file := viewers[0].view(r, index, new(render.FileTotals))
	if r.explainSources(viewers); file.Source == nil {
		return nil, diag.Errorf(diag.SourceMissing, "cannot read the source file").In(file.Path).WithFix("give the path that it has on this machine")
	}
	return file, nil
}

// Files lists the files in the order of their paths. Each lasts until the next.
func (r *Report) Files() iter.Seq[*render.File] {
	return func(yield func(*render.File) bool) {
		var v fileViewer
		for i := 0; i < r.Program.Len() && yield(v.view(r, i, new(render.FileTotals))); {
			i++
		}
	}
}

// write sends every file through all the renderers in one pass, and completes the summary.
func (r *Report) write(ctx context.Context, renderers []render.Renderer) error {
	viewers, s := make([]fileViewer, par.Workers(ctx)), &r.Summary
	if s.Files = make([]render.FileTotals, r.Program.Len()); r.changes != nil {
		s.Patch = new(cover.Tally)
	}
	r.request.Progress.begin("writing", r.Program.Len())
	err := par.Ordered(ctx, r.Program.Len(), func(worker, index int, fragments *[][]byte) {
		viewers[worker].file.Worker = worker
		file := viewers[worker].view(r, index, &s.Files[index])
		if *fragments == nil {
			*fragments = make([][]byte, len(renderers))
		}
		for i, renderer := range renderers {
			(*fragments)[i] = renderer.AppendFile((*fragments)[i][:0], file)
		}
	}, func(index int, fragments *[][]byte) error {
		if s.Totals.Add(&s.Files[index].Sums); s.Patch != nil {
			s.Patch.Add(s.Files[index].Patch)
		}
		r.request.Progress.step()
		for i, renderer := range renderers {
			if err := renderer.WriteFile((*fragments)[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if r.explainSources(viewers); r.Refused() {
		return nil
	}
	r.checkThresholds()
	for _, renderer := range renderers {
		if err := renderer.Finish(s); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) explainSources(viewers []fileViewer) {
	var all sourceFindings
	s := &r.Summary
	for i := range viewers {
		v := &viewers[i]
		all.missing, all.misfits, all.outdated = append(all.missing, v.missing...), append(all.misfits, v.misfits...), append(all.outdated, v.outdated...)
		s.Used.ExcludedLines, s.Used.ExcludedBranches = s.Used.ExcludedLines+v.excludedLines, s.Used.ExcludedBranches+v.excludedSides
		s.Problems = append(s.Problems, v.problems...)
	}
	if s.Used.MissingFiles = len(all.missing); len(all.missing) > 0 && r.showsText {
		s.Problems = append(s.Problems, diag.Warnf(diag.SourceMissing, "cannot read %s", diag.Count(len(all.missing), "source file")).
			WithItems(all.missing).WithFix("give --source-root or --map-path"))
	}
	if len(all.misfits) > 0 {
		s.Problems = append(s.Problems, diag.Warnf(diag.SourceChanged, "some sources do not fit what was compiled, so counts may stand beside the wrong text, and markers are not read").
			WithItems(all.misfits).WithFix("build and run the program again"))
	}
	if len(all.outdated) > 0 {
		s.Problems = append(s.Problems, diag.Warnf(diag.DiffOutdated, "the lines that the diff adds are not where it says, so the patch figure may be wrong").
			WithItems(all.outdated).WithFix("give one diff that ends at the revision that was built"))
	}
	s.Problems = settle(s.Problems, r.request.Strict)
}

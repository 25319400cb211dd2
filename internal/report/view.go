package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// fileViewer makes the views of files for one goroutine, reusing its storage.
type fileViewer struct {
	report *Report
	worker int
	// standIn is read in place of a source that cannot be.
	standIn string
	found   sourceFindings

	viewer    cover.Viewer
	decisions source.DecisionReader
	text      source.File
	file      render.File
}

// view joins the coverage of a file to its text, its exclusions and its
// changes, and fills in its row of the summary. The result lasts until the next call.
func (v *fileViewer) view(index int, row *render.FileTotals) *render.File {
	r := v.report
	v.file = render.File{File: v.viewer.View(r.Program, index), FileTotals: row, Index: index, Worker: v.worker}
	f := &v.file
	v.attachText(f)
	var added []patch.Line
	if r.changes != nil {
		added = r.changes.byPath[f.Path]
	}
	f.Changed = changedLines(f, added)
	var comparison source.Comparison
	if f.Source != nil {
		comparison = v.compare(f)
	}
	v.readDecisions(f)
	v.addEstimate(f, &comparison)
	hadRegions := len(f.Regions) > 0
	v.exclude(f)
	v.countEstimated(f)
	*row = render.FileTotals{Relative: r.repository.Relative(f.Path), Sums: f.Totals()}
	if r.baseline != nil {
		row.Change = r.baseline.byPath[f.Path]
	}
	if r.options.Table.Missing {
		row.Missing = unrunRanges(f.Lines, func(uint32) bool { return true })
	}
	if len(added) > 0 {
		countChanged(f)
		v.found.noteCoarse(f, hadRegions)
		v.found.noteUnseen(f, added, &comparison, r.Texts[f.Path])
	}
	return f
}

func (v *fileViewer) attachText(f *render.File) {
	err := v.text.Read(f.Path)
	if err != nil && v.standIn != "" {
		err = v.text.Read(v.standIn)
	}
	if err != nil {
		v.found.missing = append(v.found.missing, f.Path)
		return
	}
	f.Source = &v.text
}

// compare finds out whether the text is what was compiled. Only a changed file is worth lexing for that.
func (v *fileViewer) compare(f *render.File) source.Comparison {
	saved := v.report.Texts[f.Path]
	comparison := source.Comparison{Misfit: cmp.Or(editedSinceSaved(f, saved), f.Source.Misfit(f.File))}
	if comparison.Misfit == 0 && len(f.Changed) > 0 {
		comparison = f.Source.Compare(f.File, v.report.Program.Names, f.Changed)
		// A function that the build lacks has a more exact warning, and --expect can count it.
		if comparison.Misfit == 0 && len(comparison.Unbuilt) == 0 {
			comparison.Misfit = addedSinceSaved(f, saved)
		}
	}
	if comparison.Misfit != 0 {
		f.Misfit = true
		v.found.misfits = append(v.found.misfits, fmt.Sprintf("%s, at line %d", f.Path, comparison.Misfit))
	}
	return comparison
}

// readDecisions corrects the file's MC/DC decisions from its text, if that is what was compiled.
func (v *fileViewer) readDecisions(f *render.File) {
	text := f.Source
	if f.Misfit {
		text = nil
	}
	v.decisions.MacroPaths = v.report.MacroPaths
	v.decisions.Read(f.Decisions, text)
}

// exclude takes out what the team does not count.
func (v *fileViewer) exclude(f *render.File) {
	r := v.report
	subject := policy.Subject{File: f.File, Names: r.Program.Names, MacroPaths: r.MacroPaths}
	if !f.Misfit {
		subject.Text = f.Source
	}
	if subject.Text == nil {
		subject.Saved = savedCuts(r.Texts[f.Path])
	}
	if v.found.excluded == nil {
		v.found.excluded = r.rules.Blank()
	}
	result := r.rules.Apply(&subject, v.found.excluded)
	f.Excluded = result.Lines
	f.ExcludedBy = result.Reasons
	f.Problems = result.Problems
	v.found.problems = append(v.found.problems, result.Problems...)
}

// sourceFindings are what reading the sources brought to light.
type sourceFindings struct {
	problems diag.List
	// missing files cannot be read, misfits are not what was compiled, and outdated ones are not what the diff ends at.
	missing, misfits, outdated []string
	// unbuilt and unused are changed functions without counts, as in source.Comparison.
	unbuilt, unused []string
	// unmeasured says of changed files why the patch figure cannot be trusted for them.
	unmeasured []string
	coarse     []coarseChange
	// estimated counts the lines that only the text tells of.
	estimated int
	// excluded has an entry for each rule, or is nil before the first file.
	excluded []render.Exclusion
}

func (s *sourceFindings) add(other *sourceFindings) {
	s.problems = append(s.problems, other.problems...)
	s.missing = append(s.missing, other.missing...)
	s.misfits = append(s.misfits, other.misfits...)
	s.outdated = append(s.outdated, other.outdated...)
	s.unbuilt = append(s.unbuilt, other.unbuilt...)
	s.unused = append(s.unused, other.unused...)
	s.unmeasured = append(s.unmeasured, other.unmeasured...)
	s.coarse = append(s.coarse, other.coarse...)
	s.estimated += other.estimated
	for i, exclusion := range other.excluded {
		s.excluded[i].Add(exclusion)
	}
}

// explain returns the findings that put numbers in doubt.
func (s *sourceFindings) explain() diag.List {
	misfits := diag.Warnf(diag.SourceChanged, "some sources do not fit what was compiled, "+
		"so counts may stand beside the wrong text, and markers are not read").
		WithItems(s.misfits).WithFix("build and run the program again, and remove older binaries")
	outdated := diag.Warnf(diag.DiffOutdated,
		"the lines that the diff adds are not where it says, so the patch figure may be wrong").
		WithItems(s.outdated).WithFix("give one diff that ends at the revision that was built")
	unbuilt := diag.Warnf(diag.DiffUnmatched, "changed functions that the build lacks, and the patch figure leaves out").
		WithItems(s.unbuilt).WithNote("they may have been written after the build, or the linker may have dropped them").
		WithFix("build and run the program again, or add the objects that hold them")
	unused := diag.New(diag.Note, diag.DiffUnmatched, "changed functions that have no code in any binary").
		WithItems(s.unused).WithNote("they may be unused templates or inline functions, or be meant for another build")
	return slices.Concat(s.problems, misfits.IfAny(), unbuilt.IfAny(), outdated.IfAny(), unused.IfAny())
}

// explainMissing is for outputs that show the text.
func (s *sourceFindings) explainMissing() diag.List {
	return diag.Warnf(diag.SourceMissing, "cannot read %s", diag.Count(len(s.missing), "source file")).
		WithItems(s.missing).WithFix("give --source-root or --map-path").IfAny()
}

// View returns the file that a user means, with its text. The diagnostics
// are the report's and those of this source, whether or not there is an error.
func (r *Report) View(typed string) (*render.File, diag.List, error) {
	if r.whole != nil {
		return r.whole.View(typed)
	}
	index, err := r.Find(typed)
	if err != nil {
		return nil, r.Problems, err
	}
	// The path that the user gave serves when the build was made elsewhere.
	v := fileViewer{report: r, standIn: typed}
	file := v.view(index, new(render.FileTotals))
	problems := slices.Concat(r.Problems, v.found.explain()).Settled(r.options.Strict)
	if file.Source == nil {
		return nil, problems, diag.Errorf(diag.SourceMissing, "cannot read the source file").In(file.Path).
			WithFix("give the path that it has on this machine")
	}
	return file, problems, nil
}

// Files lists the files in the order of their paths. Each lasts until the next.
func (r *Report) Files() iter.Seq[*render.File] {
	return func(yield func(*render.File) bool) {
		v := fileViewer{report: r}
		for index := range r.Program.Len() {
			if !yield(v.view(index, new(render.FileTotals))) {
				return
			}
		}
	}
}

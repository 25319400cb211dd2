package report

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/progress"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/htmlout"
)

// CheckOutputs finds the faults that can be known before there is a report.
func CheckOutputs(outputs []config.Output) error {
	for _, output := range outputs {
		if IsHTML(output) && !isOneFile(output.Path) {
			return htmlout.CheckFolder(output.Path)
		}
	}
	return nil
}

// draft is an output that replaces nothing until it is committed.
type draft struct {
	render.Renderer
	file interface {
		Commit() error
		Discard()
	}
}

// Publish writes, in one pass, those of the outputs that are formats of a report. A path of "-" is stdout.
// If --strict objects to a source, it replaces none of them. The summary is never nil, but after an error
// only its problems are complete.
func (r *Report) Publish(ctx context.Context, outputs []config.Output, stdout io.Writer) (*render.Summary, error) {
	summary := &render.Summary{Used: r.Used, Problems: r.Problems}
	summary.Used.Settings = r.options.SettingsFile
	if err := r.protectSources(); err != nil {
		return summary, err
	}
	var drafts []draft
	showsText := false
	for _, output := range outputs {
		format, isReport := FormatNamed(output.Format)
		if !isReport {
			continue
		}
		d, err := r.newDraft(ctx, format, output.Path, stdout)
		if err != nil {
			return summary, err
		}
		defer d.file.Discard()
		drafts = append(drafts, d)
		showsText = showsText || format.showsText
	}

	found, err := r.writeFiles(ctx, drafts, r.indexTests(ctx, outputs), summary)
	if err != nil {
		return summary, err
	}
	found.problems = append(found.problems, review(drafts, summary)...)
	r.summarizeSources(found, showsText, summary)
	if summary.Problems.Has(diag.Strict) {
		return summary, nil
	}
	summary.Components = r.sumComponents(summary.Files)
	var failures diag.List
	summary.Checks, failures = r.checkThresholds(summary, found)
	summary.Problems = append(summary.Problems, failures...)
	summary.Baseline, failures = r.checkLimits(summary)
	summary.Problems = append(summary.Problems, failures...)
	return summary, finish(drafts, summary)
}

// protectSources refuses an output that would replace the diff or a source file, reported or not, by whatever path.
func (r *Report) protectSources() error {
	if r.whole != nil {
		return r.whole.protectSources()
	}
	for _, path := range r.options.OutputPaths() {
		output, err := os.Stat(path)
		if err != nil || !output.Mode().IsRegular() {
			continue
		}
		isOutput := func(other string) bool {
			info, err := os.Stat(other)
			return err == nil && os.SameFile(info, output)
		}
		protected := slices.Concat(r.paths(), r.MacroPaths, []string{r.options.Gate.Diff})
		slices.Sort(protected)
		if slices.ContainsFunc(slices.Compact(protected), isOutput) {
			return input.WouldReplace(path)
		}
	}
	return nil
}

func (r *Report) newDraft(ctx context.Context, format Format, path string, stdout io.Writer) (draft, error) {
	if format.Name == HTML {
		site, err := r.newSite(ctx, path, stdout)
		return draft{Renderer: site, file: site}, err
	}
	file, err := fileio.Create(path, stdout)
	if err != nil {
		return draft{}, err
	}
	if format.Name == Snapshot {
		return draft{Renderer: r.newSnapshotWriter(ctx, file), file: file}, nil
	}
	return draft{Renderer: format.newRenderer(file, r), file: file}, nil
}

// writeFiles renders the files in parallel, writes them in order, and fills in the summary's rows and totals.
// The tests may be nil.
func (r *Report) writeFiles(
	ctx context.Context, drafts []draft, tests *pertest.Index, summary *render.Summary,
) (*sourceFindings, error) {
	viewers := make([]fileViewer, par.Workers(ctx))
	for worker := range viewers {
		viewers[worker].report = r
		viewers[worker].worker = worker
	}
	summary.Files = make([]render.FileTotals, r.Program.Len())
	if r.changes != nil {
		summary.Patch = new(cover.Tally)
	}
	meter := progress.Begin(ctx, "writing", r.Program.Len())

	// There is a fragment for each draft.
	renderFile := func(worker, index int, fragments *[][]byte) {
		file := viewers[worker].view(index, &summary.Files[index])
		if tests != nil {
			file.Shares = tests.Shares(file.File)
		}
		if *fragments == nil {
			*fragments = make([][]byte, len(drafts))
		}
		for i, d := range drafts {
			(*fragments)[i] = d.AppendFile((*fragments)[i][:0], file)
		}
	}
	writeFile := func(index int, fragments *[][]byte) error {
		row := &summary.Files[index]
		summary.Totals.Add(&row.Sums)
		if summary.Patch != nil {
			summary.Patch.Add(row.Patch)
		}
		meter.Step()
		for i, d := range drafts {
			if err := d.WriteFile((*fragments)[i]); err != nil {
				return err
			}
		}
		return nil
	}
	err := par.Ordered(ctx, r.Program.Len(), renderFile, writeFile)

	found := &sourceFindings{excluded: r.rules.Blank()}
	for worker := range viewers {
		found.add(&viewers[worker].found)
	}
	for i := range r.ofEmptied {
		found.add(&r.ofEmptied[i])
	}
	return found, err
}

func (r *Report) summarizeSources(found *sourceFindings, showsText bool, summary *render.Summary) {
	summary.Used.MissingFiles = len(found.missing)
	summary.Used.EstimatedLines = found.estimated
	for _, exclusion := range found.excluded {
		if exclusion.Rule != render.MarkersRule || exclusion.Lines+exclusion.Branches > 0 {
			summary.Used.Exclusions = append(summary.Used.Exclusions, exclusion)
		}
		summary.Used.ExcludedLines += exclusion.Lines
		summary.Used.ExcludedBranches += exclusion.Branches
	}
	problems := slices.Concat(r.Problems, found.explain())
	if showsText {
		problems = append(problems, found.explainMissing()...)
	}
	summary.Problems = problems.Settled(r.options.Strict)
}

// finish completes every output before it commits any.
func finish(drafts []draft, summary *render.Summary) error {
	for _, d := range drafts {
		if err := d.Finish(summary); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		if err := d.file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

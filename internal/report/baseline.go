package report

// This file compares a report with a baseline. baseline_text.go finds the baseline's text, baseline_rules.go
// applies the exclusions to it, and baseline_lines.go says what became of each line.

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/linematch"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/symtab"
)

// comparison is a finished comparison with a baseline. It does not change.
type comparison struct {
	render.Baseline
	// byPath has the change of each of today's files, and before the totals of each of the baseline's.
	byPath map[string]*render.FileChange
	before map[string]cover.Totals
	// isUnrelated is set if the two sides share no file.
	isUnrelated bool
	// undecided lists the files that may have lost lines which could not be matched.
	undecided []string
	// unchecked lists the covered files that the report lacks, if it cannot be known whether they are still there.
	unchecked []string
}

// fileVersion is what a comparison keeps of one file of either side.
type fileVersion struct {
	path string
	// digest is that of the text that was compiled, if hasText is set. Two sides with one Sum may both lack its lines.
	digest  snapshot.Digest
	hasText bool
	// functions and numbers, the lines with code, are from before the exclusions.
	functions []linematch.Function
	numbers   []uint32
	// lines and totals are from after them. leftOut has the lines that they took.
	lines   []cover.Line
	totals  cover.Totals
	leftOut cover.LineSet

	// isOnDisk is set if the file at path has this text. blob is the text of an earlier file, from git.
	isOnDisk bool
	blob     []byte
	// isUnbuilt marks a source that is still there, though only the baseline has coverage of it.
	isUnbuilt bool
}

// comparer is the state of one comparison.
type comparer struct {
	// today has all files, even those that the rules empty. old is the baseline.
	today *Report
	old   Coverage
	// rules are today's, made anew since they remember what they have read.
	rules *policy.Rules

	// earlier is indexed as the baseline's program. later is as today's, with the unbuilt files after them.
	earlier, later []fileVersion
	earlierAt      map[string]int
	matched        *linematch.Result
	// successors has, for each earlier file, the index of the later one or linematch.None.
	successors []int
}

// WithBaseline returns a report that is compared with earlier coverage, which was read with the same filters, and
// what keeps the comparison from being exact. The baseline's program is nil if the filters leave none of it.
// Both tables of names must be resolved, and the baseline's gains those of expected functions.
func (r *Report) WithBaseline(ctx context.Context, old Coverage) (*Report, diag.List) {
	if old.Program == nil {
		old.Program = r.Program.Without(slices.Repeat([]bool{true}, r.Program.Len()))
	}
	// The options have given rules once already.
	rules, _ := policy.New(r.options)
	c := &comparer{today: r, old: old, rules: rules}
	c.addExpectedFiles(ctx)
	c.readEarlier(ctx)
	c.readLater(ctx)
	c.findEarlierTexts(ctx)
	c.addUnbuilt()
	if ctx.Err() != nil {
		return r, nil
	}
	c.match()
	problems := c.excludeEarlier(ctx)

	compared := *r
	compared.baseline = c.compare()
	return &compared, slices.Concat(problems, c.explainCommit(), c.explain(compared.baseline))
}

// outline starts the version of a file from its coverage before any exclusion.
func outline(file *cover.File, names *symtab.Table) fileVersion {
	v := fileVersion{path: file.Path, numbers: numbersOf(file.Lines)}
	for i, extent := range file.Extents() {
		function := linematch.Function{First: extent.Start.Line(), Last: extent.End.Line()}
		function.MayEndEarlier = extent.End != file.Functions[i].End && len(file.Functions[i].Compiled) == 0
		// The symbol of a static function starts with the file that was compiled, which may be another next time.
		if name := symtab.WithoutFile(file.Functions[i].Symbol(names)); name != "" {
			function.Name = symtab.Hash(name)
		}
		v.functions = append(v.functions, function)
	}
	return v
}

func numbersOf(lines []cover.Line) []uint32 {
	numbers := make([]uint32, len(lines))
	for i, line := range lines {
		numbers[i] = line.Number
	}
	return numbers
}

// takeSaved gives the version the digest that snapshots have, if they agree on one.
func (v *fileVersion) takeSaved(texts []snapshot.Text) {
	if len(texts) == 1 {
		v.digest = texts[0].Digest
		v.hasText = true
	}
}

func (c *comparer) readEarlier(ctx context.Context) {
	c.earlier = make([]fileVersion, c.old.Program.Len())
	viewers := make([]cover.Viewer, par.Workers(ctx))
	par.Each(ctx, len(c.earlier), func(worker, index int) {
		v := outline(viewers[worker].View(c.old.Program, index), c.old.Program.Names)
		v.takeSaved(c.old.Texts[v.path])
		c.earlier[index] = v
	})
	c.earlierAt = make(map[string]int, len(c.earlier))
	for index := range c.earlier {
		c.earlierAt[c.old.Program.Path(index)] = index
	}
}

// readLater lexes only the files that the baseline does not have as they are.
func (c *comparer) readLater(ctx context.Context) {
	r := c.today
	c.later = make([]fileVersion, r.Program.Len())
	viewers := slices.Repeat([]fileViewer{{report: r}}, par.Workers(ctx))
	par.Each(ctx, len(c.later), func(worker, index int) {
		viewer := &viewers[worker]
		v := outline(viewer.viewer.View(r.Program, index), r.Program.Names)
		v.takeSaved(r.Texts[v.path])
		f := viewer.view(index, new(render.FileTotals))
		v.lines, v.totals, v.leftOut = slices.Clone(f.Lines), f.Sums, f.Excluded
		if f.Source != nil && !f.Misfit {
			v.digest = snapshot.Digest{Sum: f.Source.Sum()}
			v.hasText, v.isOnDisk = true, true
			if at, isKept := c.earlierAt[v.path]; isKept && c.earlier[at].hasSameText(&v) {
				v.digest = c.earlier[at].digest
			} else {
				v.digest = f.Source.Digest()
			}
		}
		c.later[index] = v
	})
}

func (v *fileVersion) hasSameText(other *fileVersion) bool {
	return v.hasText && other.hasText && v.digest.Sum == other.digest.Sum
}

// addUnbuilt adds the baseline's files that are still there, and that today's coverage lacks.
// Deleting the only test of a file may keep it out of every binary, and that must not pass for deleting the file.
func (c *comparer) addUnbuilt() {
	isReported := setOf(c.today.paths())
	var text source.File
	for i := range c.earlier {
		path := c.earlier[i].path
		if !isReported[path] && c.today.finder.Filter.IsOwn(path) && text.Read(path) == nil {
			unbuilt := fileVersion{path: path, digest: text.Digest(), hasText: true, isOnDisk: true, isUnbuilt: true}
			c.later = append(c.later, unbuilt)
		}
	}
}

func (c *comparer) match() {
	textsOf := func(versions []fileVersion) []linematch.Text {
		texts := make([]linematch.Text, len(versions))
		for i, v := range versions {
			texts[i] = linematch.Text{Path: v.path, Lines: v.digest.Lines, Functions: v.functions}
		}
		return texts
	}
	earlier, later := textsOf(c.earlier), textsOf(c.later)
	// A pair of which one lacks its text goes in without any, so that none of its lines is taken for moved.
	for i, text := range later {
		if at, isKept := c.earlierAt[text.Path]; isKept && !(c.earlier[at].hasText && c.later[i].hasText) {
			earlier[at].Lines, later[i].Lines = nil, nil
		}
	}
	c.matched = linematch.Match(earlier, later)
	c.successors = slices.Repeat([]int{linematch.None}, len(earlier))
	for i, partner := range c.matched.Partners {
		if partner != linematch.None {
			c.successors[partner] = i
		}
	}
}

// comparableMetrics leaves out what one side lacks. LCOV may come from a tool that counts a metric in another way,
// such as a function for each instantiation. That shows in the totals of most files whose text is the same.
func (c *comparer) comparableMetrics(before, after cover.Totals) (compared [cover.Metrics]bool) {
	hasLCOV := c.old.Used.Tracefiles+c.today.Used.Tracefiles > 0
	for metric := range cover.Metrics {
		agreement := 0
		for i, partner := range c.matched.Partners {
			now := &c.later[i]
			if !hasLCOV || partner == linematch.None || now.isUnbuilt || !c.earlier[partner].hasSameText(now) {
				continue
			}
			// A header's totals follow the macros and templates that are used, whoever counts.
			if places := now.countPlaces(); places == 0 || places != c.earlier[partner].countPlaces() {
				continue
			}
			if total := c.earlier[partner].totals[metric].Total; total != now.totals[metric].Total {
				agreement--
			} else if total > 0 {
				agreement++
			}
		}
		compared[metric] = before[metric].Total > 0 && after[metric].Total > 0 && agreement >= 0
	}
	return compared
}

// countPlaces counts the lines at which functions start.
func (v *fileVersion) countPlaces() int {
	startTogether := func(a, b linematch.Function) bool { return a.First == b.First }
	return len(slices.CompactFunc(slices.Clone(v.functions), startTogether))
}

// explainCommit warns of a baseline from another commit than the one at which the diff starts.
func (c *comparer) explainCommit() diag.List {
	base, commits := c.today.mergeBase, c.old.Commits
	if base == "" || len(commits) == 0 || slices.Contains(commits, base) {
		return nil
	}
	return diag.List{
		diag.Warnf(diag.BaselineMismatch, "the baseline is from commit %.12s, but the merge base of --diff is %.12s",
			commits[0], base).In(c.today.options.Gate.Baseline).
			WithNote("the comparison also shows what was changed between those two").
			WithFix("take the snapshot of the merge base, or rebase onto the baseline's commit"),
	}
}

// explain names what the comparison could not see, or what its figures alone would hide.
func (c *comparer) explain(result *comparison) diag.List {
	path := c.today.options.Gate.Baseline
	if result.isUnrelated {
		return diag.List{diag.Warnf(diag.BaselineMismatch, "the baseline shares no source file with the report").
			In(path).WithFix("give the baseline of this project, or --map-path if its paths differ")}
	}
	var unmatched, unbuilt, differing []string
	for file, change := range result.byPath {
		if change.Unmatched {
			unmatched = append(unmatched, c.today.repository.Relative(file))
		}
	}
	for _, file := range result.Deleted {
		if file.Lost.Count > 0 {
			unbuilt = append(unbuilt, file.Relative)
		}
	}
	after := totalsOf(c.later)
	for metric := range cover.Metrics {
		if !result.Compared[metric] && result.Totals[metric].Total > 0 && after[metric].Total > 0 {
			differing = append(differing, metric.String())
		}
	}
	return slices.Concat(
		diag.New(diag.Note, diag.BaselineInexact, "the lines of some files cannot be matched with the baseline's, "+
			"so only their totals are compared").In(path).WithItems(unmatched).WithFix(matchingFix).IfAny(),
		diag.New(diag.Note, diag.BaselineInexact, "some metrics are counted in another way in the baseline, "+
			"and are not compared").In(path).WithItems(differing).WithFix("make the baseline with --save").IfAny(),
		diag.Warnf(diag.BaselineMismatch, "some files that the baseline covers are still there, but no input "+
			"has them, so their lines count as lost").In(path).WithItems(unbuilt).
			WithFix("add the binaries that hold them, or leave them out with --exclude").IfAny(),
	)
}

const matchingFix = "make the baseline with --save, or give --diff with the branch that it is from"

func totalsOf(versions []fileVersion) (totals cover.Totals) {
	for i := range versions {
		totals.Add(&versions[i].totals)
	}
	return totals
}

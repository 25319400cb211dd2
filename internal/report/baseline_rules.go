package report

import (
	"context"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/linematch"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
)

// addExpectedFiles gives the baseline the expected files that it never built, since a snapshot does not list them.
// They are those that its commit has or, if git cannot tell, those that are not built today either.
func (c *comparer) addExpectedFiles(ctx context.Context) {
	r := c.today
	if len(r.options.Exclusions.Expect) == 0 {
		return
	}
	isBuilt := map[string]bool{}
	for index := range c.old.Program.Len() {
		isBuilt[realPath(c.old.Program.Path(index))] = true
	}
	expected, _ := findExpected(ctx, r.options.Exclusions.Expect, r.finder)
	_, noCommit := git.Commit(ctx, r.repository.Root, c.earlierRevision())
	added := slices.DeleteFunc(expected, func(path string) bool {
		switch {
		case isBuilt[realPath(path)]:
			return true
		case noCommit == nil:
			return c.blobAt(ctx, c.earlierRevision(), path) == nil
		}
		return !r.estimates[path].isWholeFile
	})
	c.old.Program = c.old.Program.WithEmptyFiles(added)
}

// readText finds the text of an earlier file: git's, or today's if that is the same.
func (c *comparer) readText(index int, text *source.File) bool {
	old := &c.earlier[index]
	if old.blob != nil {
		text.Set(old.path, old.blob)
		return true
	}
	if successor := c.successors[index]; successor != linematch.None {
		now := &c.later[successor]
		return now.isOnDisk && old.hasSameText(now) && text.Read(now.path) == nil
	}
	return false
}

// excludeEarlier applies today's rules and --expect to the baseline. Where its text is gone, the cuts that the
// snapshot saved stand in, and the rules with patterns read a text made of the lines that remain.
func (c *comparer) excludeEarlier(ctx context.Context) diag.List {
	estimates := c.estimateEarlier(ctx)
	texts := c.changedTexts()
	lacksText := make([]bool, len(c.earlier))
	viewers := make([]fileViewer, par.Workers(ctx))
	par.Each(ctx, len(c.earlier), func(worker, index int) {
		v, old := &viewers[worker], &c.earlier[index]
		f := &render.File{File: v.viewer.View(c.old.Program, index)}
		subject := &policy.Subject{File: f.File, Names: c.old.Program.Names, MacroPaths: c.old.MacroPaths}
		subject.Earlier = texts
		if c.readText(index, &v.text) {
			subject.Text = &v.text
		}
		v.decisions.MacroPaths, v.decisions.Earlier = c.old.MacroPaths, texts
		v.decisions.Read(f.Decisions, subject.Text)
		if subject.Text == nil {
			lacksText[index] = true
			subject.Saved = savedCuts(c.old.Texts[old.path])
			if rebuilt := texts[old.path]; rebuilt != nil {
				v.text.Set(old.path, rebuilt)
				subject.Text, subject.IsPartial = &v.text, true
			}
		}
		if e, isExpected := estimates[index]; isExpected {
			e.addTo(f)
		}
		c.rules.Apply(subject, c.rules.Blank())
		old.lines, old.totals = slices.Clone(f.Lines), f.Totals()
	})

	// Without such rules, the saved cuts are all that the text would have given.
	settings := &c.today.options.Exclusions
	if len(settings.Macros)+len(settings.Lines)+len(settings.Branches)+len(settings.Expect) == 0 {
		return nil
	}
	inexact := diag.New(diag.Note, diag.BaselineInexact, "the earlier text of some files is not at hand, so the "+
		"patterns of exclusions and --expect were applied only to their lines that remain").
		In(c.today.options.Gate.Baseline).
		WithFix("fetch the baseline's commit (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0)")
	for index, isInexact := range lacksText {
		if isInexact {
			inexact.Items = append(inexact.Items, c.today.repository.Relative(c.earlier[index].path))
		}
	}
	return inexact.IfAny()
}

// changedTexts returns the earlier text of the files that have changed. It is git's or, failing that,
// is rebuilt from today's lines, each at the place that it had. The other lines are blank.
func (c *comparer) changedTexts() source.Earlier {
	rebuilt := map[int32][]string{}
	var text source.File
	for index := range c.later {
		now, partner := &c.later[index], c.matched.Partners[index]
		isUnchanged := partner != linematch.None && c.earlier[partner].hasSameText(now)
		if isUnchanged || !now.isOnDisk || text.Read(now.path) != nil {
			continue
		}
		for number := uint32(1); int(number) <= text.Len(); number++ {
			origin := c.matched.Origin(index, number)
			if origin.Line == 0 || int(origin.Line) > len(c.earlier[origin.File].digest.Lines) {
				continue
			}
			if rebuilt[origin.File] == nil {
				rebuilt[origin.File] = make([]string, len(c.earlier[origin.File].digest.Lines)+1)
			}
			rebuilt[origin.File][origin.Line-1] = string(text.Line(number))
		}
	}
	texts := source.Earlier{}
	for index := range c.earlier {
		if old := &c.earlier[index]; old.blob != nil {
			texts[old.path] = old.blob
		} else if lines := rebuilt[int32(index)]; lines != nil {
			texts[old.path] = []byte(strings.Join(lines, "\n"))
		}
	}
	return texts
}

// carryLines returns where some lines of an earlier file's successor were in that file.
func (c *comparer) carryLines(index int, lines []uint32) (carried []uint32) {
	for _, line := range lines {
		if origin := c.matched.Origin(c.successors[index], line); origin.Line != 0 && int(origin.File) == index {
			carried = append(carried, origin.Line)
		}
	}
	return carried
}

// estimateEarlier returns, by the index of an earlier file, the expected code that the baseline did not build.
func (c *comparer) estimateEarlier(ctx context.Context) map[int]estimate {
	globs := c.today.options.Exclusions.Expect
	if len(globs) == 0 {
		return nil
	}
	wanted := expectedFilter(globs, c.today.finder)
	estimates := map[int]estimate{}
	var viewer cover.Viewer
	var text source.File
	for index := range c.earlier {
		if !isExpected(c.earlier[index].path, &wanted, map[string]bool{}) || ctx.Err() != nil {
			continue
		}
		var absent []source.Absent
		if c.readText(index, &text) {
			absent, _ = text.Absent(viewer.View(c.old.Program, index))
		} else {
			absent = c.carryAbsent(index)
		}
		estimates[index] = c.old.estimateOf(absent)
	}
	// The names that were just added are plain, so nothing can be wrong with them.
	_ = c.old.Program.Names.Resolve(ctx)
	return estimates
}

// carryAbsent returns the functions that an earlier file did not build, among those that its successor has.
func (c *comparer) carryAbsent(index int) (absent []source.Absent) {
	old, successor := &c.earlier[index], c.successors[index]
	var text source.File
	if successor == linematch.None || !old.hasText {
		return nil
	}
	now := &c.later[successor]
	if !now.isOnDisk || text.Read(now.path) != nil {
		return nil
	}
	countsToday := func(line uint32) bool {
		_, hasCode := countOf(now.lines, line)
		return hasCode
	}
	built := old.functionLines()
	all, _ := text.Absent(new(cover.File))
	for _, function := range all {
		if !slices.ContainsFunc(function.Lines, countsToday) {
			continue
		}
		function.Lines = c.carryLines(index, function.Lines)
		slices.Sort(function.Lines)
		if last := len(function.Lines) - 1; last >= 0 && !slices.ContainsFunc(function.Lines, built.Has) {
			function.Span.Start = cover.At(function.Lines[0], 1)
			function.Span.End = cover.At(function.Lines[last], cover.EndOfLine)
			absent = append(absent, function)
		}
	}
	return absent
}

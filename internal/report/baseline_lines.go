package report

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/linematch"
	"github.com/profcov/profcov/internal/render"
)

// compare says what became of each file and each line.
func (c *comparer) compare() *comparison {
	result := &comparison{byPath: map[string]*render.FileChange{}, before: map[string]cover.Totals{}, isUnrelated: true}
	result.Path = c.today.options.Gate.Baseline
	if len(c.old.Commits) == 1 {
		result.Commit = c.old.Commits[0]
	}
	result.Totals = totalsOf(c.earlier)

	// remains marks the lines of each earlier file that some later file still has.
	remains := make([]cover.LineSet, len(c.earlier))
	changes := make([]render.FileChange, len(c.later))
	for i := range c.later {
		changes[i] = c.changeOf(i, remains)
	}
	for index := range c.earlier {
		old, successor := &c.earlier[index], c.successors[index]
		result.before[old.path] = old.totals
		deleted := listLines(old.lines, func(line cover.Line) bool {
			return line.Count > 0 && !remains[index].Has(line.Number)
		})
		if successor != linematch.None && !changes[successor].Unmatched {
			changes[successor].Deleted = deleted
		}
		if successor != linematch.None && !c.later[successor].isUnbuilt {
			result.isUnrelated = result.isUnrelated && len(old.numbers) == 0
			continue
		}
		relative := c.today.repository.Relative(old.path)
		file := render.DeletedFile{Relative: relative, Before: old.totals, Deleted: deleted}
		if successor != linematch.None {
			file.Lost, file.Deleted = changes[successor].Lost, changes[successor].Deleted
		} else {
			result.Lines.Deleted += deleted.Count
		}
		if old.totals != (cover.Totals{}) {
			result.Deleted = append(result.Deleted, file)
		}
	}
	for i := range c.later {
		result.Lines.Add(&changes[i])
		if !c.later[i].isUnbuilt {
			result.byPath[c.later[i].path] = &changes[i]
		}
	}
	if !result.isUnrelated {
		result.Compared = c.comparableMetrics(result.Totals, totalsOf(c.later))
	}
	result.undecided = c.undecided(changes, result.Lines.UncoveredNew > 0)
	result.unchecked = c.unchecked(result.Deleted)
	return result
}

// undecided lists the files whose covered lines cannot be followed, where that could hide a loss.
func (c *comparer) undecided(changes []render.FileChange, hasUncoveredNew bool) (files []string) {
	for index := range c.earlier {
		old, successor := &c.earlier[index], c.successors[index]
		relative := c.today.repository.Relative(old.path)
		switch {
		case old.totals[cover.Lines].Covered == 0:
		case successor == linematch.None:
			if !old.hasText && hasUncoveredNew {
				files = append(files, relative+" is gone, and may have been renamed")
			}
		case changes[successor].Unmatched:
			if now := c.later[successor].totals[cover.Lines]; now.Covered < now.Total || now.Total == 0 {
				files = append(files, relative+" has changed")
			}
		}
	}
	return files
}

// unchecked lists the files that took covered lines with them, if there is no checkout to show that they were deleted.
// They may as well be those of a shard that is missing.
func (c *comparer) unchecked(gone []render.DeletedFile) (files []string) {
	if slices.ContainsFunc(c.later, func(now fileVersion) bool { return now.isOnDisk }) {
		return nil
	}
	for _, file := range gone {
		if file.Deleted.Count > 0 {
			files = append(files, file.Relative)
		}
	}
	return files
}

// changeOf compares a later file, but for its deleted lines. It marks the earlier lines that the file has.
func (c *comparer) changeOf(index int, remains []cover.LineSet) (change render.FileChange) {
	now, partner := &c.later[index], c.matched.Partners[index]
	change.IsNew = partner == linematch.None
	if !change.IsNew {
		old := &c.earlier[partner]
		change.Before = old.totals
		if old.path != now.path {
			change.RenamedFrom = c.today.repository.Relative(old.path)
		}
		change.Unmatched = !(old.hasText && now.hasText) && !old.hasLayoutOf(now)
	}
	if change.Unmatched {
		return change
	}

	// ranBefore has the lines that had code in the baseline. lines are today's, and those that the build has dropped.
	ranBefore := map[uint32]bool{}
	var lines []cover.Line
	inFunctions := now.functionLines()
	earlierFunctions := map[int32]cover.LineSet{}
	for _, number := range now.allLines() {
		count, hasCode := countOf(now.lines, number)
		if hasCode {
			lines = append(lines, cover.Line{Number: number, Count: count})
		}
		origin := c.matched.Origin(index, number)
		if origin.Line == 0 {
			continue
		}
		old := &c.earlier[origin.File]
		oldCount, hadCode := countOf(old.lines, origin.Line)
		if !hadCode || origin.IsLoose && (oldCount > 0) != (count > 0) {
			continue
		}
		remains[origin.File].Add(origin.Line, origin.Line+1)
		if !hasCode && oldCount > 0 && !inFunctions.Has(number) && !now.leftOut.Has(number) {
			if earlierFunctions[origin.File] == nil {
				earlierFunctions[origin.File] = old.functionLines()
			}
			// The text of a function that ran is still there, and the build lacks it: it runs no more.
			if earlierFunctions[origin.File].Has(origin.Line) || now.isUnbuilt {
				hasCode = true
				lines = append(lines, cover.Line{Number: number})
			}
		}
		if hasCode {
			ranBefore[number] = oldCount > 0
		}
	}
	change.Lost = listLines(lines, func(line cover.Line) bool { return line.Count == 0 && ranBefore[line.Number] })
	change.Gained = listLines(lines, func(line cover.Line) bool {
		ran, hadCode := ranBefore[line.Number]
		return line.Count > 0 && hadCode && !ran
	})
	change.UncoveredNew = listLines(lines, func(line cover.Line) bool {
		_, hadCode := ranBefore[line.Number]
		return line.Count == 0 && !hadCode
	})
	return change
}

// allLines lists, in order, the lines of the text and any others that have counts.
func (v *fileVersion) allLines() []uint32 {
	numbers := make([]uint32, len(v.digest.Lines))
	for i := range numbers {
		numbers[i] = uint32(i + 1)
	}
	for _, line := range v.lines {
		if int(line.Number) > len(v.digest.Lines) && line.Number <= cover.MaxLine {
			numbers = append(numbers, line.Number)
		}
	}
	return numbers
}

func countOf(lines []cover.Line, number uint32) (count uint64, hasCode bool) {
	file := cover.File{Lines: lines}
	return file.CountOf(number)
}

// listLines lists the wanted lines. A range goes on over lines without code.
func listLines(lines []cover.Line, isWanted func(cover.Line) bool) (list render.Lines) {
	previousIsListed := false
	for _, line := range lines {
		isListed := isWanted(line)
		switch {
		case isListed && previousIsListed:
			list.Ranges[len(list.Ranges)-1].Last = line.Number
		case isListed:
			list.Ranges = append(list.Ranges, render.LineRange{First: line.Number, Last: line.Number})
		}
		if isListed {
			list.Count++
		}
		previousIsListed = isListed
	}
	return list
}

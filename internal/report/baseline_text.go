package report

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/capture/git"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/linematch"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/source"
)

// findEarlierTexts looks for the text that each file of the baseline was built from.
//
// A snapshot has its digest, which proves a text from git to be the right one. LCOV has none. There, a file whose
// code is on the same lines as today is taken to be unchanged, and git's text is taken for another if it fits.
func (c *comparer) findEarlierTexts(ctx context.Context) {
	namesakes := make([]*fileVersion, len(c.earlier))
	isOnDisk := map[[16]byte]bool{}
	for i := range c.later {
		now := &c.later[i]
		if at, isKept := c.earlierAt[now.path]; isKept {
			namesakes[at] = now
		}
		if now.isOnDisk {
			isOnDisk[now.digest.Sum] = true
		}
	}
	// A shallow clone lacks the baseline's commit, but another may have the same text.
	revisions := slices.Concat(c.old.Commits, []string{c.today.mergeBase, "HEAD"})
	isGuessed := make([]bool, len(c.earlier))
	viewers := make([]cover.Viewer, par.Workers(ctx))
	par.Each(ctx, len(c.earlier), func(worker, index int) {
		old, now := &c.earlier[index], namesakes[index]
		switch {
		case old.hasText && !isOnDisk[old.digest.Sum]:
			old.blob = c.findBlob(ctx, old, revisions)
		case old.hasText, len(c.old.Texts[old.path]) > 1:
		default:
			// An expected file that was never built has no layout, and only git can tell that it has changed.
			isUnbuilt := len(old.numbers) == 0
			looksSame := now != nil && now.hasText && (isUnbuilt || old.hasLayoutOf(now))
			isInDiff := c.today.mergeBase != "" && len(c.today.changes.byPath[old.path]) > 0
			if !looksSame || isUnbuilt || isInDiff {
				isGuessed[index] = c.guessText(ctx, old, viewers[worker].View(c.old.Program, index))
			}
			if looksSame && !old.hasText {
				old.digest, old.hasText = now.digest, true
			}
			isGuessed[index] = isGuessed[index] && !isUnbuilt
		}
	})

	// HEAD is only a guess. If a file is as HEAD has it and has other code than in the baseline, HEAD is later.
	isRefuted := false
	for index, now := range namesakes {
		old := &c.earlier[index]
		if c.earlierRevision() == "HEAD" && isGuessed[index] && now != nil && old.hasSameText(now) {
			isRefuted = isRefuted || !old.differsInWholeFunctions(now)
		}
	}
	for index := range c.earlier {
		if isRefuted && isGuessed[index] {
			c.earlier[index].hasText = false
			c.earlier[index].digest.Lines = nil
			c.earlier[index].blob = nil
		}
	}
}

// earlierRevision is where the baseline is most likely from.
func (c *comparer) earlierRevision() string {
	switch {
	case len(c.old.Commits) == 1:
		return c.old.Commits[0]
	case c.today.mergeBase != "":
		return c.today.mergeBase
	}
	return "HEAD"
}

// blobAt returns the text that git has for a file, or nil.
func (c *comparer) blobAt(ctx context.Context, revision, path string) []byte {
	repository := c.today.repository
	relative := repository.Target(path)
	if revision == "" || relative == path || !git.IsRoot(repository.Root) {
		return nil
	}
	blob, err := git.Blob(ctx, repository.Root, revision, relative)
	if err != nil {
		return nil
	}
	return blob
}

// findBlob returns the text with a version's digest, if one of some revisions has it.
func (c *comparer) findBlob(ctx context.Context, old *fileVersion, revisions []string) []byte {
	var text source.File
	for _, revision := range revisions {
		blob := c.blobAt(ctx, revision, old.path)
		text.Set(old.path, blob)
		if blob != nil && text.Sum() == old.digest.Sum {
			return blob
		}
	}
	return nil
}

// guessText gives a version without a digest git's text, if the functions of its coverage are where that has them.
func (c *comparer) guessText(ctx context.Context, old *fileVersion, file *cover.File) bool {
	blob := c.blobAt(ctx, c.earlierRevision(), old.path)
	var text source.File
	text.Set(old.path, blob)
	if blob == nil || text.Misfit(file) != 0 || text.Compare(file, c.old.Program.Names, nil).Misfit != 0 {
		return false
	}
	old.blob, old.digest, old.hasText = blob, text.Digest(), true
	return true
}

// hasLayoutOf reports that an earlier version has code on the same lines as a later one, and functions only where
// that has them. LCOV may have been written before or after the exclusions.
func (v *fileVersion) hasLayoutOf(later *fileVersion) bool {
	if !slices.Equal(v.numbers, later.numbers) && !slices.Equal(v.numbers, numbersOf(later.lines)) {
		return false
	}
	starts := make(map[uint32]bool, len(later.functions))
	placeOf := make(map[uint64]uint32, len(later.functions))
	for _, function := range later.functions {
		starts[function.First] = true
		placeOf[function.Name] = function.First
	}
	return !slices.ContainsFunc(v.functions, func(function linematch.Function) bool {
		place, isKnown := placeOf[function.Name]
		return len(starts) > 0 && !starts[function.First] || isKnown && place != function.First
	})
}

// differsInWholeFunctions reports two versions that agree but for functions that only one has, as when a
// template is no longer used. Two builds of one text differ in no other way.
func (v *fileVersion) differsInWholeFunctions(later *fileVersion) bool {
	before, after := v.functionLines(), later.functionLines()
	for _, number := range v.numbers {
		_, hasCode := slices.BinarySearch(later.numbers, number)
		if !hasCode && (after.Has(number) || !before.Has(number)) {
			return false
		}
	}
	ends := map[uint32]uint32{}
	for _, function := range v.functions {
		ends[function.First] = v.lastCodeIn(function)
	}
	ruled := fileVersion{numbers: numbersOf(later.lines)}
	return !slices.ContainsFunc(later.functions, func(function linematch.Function) bool {
		end, isShared := ends[function.First]
		return isShared && end < ruled.lastCodeIn(function)
	})
}

// lastCodeIn returns the last line with code that is not past the end of a function, or 0.
func (v *fileVersion) lastCodeIn(function linematch.Function) uint32 {
	if at, _ := slices.BinarySearch(v.numbers, function.Last+1); at > 0 {
		return v.numbers[at-1]
	}
	return 0
}

// functionLines returns the lines that lie within functions.
func (v *fileVersion) functionLines() (lines cover.LineSet) {
	for _, function := range v.functions {
		if last := v.lastCodeIn(function); last >= function.First {
			lines.Add(function.First, min(last, cover.MaxLine)+1)
		}
	}
	return lines
}

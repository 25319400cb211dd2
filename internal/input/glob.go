package input

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
)

// A shell turns --lcov shard-*.info into --lcov shard-1.info shard-2.info, so the first shard becomes the output.
// That shard is of the output's own kind. Only its likeness to the paths after it tells it from an earlier output.

var (
	digits      = regexp.MustCompile(`[0-9]+`)
	word        = regexp.MustCompile(`\pL+`)
	punctuation = regexp.MustCompile(`[^\pL0-9]`)
	// sumWords are what people call a sum of shards.
	sumWords = strings.Fields("all combined cov coverage default final full lcov merge merged out output " +
		"report result sum total")
)

// CheckForgottenName refuses an output that looks like the first match of a glob.
// The following paths are the inputs that come right after it on the command line.
func CheckForgottenName(output string, following []string) error {
	info, err := os.Stat(output)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	var matches []string
	for _, path := range following {
		if !mayShareGlob(output, path) {
			break
		}
		matches = append(matches, path)
	}
	if len(matches) == 0 || !mayBeSorted(output, matches[0]) || looksLikeSum(output, info, matches) {
		return nil
	}
	return diag.Errorf(diag.OutputUnwritable, "the output would replace what looks like one of the inputs").In(output).
		WithNote("%s comes right after it, as if a glob stood where the name of the output belongs", matches[0]).
		WithFix("name the output before the glob; if this file is to be replaced, put its flag after the inputs")
}

// mayShareGlob reports two paths that differ only in their numbers, their stems or their folders.
func mayShareGlob(a, b string) bool {
	sameFolder := filepath.Dir(a) == filepath.Dir(b)
	a = withoutCompressionSuffix(a)
	b = withoutCompressionSuffix(b)
	sameDepth := strings.Count(filepath.ToSlash(a), "/") == strings.Count(filepath.ToSlash(b), "/")
	sameName := areNumberedAlike(filepath.Base(a), filepath.Base(b))
	return sameFolder && filepath.Ext(a) == filepath.Ext(b) || sameDepth && sameName
}

func areNumberedAlike(a, b string) bool {
	return digits.ReplaceAllString(a, "0") == digits.ReplaceAllString(b, "0")
}

// mayBeSorted allows for the locales in which a shell ignores case and punctuation.
func mayBeSorted(a, b string) bool {
	letters := func(path string) string { return strings.ToLower(punctuation.ReplaceAllString(path, "")) }
	return a < b || letters(a) < letters(b)
}

// looksLikeSum reports an output that stands out from the shards after it.
func looksLikeSum(output string, info os.FileInfo, shards []string) bool {
	if areNumberedAlike(output, shards[0]) {
		return false
	}
	if len(shards) > 1 && areNumberedAlike(shards[0], shards[1]) {
		return true
	}
	shardWords := word.FindAllString(strings.ToLower(shards[0]), -1)
	for _, own := range word.FindAllString(strings.ToLower(output), -1) {
		if slices.Contains(sumWords, own) && !slices.Contains(shardWords, own) {
			return true
		}
	}
	// The names leave a tie. A sum is written after its shards, and is no smaller than any.
	return !slices.ContainsFunc(shards, func(path string) bool {
		shard, err := os.Stat(path)
		return err == nil && (!info.ModTime().After(shard.ModTime()) || info.Size() < shard.Size())
	})
}

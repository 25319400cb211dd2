package main

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// same compares two lists. An empty want is an error, so that a check cannot pass by finding nothing.
func same(got, want []string) error {
	if len(want) == 0 {
		return errors.New("nothing to compare with")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("-want +got:\n%s", diff)
	}
	return nil
}

// sameLines compares the counts of the lines in two LCOV files.
func sameLines(got, want string) error { return same(lcovRecords(got, "DA"), lcovRecords(want, "DA")) }

// sameTotals also compares the totals of lines, and those of branches if want has them.
func sameTotals(got, want string) error {
	keys := []string{"DA", "LF", "LH"}
	if strings.Contains(want, "\nBRF:") {
		keys = append(keys, "BRF", "BRH")
	}
	return same(lcovRecords(got, keys...), lcovRecords(want, keys...))
}

// lcovRecords returns the records with the given keys, sorted, each led by the base name of its file.
func lcovRecords(text string, keys ...string) []string {
	var records []string
	var file string
	for line := range strings.SplitSeq(text, "\n") {
		key, value, _ := strings.Cut(line, ":")
		if key == "SF" {
			file = path.Base(value)
		} else if slices.Contains(keys, key) {
			records = append(records, file+" "+line)
		}
	}
	slices.Sort(records)
	return records
}

// sameProfile compares two text profiles, but not the order of their records or of the values in those.
func sameProfile(got, want string) error { return same(profileRecords(got), profileRecords(want)) }

// profileRecords returns the flags of a text profile and each of its records as one line, sorted.
func profileRecords(text string) []string {
	var records []string
	for block := range strings.SplitSeq(text, "\n\n") {
		var ordered, values []string
		for line := range strings.SplitSeq(block, "\n") {
			switch {
			case line == "" || line[0] == '#':
			case line[0] == ':':
				records = append(records, line)
			case len(ordered) > 0 && strings.Contains(line, ":"):
				values = append(values, line)
			default:
				ordered = append(ordered, line)
			}
		}
		slices.Sort(values)
		records = append(records, strings.Join(append(ordered, values...), " "))
	}
	slices.Sort(records)
	return records
}

// sameRows compares the lines that are not comments, in any order. A tab equals a space.
func sameRows(got, want string) error {
	rows := func(text string) []string { return sortedMatches(`(?m)^[^#].*$`, strings.ReplaceAll(text, "\t", " ")) }
	return same(rows(got), rows(want))
}

// sameFrames compares the stacks and sizes in the YAML of heap profiles, in any order.
func sameFrames(got, want string) error {
	const fact = ` (Function|LineOffset|Column|Inline|AllocCount|TotalAccessCount|TotalSize): \S+`
	return same(sortedMatches(fact, got), sortedMatches(fact, want))
}

func sortedMatches(pattern, text string) []string {
	matches := regexp.MustCompile(pattern).FindAllString(text, -1)
	slices.Sort(matches)
	return matches
}

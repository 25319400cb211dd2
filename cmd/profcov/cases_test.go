package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

// TestKnownAnswers runs each row of testdata/cases.tsv.
func TestKnownAnswers(t *testing.T) {
	checks := map[string]func(got, want string) error{"lines": sameLines, "totals": sameTotals, "profile": sameProfile, "rows": sameRows, "frames": sameFrames}
	for _, row := range strings.Split(strings.TrimSpace(string(testkit.Read(t, "cases.tsv"))), "\n")[1:] {
		fields := strings.Split(row, "\t")
		folder, arguments, check, expected, pattern := fields[0], fields[1], fields[2], fields[3], fields[4]
		t.Run(folder+"/"+arguments, func(t *testing.T) {
			t.Parallel()
			var stdout, stderr bytes.Buffer
			command := exec.Command("profcov", strings.Fields(strings.ReplaceAll(arguments, "'", ""))...)
			command.Dir, command.Stdout, command.Stderr = unpacked(t, folder), &stdout, &stderr
			err := command.Run()
			if check == "fails" {
				if command.ProcessState.ExitCode() != 1 {
					t.Fatalf("%v, want exit status 1", err)
				}
			} else if err != nil {
				t.Fatalf("%v\n%s", err, &stderr)
			} else if err := checks[check](stdout.String(), string(testkit.Read(t, path.Join(folder, expected)))); err != nil {
				t.Error(err)
			}
			if pattern == "quiet" && regexp.MustCompile("warning|error").Match(stderr.Bytes()) ||
				pattern != "quiet" && pattern != "-" && !regexp.MustCompile("(?i)"+pattern).Match(stderr.Bytes()) {
				t.Errorf("standard error is not %s:\n%s", pattern, &stderr)
			}
		})
	}
}

// unpacked returns a folder of testdata or, if it has .zst files, a copy in which those are unpacked.
func unpacked(t *testing.T, folder string) string {
	packed, _ := filepath.Glob(testkit.Path(folder + "/*.zst"))
	if len(packed) == 0 {
		return testkit.Path(folder)
	}
	copied := t.TempDir()
	err := os.CopyFS(copied, os.DirFS(testkit.Path(folder)))
	for _, file := range packed {
		name := strings.TrimSuffix(filepath.Base(file), ".zst")
		err = errors.Join(err, os.WriteFile(filepath.Join(copied, name), testkit.Read(t, folder+"/"+name+".zst"), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

// lcovRecords returns the records with the given keys, each led by the base name of its file.
func lcovRecords(text string, keys ...string) (records []string) {
	var file string
	for _, line := range strings.Split(text, "\n") {
		if key, value, _ := strings.Cut(line, ":"); key == "SF" {
			file = path.Base(value)
		} else if slices.Contains(keys, key) {
			records = append(records, file+" "+line)
		}
	}
	slices.Sort(records)
	return records
}

func same(got, want []string) error {
	if len(want) == 0 {
		return errors.New("nothing to compare with")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("-want +got:\n%s", diff)
	}
	return nil
}

func sameLines(got, want string) error { return same(lcovRecords(got, "DA"), lcovRecords(want, "DA")) }

func sameTotals(got, want string) error {
	keys := []string{"DA", "LF", "LH"}
	if strings.Contains(want, "\nBRF:") {
		keys = append(keys, "BRF", "BRH")
	}
	return same(lcovRecords(got, keys...), lcovRecords(want, keys...))
}

// sameProfile leaves open the order of records, and of values with equal counts.
func sameProfile(got, want string) error {
	records := func(text string) (all []string) {
		for block := range strings.SplitSeq(text, "\n\n") {
			var plain, values []string
			for line := range strings.SplitSeq(block, "\n") {
				switch {
				case line == "" || line[0] == '#':
				case line[0] == ':':
					all = append(all, line)
				case len(plain) > 0 && strings.Contains(line, ":"):
					values = append(values, line)
				default:
					plain = append(plain, line)
				}
			}
			slices.Sort(values)
			all = append(all, strings.Join(append(plain, values...), " "))
		}
		slices.Sort(all)
		return all
	}
	return same(records(got), records(want))
}

func sameRows(got, want string) error {
	rows := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`(?m)^[^#].*$`).FindAllString(strings.ReplaceAll(text, "\t", " "), -1)))
	}
	return same(rows(got), rows(want))
}

// sameFrames compares the stacks and sizes in the YAML of heap profiles, in any order.
func sameFrames(got, want string) error {
	facts := func(text string) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(` (Function|LineOffset|Column|Inline|AllocCount|TotalAccessCount|TotalSize): \S+`).FindAllString(text, -1)))
	}
	return same(facts(got), facts(want))
}

package main

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// knownAnswer is a row of testdata/cases.tsv. The README beside that file explains the columns.
type knownAnswer struct {
	folder, arguments string
	check, expected   string
	diagnostics       string
	pattern           string
}

// outputChecks are the ways to compare standard output with the expected file.
var outputChecks = map[string]func(got, want string) error{
	"lines":   sameLines,
	"totals":  sameTotals,
	"profile": sameProfile,
	"rows":    sameRows,
	"frames":  sameFrames,
}

func TestKnownAnswers(t *testing.T) {
	for _, row := range readTable(t, "cases.tsv") {
		answer := knownAnswer{folder: row[0], arguments: row[1], check: row[2], expected: row[3], diagnostics: row[4]}
		if len(row) > 5 {
			answer.pattern = row[5]
		}
		t.Run(answer.folder+"/"+answer.arguments, answer.run)
	}
}

func (a knownAnswer) run(t *testing.T) {
	t.Parallel()
	var stderr strings.Builder
	command := exec.Command("profcov", strings.Fields(a.arguments)...)
	command.Dir = unpacked(t, a.folder)
	command.Stderr = &stderr
	stdout, err := command.Output()

	if got := diagnosticsIn(stderr.String()); got != a.diagnostics {
		t.Errorf("standard error has %s, want %s:\n%s", got, a.diagnostics, &stderr)
	}
	if !regexp.MustCompile("(?i)" + a.pattern).MatchString(stderr.String()) {
		t.Errorf("standard error lacks %s:\n%s", a.pattern, &stderr)
	}
	if a.check == "fails" {
		if command.ProcessState.ExitCode() != 1 {
			t.Errorf("%v, want exit status 1", err)
		}
		return
	}
	must(t, err)
	want := testkit.Read(t, path.Join(a.folder, a.expected))
	must(t, outputChecks[a.check](string(stdout), string(want)))
}

// diagnosticsIn returns what each line that is not indented has before its colon, such as "note[source-found]".
// So a stray line shows up too.
func diagnosticsIn(stderr string) string {
	if stderr == "" {
		return "nothing"
	}
	headings := regexp.MustCompile(`(?m)^\S[^:\n]*`).FindAllString(stderr, -1)
	return strings.Join(headings, " ")
}

// unpacked returns a folder of testdata or, if it has .zst files, a copy in which those are unpacked.
func unpacked(t *testing.T, folder string) string {
	packed, _ := filepath.Glob(testkit.Path(folder + "/*.zst"))
	if len(packed) == 0 {
		return testkit.Path(folder)
	}
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(testkit.Path(folder))))
	for _, file := range packed {
		name := filepath.Base(file)
		writeFile(t, filepath.Join(copied, strings.TrimSuffix(name, ".zst")), testkit.Read(t, folder+"/"+name))
	}
	return copied
}

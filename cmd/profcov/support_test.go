package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/testkit"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeFile also makes the folders that the path needs.
func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, data, 0o666))
}

// readTable returns the fields of each row of a .tsv file in testdata, without its heading.
func readTable(t *testing.T, name string) [][]string {
	lines := strings.Split(strings.TrimSpace(string(testkit.Read(t, name))), "\n")
	var rows [][]string
	for _, line := range lines[1:] {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows
}

// mustRun returns what a command prints on both streams. It must succeed.
func mustRun(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output)
}

// shellIn returns a function that runs a shell script in a folder, as mustRun does. Each of its commands must succeed.
func shellIn(t *testing.T, folder string) func(script string) string {
	return func(script string) string {
		t.Helper()
		return mustRun(t, folder, "sh", "-ec", script)
	}
}

// runHere runs profcov within this process, with an empty environment. The arguments have spaces between them.
func runHere(t *testing.T, arguments string) (status int, stderr string) {
	var said strings.Builder
	c := &console.Console{Out: io.Discard, Err: &said, Getenv: func(string) string { return "" }}
	status = dispatch(t.Context(), c, strings.Fields("profcov "+arguments))
	return status, said.String()
}

// Package demangler runs a program of the user's, for the names that profcov cannot read itself: MSVC's and Swift's.
package demangler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
)

// ErrLineCount is wrapped by the error for a program that does not answer each name with one line.
var ErrLineCount = errors.New("expected one line for each name")

// Run starts a command once, without a shell, and gives it the names on standard input, one on each line.
// It returns what the program makes of each. A name that it leaves as it is, or blank, has no entry.
func Run(ctx context.Context, command, names []string) (map[string]string, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return name == "" || strings.ContainsAny(name, "\r\n")
	})
	if strings.HasPrefix(filepath.Base(command[0]), "llvm-undname") {
		return runUndname(ctx, command, names)
	}
	lines, err := pipe(ctx, command, names)
	if err != nil {
		return nil, err
	}
	if len(lines) != len(names) {
		return nil, fmt.Errorf("%w, and got %d for %d", ErrLineCount, len(lines), len(names))
	}
	spellings := make(map[string]string, len(names))
	for i, name := range names {
		if line := strings.TrimSpace(lines[i]); line != "" && line != name {
			spellings[name] = line
		}
	}
	return spellings, nil
}

// runUndname is Run for llvm-undname, which is no filter. It repeats each name, adds the answer if it has one, and
// then an empty line. It fails if there is a name that it cannot read, though it goes on to the others.
func runUndname(ctx context.Context, command, names []string) (map[string]string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "?") })
	lines, err := pipe(ctx, command, names)
	spellings := make(map[string]string, len(names))
	for _, name := range names {
		end := slices.Index(lines, "")
		if end < 0 || lines[0] != name {
			return nil, cmp.Or(err, fmt.Errorf("it has no answer for %s", name))
		}
		if end > 1 {
			spellings[name] = lines[1]
		}
		lines = lines[end+1:]
	}
	return spellings, nil
}

// pipe returns the lines that a command answers with, even if it fails. It starts nothing if there is no question.
func pipe(ctx context.Context, command, questions []string) ([]string, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	var complaints bytes.Buffer
	program := exec.CommandContext(ctx, command[0], command[1:]...)
	program.Stdin = strings.NewReader(strings.Join(questions, "\n") + "\n")
	program.Stderr = &complaints
	output, err := program.Output()
	if first, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n"); err != nil && first != "" {
		err = fmt.Errorf("%w: %s", err, strings.TrimSpace(first))
	}
	return fileio.Lines(string(output)), err
}

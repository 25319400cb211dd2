package llvm

import (
	"errors"
	"os/exec"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/fileio"
)

// demangle maps the name of each function to what the command of -Xdemangler makes of it. The map is nil if there is
// no command, or after a warning that it failed; the names then stay as they are.
func (t *tool) demangle(command []string, program *llvmview.Program) map[string]string {
	if len(command) == 0 {
		return nil
	}
	names := make([]string, len(program.Functions))
	for i := range names {
		names[i] = program.Name(&program.Functions[i])
	}
	lines, err := t.runDemangler(command, names)
	if err != nil {
		t.warnf("could not use the demangler %s: %v", command[0], err)
		return nil
	}
	demangled := make(map[string]string, len(names))
	for i, name := range names {
		demangled[name] = strings.TrimSpace(lines[i])
	}
	return demangled
}

// runDemangler pipes the names through a command, which must answer each with one line.
func (t *tool) runDemangler(command, names []string) ([]string, error) {
	demangler := exec.CommandContext(t.ctx, command[0], command[1:]...)
	demangler.Stdin = strings.NewReader(strings.Join(names, "\n") + "\n")
	demangler.Stderr = t.Err
	output, err := demangler.Output()
	if err != nil {
		return nil, err
	}
	lines := fileio.Lines(string(output))
	if len(lines) != len(names) {
		return nil, errors.New("it did not provide the expected number of symbols")
	}
	return lines, nil
}

package llvm

import (
	"errors"
	"io/fs"
	"os/exec"

	"github.com/profcov/profcov/internal/capture/demangler"
	"github.com/profcov/profcov/internal/cover/llvmview"
)

// isMissingDemangler reports a command whose program must be looked for in PATH, and is not there.
// That is the only fault of a demangler that ends llvm-cov.
func isMissingDemangler(command []string) bool {
	if len(command) == 0 {
		return false
	}
	_, err := exec.LookPath(command[0])
	return errors.Is(err, exec.ErrNotFound)
}

// demangle maps the names of functions to what the command of -Xdemangler makes of them. The map is nil if there is
// no command, or after a message that it failed; the names then stay as they are.
func (t *tool) demangle(command []string, program *llvmview.Program) map[string]string {
	if len(command) == 0 {
		return nil
	}
	names := make([]string, len(program.Functions))
	for i := range names {
		names[i] = program.Name(&program.Functions[i])
	}
	demangled, err := demangler.Run(t.ctx, command, names)
	switch {
	case errors.Is(err, demangler.ErrLineCount):
		t.sayError("demangler did not provide expected number of symbols")
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		t.sayError("%s: posix_spawn failed: %s", command[0], systemWords(err))
	case err != nil:
		t.sayError("%s: %v", command[0], err)
	}
	return demangled
}

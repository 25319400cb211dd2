package native

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/profcov/profcov/internal/capture/cargo"
	"github.com/profcov/profcov/internal/diag"
)

var doctestRemarks = map[cargo.Doctests]string{
	cargo.Uncounted:     "doctests count only if the rustdocflags of your [target.'cfg(...)'] have -Cinstrument-coverage",
	cargo.PartlyCounted: "doctests count, except in generic and #[inline] functions; those need a nightly toolchain",
	cargo.Counted:       "doctests count too",
}

// prepareCommand returns the command to run. If that is cargo and would count nothing,
// it is made to instrument the workspace, and its target folder is returned as a list of one.
func (a *app) prepareCommand(args []string) (command *exec.Cmd, builds []string, err error) {
	build, err := cargo.Instrument(args)
	if err != nil {
		return nil, nil, diag.From(err, diag.RunFailed)
	}
	if build == nil {
		return exec.Command(args[0], args[1:]...), nil, nil
	}
	fmt.Fprintf(a.Err, "profcov: building the workspace with -Cinstrument-coverage in %s\n", diag.Printable(build.Folder))
	if remark := doctestRemarks[build.Doctests]; remark != "" {
		fmt.Fprintln(a.Err, "profcov: "+remark)
	}
	command = exec.Command(build.Args[0], build.Args[1:]...)
	command.Env = append(os.Environ(), build.Env...)
	return command, []string{build.Folder}, nil
}

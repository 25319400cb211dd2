//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// sharesGroup reports whether a process is in the process group of this one.
func sharesGroup(id int) bool {
	own, _ := unix.Getpgid(0)
	group, err := unix.Getpgid(id)
	return err == nil && group == own
}

// leadGroup makes a command start a process group.
func leadGroup(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(leader *os.Process) error { return unix.Kill(-leader.Pid, unix.SIGKILL) }

// exists reports whether there is a process with an ID or, for a negative one, a group.
func exists(id int) bool { return unix.Kill(id, 0) != unix.ESRCH }

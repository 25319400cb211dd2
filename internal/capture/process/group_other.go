//go:build !unix

package process

import (
	"os"
	"os/exec"
)

// Where there are no process groups, a command stands alone.

func sharesGroup(int) bool { return false }

func leadGroup(*exec.Cmd) {}

func killGroup(leader *os.Process) error { return leader.Kill() }

func exists(int) bool { return false }

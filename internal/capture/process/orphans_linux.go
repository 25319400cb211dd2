package process

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of each descendant whose own parent ends. So none
// gets out of sight, not even a daemon in a new session. A kernel that refuses leaves them to init.
func adoptOrphans() (stop func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }
}

// notifyOfChildren returns a channel that is ready at first, and again whenever a child has ended.
func notifyOfChildren() (ended <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGCHLD
	signal.Notify(signals, syscall.SIGCHLD)
	return signals, func() { signal.Stop(signals) }
}

// reapOrphans clears away the children that have ended, as init would: a test that stops
// a daemon may wait for its ID to vanish. It leaves the commands, whose statuses are wanted.
func reapOrphans(commands ...int) {
	for _, child := range childrenByParent()[os.Getpid()] {
		if !slices.Contains(commands, child) {
			// This fails only for a child that was cleared away meanwhile.
			_, _ = syscall.Wait4(child, nil, syscall.WNOHANG, nil)
		}
	}
}

// reapAll clears away all children that have ended, and reports whether any is left.
func reapAll() (anyRunning bool) {
	for {
		id, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if id <= 0 {
			return err != syscall.ECHILD
		}
	}
}

// endsWithChildren waits for a child to end, without clearing it away, and
// reports whether it has waited for children of its own. Their page faults tell.
func endsWithChildren(id int) bool {
	for unix.Waitid(unix.P_PID, id, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
	}
	const faultsOfChildren = 8
	fields := bytes.Fields(statusAfterName(id))
	return len(fields) > faultsOfChildren && string(fields[faultsOfChildren]) != "0"
}

// statusAfterName returns what the kernel says of a process, or nothing if it is gone. The whole line starts:
//
//	ID (name, which may hold anything) state parent
func statusAfterName(id int) []byte {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	return line[bytes.LastIndexByte(line, ')')+1:]
}

// descendants describes all processes below this one.
func descendants() []Process {
	children := childrenByParent()
	var found []Process
	pending := children[os.Getpid()]
	for len(pending) > 0 {
		id := pending[0]
		pending = append(pending[1:], children[id]...)
		delete(children, id)
		found = append(found, describe(id))
	}
	return found
}

// childrenByParent reads the tree of processes.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		var state string
		var parent int
		if _, err := fmt.Sscan(string(statusAfterName(id)), &state, &parent); err == nil {
			children[parent] = append(children[parent], id)
		}
	}
	return children
}

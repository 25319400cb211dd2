package process

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// Heeded returns those of some signals that this process was not started to ignore, as nohup ignores SIGHUP.
// Catching an ignored signal would bring it back to life, here and in every child.
func Heeded(signals ...os.Signal) []os.Signal {
	return slices.DeleteFunc(slices.Clone(signals), signal.Ignored)
}

// relay sees to it that a command gets each signal once.
//
// A signal to this process alone must be passed on. One to the whole process group, such as Ctrl-C, has
// reached the command already, and many programs take a second one to mean "stop without cleaning up",
// which loses their profile. Nothing in a signal tells the two apart, and a command in a group of its own
// could not read the terminal. So the relay keeps a witness in the group: an idle process that any of the signals ends.
type relay struct {
	received chan os.Signal
	// witness is nil if it could not be started, as on Windows. Every signal is then passed on.
	witness      *os.Process
	witnessEnded chan struct{}
}

// witnessDelay is how long a witness may take to die of a signal.
const witnessDelay = 250 * time.Millisecond

// newRelay starts to catch the signals that end a program.
func newRelay() *relay {
	r := &relay{received: make(chan os.Signal, 4)}
	signal.Notify(r.received, Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)...)
	r.summonWitness()
	return r
}

func (r *relay) close() {
	r.dismissWitness()
	signal.Stop(r.received)
}

// passOn sends a signal to the command, unless it got that signal too.
func (r *relay) passOn(received os.Signal, command *os.Process) {
	if r.witness != nil && sharesGroup(command.Pid) {
		select {
		case <-r.witnessEnded:
			r.summonWitness()
			return
		case <-time.After(witnessDelay):
		}
	}
	// This fails only if the command has ended, or if the system has no such signal.
	_ = command.Signal(received)
}

func (r *relay) summonWitness() {
	r.witness = nil
	// SIGQUIT must not leave a core file. The pipe ends the witness if this process is killed.
	witness := exec.Command("/bin/sh", "-c", "ulimit -c 0; exec cat")
	witness.Env = []string{"PATH=/bin:/usr/bin:" + os.Getenv("PATH")}
	if _, err := witness.StdinPipe(); err != nil {
		return
	}
	if err := witness.Start(); err != nil {
		return
	}
	ended := make(chan struct{})
	go func() {
		// That it ended is all that matters.
		_ = witness.Wait()
		close(ended)
	}()
	r.witness = witness.Process
	r.witnessEnded = ended
}

func (r *relay) dismissWitness() {
	if r.witness == nil {
		return
	}
	// This fails only if it has ended.
	_ = r.witness.Kill()
	<-r.witnessEnded
	r.witness = nil
}

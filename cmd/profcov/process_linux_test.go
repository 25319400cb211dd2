package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

// buildServer makes a program that calls its library once for each line of its input, and answers.
const buildServer = `
echo 'int plug(int a, int b) { return a && b; }' >plug.c
cat >server.c <<'END'
#include <stdio.h>
int plug(int, int);
int main(void) {
  char text[9];
  while (fgets(text, sizeof text, stdin)) dprintf(1, "%d\n", plug(text[0] == '1', text[1] == '1'));
}
END
cc="clang-22 -fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc $flags"
$cc -shared -fPIC plug.c -o libplug.so
$cc server.c -L. -lplug -Wl,-rpath,"$PWD" -o server`

// startServer returns the ID of a new process, and a function that returns once it has answered some requests.
func startServer(t *testing.T, profile string) (id int, ask func(requests ...string)) {
	server := exec.Command("./server")
	server.Env = []string{"LLVM_PROFILE_FILE=" + profile}
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		must(t, in.Close())
		must(t, server.Wait())
	})
	answers := bufio.NewReader(out)
	return server.Process.Pid, func(requests ...string) {
		for _, request := range requests {
			fmt.Fprintln(in, request)
			_, err := answers.ReadString('\n')
			must(t, err)
		}
	}
}

// wantReport checks that a report has no warning, and that its LCOV has some pieces of text.
func wantReport(t *testing.T, arguments string, pieces ...string) {
	t.Helper()
	if status, said := runHere(t, "report --strict --lcov out.info "+arguments); status != 0 {
		t.Fatalf("report %s: status %d\n%s", arguments, status, said)
	}
	lcov, err := os.ReadFile("out.info")
	must(t, err)
	for _, piece := range pieces {
		if !strings.Contains(string(lcov), piece) {
			t.Errorf("report %s lacks %q:\n%s", arguments, piece, lcov)
		}
	}
}

func wantFailure(t *testing.T, arguments, message string) {
	t.Helper()
	if status, said := runHere(t, arguments); status == 0 || !strings.Contains(said, message) {
		t.Errorf("%s: status %d, want a failure with %q:\n%s", arguments, status, message, said)
	}
}

func TestRunningProcess(t *testing.T) {
	testkit.Need(t, "clang-22")
	t.Chdir(t.TempDir())
	shellIn(t, ".")(buildServer)
	id, ask := startServer(t, "%p.profraw")
	otherID, askOther := startServer(t, "%p.profraw")
	ask("11", "10", "01")
	askOther("11")
	must(t, os.Remove("server"))
	pid := fmt.Sprint("--pid ", id)
	otherPid := fmt.Sprint("--pid ", otherID)

	wantReport(t, pid+" "+pid+" --fail-under mcdc=100", "FNDA:3,plug", "FNDA:1,main")
	// The folder has the servers' profiles, which stay empty until they exit.
	wantReport(t, pid+" .", "FNDA:3,plug")
	wantFailure(t, fmt.Sprintf("report --strict %s %d.profraw", pid, id), "profile-empty")
	wantReport(t, pid+" "+otherPid, "FNDA:4,plug", "FNDA:2,main")
	if status, said := runHere(t, "merge -o before.profdata "+pid); status != 0 {
		t.Fatal(said)
	}
	ask("11", "11")
	wantReport(t, pid+" --since before.profdata", "FNDA:2,plug", "FNDA:0,main")
	wantReport(t, pid+" --since before.profdata .", "FNDA:2,plug")
	wantFailure(t, "report --since before.profdata "+otherPid, "counts went down")
	wantFailure(t, fmt.Sprint("report --pid ", os.Getpid()), "have LLVM's counters")
}

func TestRunningProcessInContinuousMode(t *testing.T) {
	testkit.Need(t, "clang-22")
	for name, flags := range map[string]string{"with symbols": "", "stripped": "-s"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			shellIn(t, ".")("flags='-fprofile-continuous " + flags + "'" + buildServer)
			id, ask := startServer(t, "profiles/%c%m.profraw")
			ask("11", "10")
			otherID, askOther := startServer(t, "profiles/%c%m.profraw")
			askOther("01")
			// Both count into the same files, which count once however they are reached.
			both := fmt.Sprintf("--pid %d,%d --fail-under mcdc=100", id, otherID)
			wantReport(t, both, "FNDA:3,plug", "FNDA:2,main")
			wantReport(t, both+" profiles", "FNDA:3,plug", "FNDA:2,main")
		})
	}
}

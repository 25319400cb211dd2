package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/profcov/profcov/internal/cli/llvm"
	"github.com/profcov/profcov/internal/testkit"
)

func TestMain(m *testing.M) {
	// The links that scripts make lead to this test binary.
	if _, _, isTool := llvm.Tool(os.Args[0]); isTool {
		main()
	}
	testscript.Main(m, map[string]func(){"profcov": main})
}

// TestScripts runs the scripts in testdata. One that starts with "# needs: PROGRAM..." is skipped without those
// programs.
func TestScripts(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/*.txtar")
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			text, err := os.ReadFile(script)
			must(t, err)
			first, _, _ := strings.Cut(string(text), "\n")
			if programs, has := strings.CutPrefix(first, "# needs:"); has {
				testkit.Need(t, strings.Fields(programs)...)
			}
			testscript.Run(t, testscript.Params{Files: []string{script}, Setup: setUpScript, Cmds: scriptCommands})
		})
	}
}

// scriptCommands are what scripts may use beside testscript's own commands.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"status":    statusCommand,
	"cut":       cutCommand,
	"samelines": sameLinesCommand,
}

// setUpScript gives a script $ROOT for the repository, and $DATA for its testdata.
func setUpScript(env *testscript.Env) error {
	env.Setenv("ROOT", testkit.Root())
	env.Setenv("DATA", testkit.Path(""))
	// rustup's proxies find their toolchain through the real home folder.
	home, _ := os.UserHomeDir()
	for name, folder := range map[string]string{"RUSTUP_HOME": ".rustup", "CARGO_HOME": ".cargo"} {
		value, set := os.LookupEnv(name)
		if !set {
			value = filepath.Join(home, folder)
		}
		env.Setenv(name, value)
	}
	return nil
}

// status N COMMAND... runs a command that must end with that exit status.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, isExit := err.(*exec.ExitError)
		if !isExit {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if fmt.Sprint(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// cut FROM SIZE TO copies the start of a file.
func cutCommand(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[0])[:size]), 0o666))
}

// samelines A B compares the line counts of two LCOV files.
func sameLinesCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(sameLines(ts.ReadFile(args[0]), ts.ReadFile(args[1])))
}

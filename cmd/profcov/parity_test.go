package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

var renew = flag.Bool("renew", false, "write LLVM 22's outputs to testdata/drop-in")

// toolset makes the process for a command line that starts with llvm-cov or llvm-profdata.
type toolset func(words []string) *exec.Cmd

func ourTools(words []string) *exec.Cmd  { return exec.Command("profcov", words...) }
func llvmTools(words []string) *exec.Cmd { return exec.Command(words[0]+"-22", words[1:]...) }

// workspace is a copy of the fixtures, in which one toolset runs one command at a time.
type workspace struct {
	tools  toolset
	folder string
}

// newWorkspace is described in testdata/drop-in/README.md.
func newWorkspace(t *testing.T, tools toolset) workspace {
	w := workspace{tools: tools, folder: t.TempDir()}
	must(t, os.CopyFS(w.folder, os.DirFS(testkit.Path("releases"))))
	for _, name := range []string{"drop-in", "macho"} {
		must(t, os.CopyFS(filepath.Join(w.folder, name), os.DirFS(testkit.Path(name))))
	}
	for name, profile := range map[string]string{
		"mcdc":   "llvm22/mcdc.profraw",
		"mcdc19": "llvm19/mcdc.profraw",
		"byte":   "llvm22/byte.profraw",
		"rust":   "rust/branch.profraw",
		"macho":  "macho/prog.proftext",
	} {
		w.stdout(t, "llvm-profdata merge "+profile+" -o "+name+".merged")
	}
	return w
}

// stdout runs a command line that must succeed.
func (w workspace) stdout(t *testing.T, line string) string {
	t.Helper()
	var stderr strings.Builder
	command := w.tools(strings.Fields(line))
	command.Dir = w.folder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

// files lists the files of the workspace, sorted.
func (w workspace) files(t *testing.T) []string {
	var paths []string
	must(t, fs.WalkDir(os.DirFS(w.folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// result returns what a command prints, and then the name and text of each file that it makes. It removes those files.
func (w workspace) result(t *testing.T, line string) string {
	t.Helper()
	before := w.files(t)
	result := w.stdout(t, line)
	for _, name := range w.files(t) {
		if slices.Contains(before, name) {
			continue
		}
		path := filepath.Join(w.folder, name)
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, os.Remove(path))
		result += "\n==== " + name + " ====\n" + string(text)
	}
	if result == "" {
		t.Fatalf("%s: no result", line)
	}
	return result
}

// checkRecordedOutputs runs each command of testdata/drop-in. It compares the result with the recorded one or, if
// record is set, replaces that.
func checkRecordedOutputs(t *testing.T, tools toolset, record bool) {
	w := newWorkspace(t, tools)
	for _, row := range readTable(t, "drop-in/commands.tsv") {
		name, line := row[0], row[1]
		t.Run(name, func(t *testing.T) {
			recorded := "drop-in/" + name + ".out"
			got := w.result(t, line)
			if record {
				writeFile(t, testkit.Path(recorded), []byte(got))
			} else if diff := cmp.Diff(string(testkit.Read(t, recorded)), got); diff != "" {
				t.Errorf("%s: -recorded +got:\n%s", line, diff)
			}
		})
	}
}

// TestDropInGivesTheRecordedOutputs checks the drop-in's bytes on a machine that has only Go.
func TestDropInGivesTheRecordedOutputs(t *testing.T) {
	checkRecordedOutputs(t, ourTools, false)
}

func TestRecordedOutputsAreLLVMs(t *testing.T) {
	testkit.Need(t, "llvm-cov-22", "llvm-profdata-22")
	checkRecordedOutputs(t, llvmTools, *renew)
}

// TestSameOutputAsLLVM takes the views through builds whose outputs are not recorded, to keep testdata small.
func TestSameOutputAsLLVM(t *testing.T) {
	testkit.Need(t, "llvm-cov-22", "llvm-profdata-22")
	ours := newWorkspace(t, ourTools)
	llvms := newWorkspace(t, llvmTools)
	for _, build := range []string{
		"llvm22/mcdc -instr-profile mcdc.merged",
		"llvm22/byte -instr-profile byte.merged",
		"llvm19/mcdc -instr-profile mcdc19.merged",
	} {
		for _, view := range []string{
			"report -use-color -show-mcdc-summary -show-instantiation-summary",
			"report -show-functions -sources src",
			"export",
			"export -summary-only",
			"export -format=lcov",
			"export -format=lcov -unify-instantiations=false",
			`export -ignore-filename-regex \.h$`,
			"show",
			"show -show-branches=count -show-expansions -show-mcdc -show-line-counts-or-regions -use-color",
			"show -show-regions -line-coverage-lt=90",
		} {
			line := "llvm-cov " + view + " -object " + build + " -path-equivalence=/corpus/versions,"
			if diff := cmp.Diff(llvms.result(t, line+llvms.folder), ours.result(t, line+ours.folder)); diff != "" {
				t.Errorf("%s: -LLVM +profcov:\n%s", line, diff)
			}
		}
	}
}

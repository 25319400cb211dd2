package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/testkit"
)

// TestSameOutputAsLLVM compares standard output with LLVM 22's, byte for byte.
func TestSameOutputAsLLVM(t *testing.T) {
	testkit.Need(t, "llvm-cov-22", "llvm-profdata-22")
	var commands []string
	for _, build := range []string{"llvm22/mcdc", "llvm22/byte", "llvm19/mcdc"} {
		merged := t.TempDir() + "/merged"
		if out, err := exec.Command("llvm-profdata-22", "merge", testkit.Path("releases/"+build+".profraw"), "-o", merged).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		for _, view := range []string{
			"report -use-color -show-mcdc-summary -show-instantiation-summary", "report -show-functions -sources src", "export", "export -summary-only",
			"export -format=lcov", "export -format=lcov -unify-instantiations=false", `export -ignore-filename-regex \.h$`, "show",
			"show -show-branches=count -show-expansions -show-mcdc -show-line-counts-or-regions -use-color", "show -show-regions -line-coverage-lt=90",
		} {
			commands = append(commands, "llvm-cov "+view+" -object "+build+" -instr-profile "+merged+" -path-equivalence=/corpus/versions,FOLDER")
		}
	}
	for _, view := range []string{"merge -text -sparse", "merge -text -weighted-input=3,llvm19/ir.profraw", "overlap -value-cutoff=9 llvm19/ir.profraw",
		"show --all-functions --counts --ic-targets --memop-sizes --detailed-summary --topn=3 --binary-ids"} {
		commands = append(commands, "llvm-profdata "+view+" llvm22/ir.profraw")
	}
	for _, command := range commands {
		words := strings.Fields(command)
		words[len(words)-1] = strings.Replace(words[len(words)-1], "FOLDER", testkit.Path("releases"), 1)
		output := func(program string, args []string) string {
			run := exec.Command(program, args...)
			run.Dir = testkit.Path("releases")
			out, err := run.Output()
			if err != nil || len(out) == 0 {
				t.Fatalf("%s %v: no result: %v", program, args, err)
			}
			return string(out)
		}
		if diff := cmp.Diff(output(words[0]+"-22", words[1:]), output("profcov", words)); diff != "" {
			t.Errorf("%s: -LLVM +profcov:\n%s", command, diff)
		}
	}
}

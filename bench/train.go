package main

import (
	"bytes"
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/profcov/profcov/internal/cli/console"
	"github.com/profcov/profcov/internal/cli/llvm"
	"github.com/profcov/profcov/internal/cli/native"
)

// training is some commands, each of which runs several times in a workload, so that a small one weighs enough.
type training struct {
	workload string
	runs     int
	commands []string
}

func trainings() []training {
	report := strings.TrimPrefix(ourReport, "profcov ")
	own := []string{
		strings.TrimPrefix(ourMerge, "profcov "), report, report + " --lcov -", report + " --html out/html",
	}
	withDropIn := append([]string{
		"llvm-profdata merge -sparse profiles -o merged",
		"llvm-cov export -format=lcov -instr-profile=merged @objects.rsp",
		"llvm-cov export -instr-profile=merged @objects.rsp",
	}, own...)
	return []training{
		{workload: "large", runs: 3, commands: own},
		{workload: "cxx", runs: 10, commands: withDropIn},
		{workload: "rust", runs: 10, commands: withDropIn},
		{workload: "gcov", runs: 25, commands: []string{"report --all-files obj --lcov -"}},
	}
}

// train writes the profile by which Go optimises cmd/profcov. It must start in the root of the checkout.
func train(folder string) {
	output := must(filepath.Abs(filepath.Join("cmd", "profcov", "default.pgo")))
	prepared(filepath.Join(folder, "large"), buildLarge)
	// profcov itself seldom collects, so the collector must not fill the profile.
	debug.SetGCPercent(800)

	var recorded bytes.Buffer
	check(pprof.StartCPUProfile(&recorded))
	for _, t := range trainings() {
		check(os.Chdir(filepath.Join(folder, t.workload)))
		for range t.runs {
			for _, command := range t.commands {
				shell(".", clearOutput)
				runWithin(strings.Fields(command))
			}
		}
	}
	pprof.StopCPUProfile()

	var written bytes.Buffer
	check(portable(must(profile.Parse(&recorded))).Write(&written))
	check(os.WriteFile(output, written.Bytes(), 0o666))
}

// runWithin runs a command of profcov's in this process, where the profiler sees it.
func runWithin(args []string) {
	run := native.Run
	if strings.HasPrefix(args[0], "llvm-") {
		run = llvm.Run
	}
	var said strings.Builder
	c := &console.Console{Out: io.Discard, Err: &said, Getenv: os.Getenv}
	if status := run(context.Background(), c, args); status != 0 {
		log.Fatalf("%s: exit status %d\n%s", strings.Join(args, " "), status, &said)
	}
}

// portable leaves only what the compiler reads, which is functions and lines. Addresses and paths go.
func portable(p *profile.Profile) *profile.Profile {
	p.Mapping = nil
	for _, location := range p.Location {
		location.Mapping = nil
		location.Address = 0
	}
	for _, function := range p.Function {
		function.Filename = ""
	}
	return p.Compact()
}

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The commands of both sides. They run in a folder that has profiles/ and objects.txt.
const (
	llvmMerge = "llvm-profdata-22 merge -sparse profiles -o out/p"
	llvmCov   = llvmMerge + " && llvm-cov-22 %s -instr-profile=out/p @objects.rsp"
	ourMerge  = "profcov merge --sparse profiles -o out/p"
	ourReport = "profcov report --all-files profiles @objects.txt"
)

// clearOutput readies a workload for one of those.
const clearOutput = "rm -rf out && mkdir out && sed s/^/-object=/ objects.txt >objects.rsp"

// cost is wall time, and the peak memory of the largest process.
type cost struct{ seconds, megabytes float64 }

func (c cost) String() string { return fmt.Sprintf("%.3g s, %.0f MB", c.seconds, c.megabytes) }

// shell runs a script in a folder, and ends the program if it fails.
func shell(folder, line string) {
	command := exec.Command("sh", "-ec", line)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// measure runs a command once in a workload. It goes through time(1),
// since a child of this process would start with its peak memory.
func measure(folder, line string) cost {
	shell(folder, clearOutput)
	start := time.Now()
	shell(folder, "exec /usr/bin/time -f%M -o peak sh -c '"+line+"' >out/stdout")
	seconds := time.Since(start).Seconds()
	peak := must(os.ReadFile(filepath.Join(folder, "peak")))
	kilobytes := must(strconv.ParseFloat(strings.TrimSpace(string(peak)), 64))
	return cost{seconds: seconds, megabytes: kilobytes / 1024}
}

// alternate runs the commands in turn, so that a busy machine slows them alike, and returns the median of each.
func alternate(folder string, runs int, lines ...string) []cost {
	seconds := make([][]float64, len(lines))
	megabytes := make([][]float64, len(lines))
	for range runs {
		for i, line := range lines {
			c := measure(folder, line)
			seconds[i] = append(seconds[i], c.seconds)
			megabytes[i] = append(megabytes[i], c.megabytes)
		}
	}
	medians := make([]cost, len(lines))
	for i := range medians {
		medians[i] = cost{seconds: median(seconds[i]), megabytes: median(megabytes[i])}
	}
	return medians
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

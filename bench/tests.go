package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// listTests writes COPY PROGRAM TEST for each test that the workload has a profile of, over and over, in %d lines.
const listTests = `
for program in bin/*; do
	LLVM_PROFILE_FILE=listing.profraw $program --list --format=terse | sed -n 's/: test$//p' | awk '{ print NR, $0 }' |
		while read -r i test; do [ ! -e "profiles/${program#bin/}-$i.profraw" ] || echo "$program $test"; done
	rm listing.profraw
done | awk '{ t[NR - 1] = $0 } END { for (i = 0; i < %d; i++) print int(i / NR), t[i %% NR] }' >tests.txt`

// runTest takes such a line.
const runTest = `set -- $0; RAYON_NUM_THREADS=2 RUST_BACKTRACE=0 exec "$2" --exact "$3"`

// measureTests prints what it costs to record many tests of the Rust workload, and to ask their snapshot.
func measureTests(folder string) {
	const tests = 10000
	workload := filepath.Join(folder, "rust")
	shell(workload, fmt.Sprintf(listTests, tests))
	scratch := must(os.MkdirTemp("", "profcov-bench-"))
	defer os.RemoveAll(scratch)
	command := exec.Command("profcov", "run", "-j2", "--each", "@tests.txt", "--save", "tests.cov",
		"--", "sh", "-c", runTest, "{}")
	command.Dir = workload
	command.Env = append(os.Environ(), "TMPDIR="+scratch)
	check(command.Start())
	own, disk := watchUntilEnded(command.Process.Pid, scratch)
	if err := command.Wait(); err != nil {
		log.Fatalf("profcov run --each: %v", err)
	}
	who := alternate(workload, 5, "profcov who crates/regex/src/compile.rs tests.cov")[0]
	fmt.Println("| Tests | Our processor time for each | Peak memory | Profiles on disk, at most | Snapshot | `who` |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|")
	fmt.Printf("| %d | %.1f ms | %.0f MB | %.1f MB | %.1f MB | %v |\n",
		tests, 1000*own.seconds/tests, own.megabytes, disk, megabytesIn(workload, "tests.cov"), who)
}

// watchUntilEnded returns the processor time and the peak memory of a process without
// its children, which wait cannot tell, and the most megabytes that it was seen to have in a folder.
func watchUntilEnded(id int, folder string) (own cost, disk float64) {
	const stateField, userField, systemField, ticksInSecond = 2, 13, 14, 100
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	for ; ; time.Sleep(200 * time.Millisecond) {
		stat := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", id)))))
		if stat[stateField] == "Z" {
			own.seconds = (number(stat[userField]) + number(stat[systemField])) / ticksInSecond
			return own, disk
		}
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", id)))
		if _, peak, isKnown := strings.Cut(string(status), "VmHWM:"); isKnown {
			own.megabytes = number(strings.Fields(peak)[0]) / 1024
		}
		// du fails if a file is deleted under it, and still prints its sum.
		usage, _ := exec.Command("du", "-sk", folder).Output()
		disk = max(disk, number(strings.Fields(string(usage))[0])/1024)
	}
}

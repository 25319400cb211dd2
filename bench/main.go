// Command bench measures profcov beside LLVM 22. bench/run prepares what it needs.
package main

import (
	"fmt"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	suites := map[string]func(folder string){
		"speed": compareSpeed, "growth": compareGrowth, "snapshots": measureSnapshots, "tests": measureTests,
		"samples": compareSamples, "gcov": compareGcov, "large": compareLarge, "commands": measureCommands, "train": train,
	}
	if len(os.Args) < 2 {
		log.Fatal("run bench/run")
	}
	chosen := os.Args[2:]
	if len(chosen) == 0 {
		chosen = []string{"large", "speed", "growth", "commands", "snapshots", "tests", "samples", "gcov"}
	}
	for _, name := range chosen {
		if suites[name] == nil {
			log.Fatalf("%s is no suite; see bench/run", name)
		}
		suites[name](os.Args[1])
		fmt.Println()
	}
}

// check ends the program on an error.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// must is check for a call that also returns a value.
func must[T any](value T, err error) T {
	check(err)
	return value
}

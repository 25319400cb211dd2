package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// The sample workload is four profiles of one program. Each has four in five of its functions and of their lines.
const (
	sampledFunctions = 100_000
	sampleProfiles   = 4
)

// compareSamples prints a table of the costs of merging sample profiles, from and to each encoding.
func compareSamples(folder string) {
	workload := prepared(filepath.Join(folder, "samples"), generateSamples)
	fmt.Println("| Sample profiles | LLVM | profcov | Speed |\n|---|--:|--:|--:|")
	for _, encoding := range []string{"text", "extbinary"} {
		merge := fmt.Sprintf("merge --sample --%s %[1]s/* -o out/p", encoding)
		costs := alternate(workload, 5, "llvm-profdata-22 "+merge, "profcov llvm-profdata "+merge)
		fmt.Printf("| %s | %v | %v | %.1fx |\n", encoding, costs[0], costs[1], costs[0].seconds/costs[1].seconds)
	}
}

func generateSamples(folder string) {
	shell(folder, "mkdir text extbinary && touch objects.txt")
	for run := range sampleProfiles {
		file := must(os.Create(filepath.Join(folder, "text", fmt.Sprint(run))))
		s := sampler{out: bufio.NewWriter(file), run: rand.New(rand.NewPCG(1, uint64(run)))}
		for _, function := range s.run.Perm(sampledFunctions) {
			if s.isSampled() {
				fmt.Fprintf(s.out, "%s:%d:%d\n", sampledName(function), s.count(), s.count())
				s.body(function, " ")
			}
		}
		check(s.out.Flush())
		check(file.Close())
		shell(folder, fmt.Sprintf("llvm-profdata-22 merge --sample text/%d -o extbinary/%[1]d", run))
	}
}

// A sampler writes one profile. The code of a function follows from its number, and its counts from the run.
type sampler struct {
	out *bufio.Writer
	run *rand.Rand
}

func (s *sampler) isSampled() bool { return s.run.IntN(5) > 0 }
func (s *sampler) count() int      { return s.run.IntN(2 << s.run.IntN(16)) }

func sampledName(function int) string {
	return fmt.Sprintf("_ZN7project9module%03d14function%06dEPKcm", function%997, function)
}

// body writes up to 16 lines, of which some are calls and some have a function inlined.
func (s *sampler) body(function int, indent string) {
	code := rand.New(rand.NewPCG(2, uint64(function)))
	for line := range 1 + code.IntN(16/len(indent)) {
		dice, callee := code.IntN(10), code.IntN(sampledFunctions)
		switch {
		case !s.isSampled():
		case dice == 0 && len(indent) < 4:
			fmt.Fprintf(s.out, "%s%d: %s:%d\n", indent, line, sampledName(callee), s.count())
			s.body(callee, indent+" ")
		case dice == 1:
			fmt.Fprintf(s.out, "%s%d.2: %d %s:%d\n", indent, line, s.count(), sampledName(callee), s.count())
		default:
			fmt.Fprintf(s.out, "%s%d: %d\n", indent, line, s.count())
		}
	}
}

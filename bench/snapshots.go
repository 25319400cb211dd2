package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// measureSnapshots prints how large the snapshots of the workloads are, how fast they are read, and how they add up.
func measureSnapshots(folder string) {
	fmt.Println("| Workload | Binaries and profiles | Snapshot | Table from those | From it | Saving it |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, name := range []string{"cxx", "rust"} {
		workload := filepath.Join(folder, name)
		costs := alternate(workload, 9, ourReport+" --save all.cov", ourReport, "profcov report --all-files all.cov")
		originals := megabytesIn(workload, "bin") + megabytesIn(workload, "profiles")
		fmt.Printf("| %s | %.0f MB | %.1f MB | %v | %v | %v |\n",
			name, originals, megabytesIn(workload, "all.cov"), costs[1], costs[2], costs[0])
	}

	const most = 1000
	cxx := filepath.Join(folder, "cxx")
	prepared(filepath.Join(folder, "shards"), func(shards string) { saveShards(cxx, shards, most) })
	fmt.Println("\n| Shards of the C++ workload | Table |\n|--:|--:|")
	for n := 10; n <= most; n *= 10 {
		shell(cxx, fmt.Sprintf("seq -f ../shards/%%.0f.cov %d >shards.txt", n))
		fmt.Printf("| %d | %v |\n", n, alternate(cxx, 3, "profcov report @shards.txt")[0])
	}
}

// saveShards makes snapshots that each have two of a workload's profiles, and the programs that wrote them.
func saveShards(workload, folder string, n int) {
	profiles := must(filepath.Glob(filepath.Join(workload, "profiles", "*")))
	for i := range n {
		// Shards with the same pair would be taken for copies.
		first, second := profiles[i%len(profiles)], profiles[(i+1+i/len(profiles))%len(profiles)]
		inputs := strings.Join([]string{first, second, programOf(first), programOf(second)}, " ")
		shell(workload, fmt.Sprintf("profcov report %s --save %s/%d.cov", inputs, folder, i+1))
	}
}

// programOf returns bin/NAME for profiles/NAME-3.profraw.
func programOf(profile string) string {
	name := filepath.Base(profile)
	return filepath.Join("bin", name[:strings.LastIndexByte(name, '-')])
}

// megabytesIn returns the size of a file in a folder, or of all below a folder in it.
func megabytesIn(folder, name string) (megabytes float64) {
	check(fs.WalkDir(os.DirFS(folder), name, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			megabytes += float64(must(entry.Info()).Size()) / (1 << 20)
		}
		return err
	}))
	return megabytes
}

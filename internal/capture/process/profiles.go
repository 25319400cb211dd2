package process

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// profilePattern gives each process a folder, and each of its binaries a profile in it.
//
// A forked child keeps its parent's value of %p, so several processes may write one file at once. Only
// under %m does the runtime lock the file. It then creates no file until the program exits, but it does
// create the folder at the start. So the folder tells which process began, and an empty one that it died.
const profilePattern = "%p/%m.profraw"

// continuousPattern does the same in continuous mode. Forked children then count in their parent's file.
const continuousPattern = "%p/%c%m.profraw"

func (s Settings) pattern() string {
	if s.Continuous {
		return continuousPattern
	}
	return profilePattern
}

// countingEnv returns the variables that send profiles to a pattern, and .gcda files below a folder.
func countingEnv(pattern, gcovFolder string) []string {
	return []string{"LLVM_PROFILE_FILE=" + pattern, "GCOV_PREFIX=" + gcovFolder, "GCOV_PREFIX_STRIP=0"}
}

// findWriters returns the process behind each profile in a folder that was filled by either pattern.
// A process that ended without a profile gets an empty one, which is how a report learns of lost counts.
func findWriters(folder string, seen map[int]Process, running []Process) (map[string]Process, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	writers := map[string]Process{}
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil || !entry.IsDir() {
			continue
		}
		writer := seen[id]
		writer.ID = id
		own := filepath.Join(folder, entry.Name())
		profiles, err := os.ReadDir(own)
		if err != nil {
			return nil, err
		}
		for _, profile := range profiles {
			writers[filepath.Join(own, profile.Name())] = writer
		}
		isRunning := slices.ContainsFunc(running, func(p Process) bool { return p.ID == id })
		if len(profiles) > 0 || isRunning {
			continue
		}
		empty := own + ".profraw"
		if err := os.WriteFile(empty, nil, 0o666); err != nil {
			return nil, err
		}
		writers[empty] = writer
	}
	return writers, nil
}

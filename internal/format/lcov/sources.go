package lcov

import (
	"bytes"
	"iter"
)

// Sources lists the source files of a tracefile, without the cost of reading its counts.
func Sources(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range bytes.Lines(data) {
			key, path, _ := bytes.Cut(bytes.TrimSpace(line), []byte(":"))
			if (string(key) == "SF" || string(key) == "KF") && !yield(string(path)) {
				return
			}
		}
	}
}

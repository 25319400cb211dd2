package symtab

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func randomNames(seed, count, longest int) []string {
	random, names := testkit.Random(seed), make([]string, count)
	for i := range names {
		name := make([]byte, random.IntN(longest))
		for j := range name {
			name[j] = byte(2 + random.IntN(254))
		}
		names[i] = string(name)
	}
	return names
}

func TestNamesHashTogetherAsTheyDoAlone(t *testing.T) {
	for seed := range 200 {
		names := randomNames(seed, 1+seed%40, 300)
		for i, hash := range hashEach(strings.Join(names, separator)) {
			if hash != Hash(names[i]) {
				t.Fatalf("seed %d: name %d, of %d bytes", seed, i, len(names[i]))
			}
		}
	}
}

func BenchmarkHashNames(b *testing.B) {
	text := strings.Join(randomNames(1, 10000, 400), separator)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		hashEach(text)
	}
}

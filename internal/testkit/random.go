package testkit

import "math/rand/v2"

// Random returns the same sequence on every run.
func Random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

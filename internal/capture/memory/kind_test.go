package memory

import (
	"testing"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

func TestKindIsToldByHashes(t *testing.T) {
	const oneBlock, loop = 742261418966908927, 536873290231689177 // by clang -fprofile-generate
	for name, c := range map[string]struct {
		hashes    []uint64
		want      profile.Kind
		isUnknown bool
	}{
		"one block":         {hashes: []uint64{oneBlock}, want: profile.IR},
		"a loop":            {hashes: []uint64{loop}, want: profile.IR},
		"context-sensitive": {hashes: []uint64{loop | 1<<60}, want: profile.IR | profile.ContextSensitive},
		"short functions":   {hashes: []uint64{0, 24}},
		"an MD5":            {hashes: []uint64{0xd41d8cd98f00b204}},
		"neither":           {hashes: []uint64{0x0123456789abcdef}, isUnknown: true},
	} {
		var records []profraw.Record
		for _, hash := range c.hashes {
			records = append(records, profraw.Record{Hash: hash})
		}
		kind, err := kindByHashes(records)
		if kind != c.want || (err != nil) != c.isUnknown {
			t.Errorf("%s: kind %v and error %v, want %v", name, kind, err, c.want)
		}
	}
}

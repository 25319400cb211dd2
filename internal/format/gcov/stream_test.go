package gcov_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/testkit"
)

func namedStream(t testing.TB) (stream, data []byte) {
	data = testkit.Read(t, "releases/gcc12/b.gcda")
	name := slices.Concat([]byte("nfcg"), data[4:8], []byte("\x07\x00\x00\x00b.gcda\x00"))
	return slices.Concat(name, data, data), data
}

func TestAStreamSplitsIntoItsDataFiles(t *testing.T) {
	stream, data := namedStream(t)
	members, err := gcov.SplitStream(stream)
	if err != nil || len(members) != 2 {
		t.Fatalf("%d members, %v", len(members), err)
	}
	for i, name := range []string{"b.gcda", ""} {
		if members[i].Name != name || !bytes.Equal(members[i].Data, data) {
			t.Errorf("member %d is %q with %d bytes", i, members[i].Name, len(members[i].Data))
		}
	}
}

func TestEveryCutWithinAMemberIsNoticed(t *testing.T) {
	stream, data := namedStream(t)
	for cut := 1; cut < len(data); cut++ {
		if members, err := gcov.SplitStream(stream[:len(stream)-cut]); err == nil || len(members) != 1 {
			t.Fatalf("without the last %d bytes: %d members, %v", cut, len(members), err)
		}
	}
}

func FuzzStream(f *testing.F) {
	stream, _ := namedStream(f)
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		members, _ := gcov.SplitStream(stream)
		for _, member := range members {
			if !gcov.SniffData(member.Data) {
				t.Errorf("a member starts with %q", member.Data[:4])
			}
		}
	})
}

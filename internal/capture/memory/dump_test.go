package memory

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/profile"
)

func TestAnAddressMovesOnlyTextThatStartsAtZero(t *testing.T) {
	const atZero, atSixteen = ":0200000061623B\n", ":0200100061622B\n"
	for _, text := range []string{atZero, atSixteen} {
		image, err := ReadDump([]byte(text), 16, true)
		if err != nil || string(image.read(16, 2)) != "ab" {
			t.Errorf("%q gives %+v and %v, want ab at 16", text, image, err)
		}
	}
	if _, err := ReadDump([]byte(atSixteen), 32, true); err == nil {
		t.Error("an address that contradicts the file was accepted")
	}
}

func TestBytesAreJudgedAsCounters(t *testing.T) {
	words := func(counts ...uint64) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, counts)
		return data
	}
	for _, c := range []struct {
		kind     profile.Kind
		counters []byte
		want     string
	}{
		{counters: words(1, 1<<40+1, 0), want: "doubt: , error: <nil>"},
		{counters: words(0, 0, 0), want: "before it starts"},
		{counters: words(1, 0xa5a5a5a5a5a5a5a5, 0), want: "at 0x8, cannot be a count"},
		{counters: words(1<<32+7, 5<<32, 2<<32), want: "off by a few bytes"},
		{counters: words(0, 5, 1), want: "doubt: 1 of the 1 functions"},
		{kind: profile.IR, counters: words(0, 5, 1), want: "doubt: , error: <nil>"},
		{kind: profile.SingleByte, counters: []byte{0, 0xff, 0}, want: "doubt: , error: <nil>"},
		{kind: profile.SingleByte, counters: []byte{0xff, 0xff, 0xff}, want: "before it starts"},
		{kind: profile.SingleByte, counters: []byte{0, 0, 0}, want: "doubt: every counter"},
		{kind: profile.SingleByte, counters: []byte{0, 3, 0}, want: "cannot be a count"},
	} {
		doubt, err := judgeCounters(&profraw.Snapshot{Kind: c.kind, Records: []profraw.Record{{Counters: 3}}}, c.counters)
		if got := fmt.Sprintf("doubt: %s, error: %v", doubt, err); !strings.Contains(got, c.want) {
			t.Errorf("%x gives %q, want %q", c.counters, got, c.want)
		}
	}
}

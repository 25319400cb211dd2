package hexfile

import (
	"fmt"
	"strings"
	"testing"
)

// samples has files, and the memory in each.
var samples = map[string]string{
	":0200100061622B\n:00000001FF\n":                                       "0x10=ab ",
	":020000042000DA\n:0200100061622B\n:0400000500000001F6\n:00000001FF\n": "0x20000010=ab ",
	":020000021000EC\n:02FFFF0061623D\n:0400000300000001F8\n":              "0x10000=b 0x1ffff=a ",
	":020000040001F9\n:02FFFF0061623D\n":                                   "0x1ffff=ab ",
	":01001200638A\n:01002000647B\n:0200100061622B\n":                      "0x10=abc 0x20=d ",
	":020000042000DA\n:0200100061622B\n:00000001FF\n:0200100061622B\n":     "0x10=ab 0x20000010=ab ",
	"\ufeff\r\n# RAM\r\n  :0200100061622b \r\n\r\n\x1a":                    "0x10=ab ",
	"S0030000FC\rS1050010616227\rS5030001FB\rS9030000FC\r":                 "0x10=ab ",
	"S206010010616225\nS604000001FA\nS804000000FB\n":                       "0x10010=ab ",
	"S30720000010616205\nS70500000000FA":                                   "0x20000010=ab ",
}

func TestRecordsGiveTheirBytesAndAddresses(t *testing.T) {
	for text, want := range samples {
		blocks, err := Read([]byte(text))
		got := ""
		for _, block := range blocks {
			got += fmt.Sprintf("%#x=%s ", block.Address, block.Data)
		}
		if got != want || err != nil || !Sniff([]byte(text)) {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n:0200100061632B":                "line 2: the checksum is 2B, but the record's bytes give 2A",
		"S1050010616228":                   "the checksum is 28",
		":0200100061":                      "should have 7 bytes, but has 5",
		":02001000616":                     "cut short",
		":00000006FA":                      "no record of type 06",
		":0100000420DB":                    "address of 2 bytes",
		"S30200FD":                         "address of 4 bytes",
		"S4030000FC":                       "type of an S-record",
		"S1050010616227\nS5030002FA":       "2 records with data came before, but there are 1",
		":0200100061622B\n:0200100061622B": "0x10 twice",
		":00000001FF":                      "none of its records has data",
		"done\n:0200100061622B":            `found "done"`,
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v, want %q", text, err, want)
		}
	}
}

func TestRawMemoryThatHoldsARecordIsNotText(t *testing.T) {
	if Sniff([]byte(":0200100061622B\n\x00\x00\x05\x00")) {
		t.Error("it was taken for Intel HEX")
	}
}

func FuzzRead(f *testing.F) {
	for text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		blocks, _ := Read(data)
		size := 0
		for i, block := range blocks {
			size += len(block.Data)
			if i > 0 && block.Address <= blocks[i-1].end() {
				t.Errorf("block %d does not lie after a gap", i)
			}
		}
		if size > len(data) {
			t.Errorf("%d bytes of text gave %d of memory", len(data), size)
		}
	})
}

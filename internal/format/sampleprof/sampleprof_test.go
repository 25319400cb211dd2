package sampleprof

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/sample"
	"github.com/profcov/profcov/internal/testkit"
)

func mustRead(t *testing.T, data []byte) *File {
	t.Helper()
	file, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func encode(t *testing.T, p *sample.Profile, options Options) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(t.Context(), &out, p, &options); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func wantText(t *testing.T, data []byte, want string) {
	t.Helper()
	if got := encode(t, mustRead(t, data).Profile, Options{Encoding: Text}); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func wantError(t *testing.T, data []byte, want string) {
	t.Helper()
	if _, err := Read(data); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.40q: got %.200v, want %q", data, err, want)
	}
}

func TestTheExtensibleEncodingKeepsEverything(t *testing.T) {
	for _, name := range []string{"samples/lines.txt", "samples/contexts.txt"} {
		text := testkit.Read(t, name)
		p := mustRead(t, text).Profile
		p.Partial, p.FlowSensitive, p.Symbols = true, true, []string{"cold", "main"}
		for _, options := range []Options{{}, {Compress: true}, {Split: true}} {
			options.Encoding, options.VTables = Extensible, true
			data := encode(t, p, options)
			wantText(t, data, string(text))
			if got := mustRead(t, data); got.Traits != p.Traits || strings.Join(got.Symbols, " ") != "cold main" {
				t.Errorf("%s with %+v: got %+v and the symbols %q", name, options, got.Traits, got.Symbols)
			}
		}
	}
}

func TestHashedNamesShowAsNumbers(t *testing.T) {
	p := mustRead(t, []byte("main:5:1\n 1: 5\n")).Profile
	wantText(t, encode(t, p, Options{Encoding: Extensible, MD5: true}), "15822663052811949562:5:1\n 1: 5\n")
}

func TestThePlainBinaryEncodingRefusesContexts(t *testing.T) {
	const text = "main:5:1\n 1: 2 f:2\n 2.1: g:3\n  1: 3\n"
	wantText(t, encode(t, mustRead(t, []byte(text)).Profile, Options{Encoding: Binary}), text)
	if err := (&Options{Encoding: Binary}).Check(sample.Traits{Contexts: true}); !errors.Is(err, ErrUnwritable) {
		t.Errorf("got %v", err)
	}
}

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	text := string(testkit.Read(t, "samples/lines.txt"))
	wide := []byte{0xff, 0xfe}
	for _, c := range []byte(text) {
		wide = append(wide, c, 0)
	}
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"# comment\n\n" + strings.ReplaceAll(text, "\n", " \n  \n"),
		strings.TrimSuffix(text, "\n"),
		string(wide),
	} {
		wantText(t, []byte(saved), text)
		if !IsCertain([]byte(saved)) {
			t.Errorf("a search would pass over %q", saved)
		}
	}
}

func TestOtherTextIsNotTakenForSamples(t *testing.T) {
	if Sniff([]byte("main:120:3\n77\n1\n5\n")) {
		t.Error("an instrumented function with a hash was taken for samples")
	}
	for _, text := range []string{"12:30:45\n", "Started 12:30:45\n  step: 1\n", "a.c:3:1\n 3 | int x;\n"} {
		if IsCertain([]byte(text)) {
			t.Errorf("a search would take %q", text)
		}
	}
}

func TestBadTextNamesItsLine(t *testing.T) {
	for _, line := range []string{" x", " 1:", " 1: 2x", " 1: 2 f", " 70000: 1", " 1: 18446744073709551616", " !What"} {
		wantError(t, []byte("main:1:1\n\n"+line+"\n"), "line 3: "+badLine+line)
	}
	wantError(t, []byte("main:1:1\nf:1\n"), "line 2: "+badHeader)
	wantError(t, []byte("main:1:1\n !CFGChecksum: 1\n 1: 1\n"), "line 3: "+afterMetadata)
}

func TestEveryCutOfAnExtensibleFileIsAnError(t *testing.T) {
	data := encode(t, mustRead(t, testkit.Read(t, "samples/contexts.txt")).Profile, Options{Encoding: Extensible})
	for size := range data {
		if _, err := Read(data[:size]); err == nil {
			t.Errorf("the first %d of %d bytes passed for a profile", size, len(data))
		}
	}
}

func TestAnUnknownSectionIsPassedOver(t *testing.T) {
	const text = "main:5:1\n 1: 5\n"
	p := mustRead(t, []byte(text)).Profile
	p.Symbols = []string{"cold"}
	data := encode(t, p, Options{Encoding: Extensible})
	const tableStart, symbolsRow = 18, 5
	data[tableStart+symbolsRow*sectionRowSize] = 19
	wantText(t, data, text)
	if symbols := mustRead(t, data).Symbols; len(symbols) > 0 {
		t.Errorf("it was read as %q", symbols)
	}
}

func TestLimits(t *testing.T) {
	bomb := &sample.Profile{Symbols: []string{strings.Repeat("x", 2*freeSectionBytes)}}
	wantError(t, encode(t, bomb, Options{Encoding: Extensible, Compress: true}), "past the limit")

	deep := sample.Function{Name: "f"}
	for range sample.MaxDepth + 1 {
		deep = sample.Function{Name: "f", Inlined: []sample.Inlined{{Function: deep}}}
	}
	for _, encoding := range []Encoding{Text, Binary, Extensible} {
		p := &sample.Profile{Functions: []*sample.Function{&deep}}
		wantError(t, encode(t, p, Options{Encoding: encoding}), "deeper than the limit")
	}
}

func TestASizeLimitKeepsTheHottest(t *testing.T) {
	const hot = "hot:90:1\n 1: 90\n"
	p := mustRead(t, []byte("cold:1:1\n 1: 1\n"+hot)).Profile
	if got, err := EncodeWithin(t.Context(), p, &Options{Encoding: Text}, 25); string(got) != hot {
		t.Errorf("got %q and %v", got, err)
	}
	if _, err := EncodeWithin(t.Context(), p, &Options{Encoding: Text}, 5); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestGCCsEncodingGetsTotalsAndCountsAnAliasOnce(t *testing.T) {
	words := func(data []byte, words ...uint32) []byte {
		data, _ = binary.Append(data, binary.LittleEndian, words)
		return data
	}
	data := words([]byte(gccMagic), 0, gccNamesTag, 0, 2)
	data = append(words(data, 2), "main\x00\x00\x00\x00"...)
	data = append(words(data, 1), "f\x00\x00\x00"...)
	data = words(data, gccFunctionsTag, 0, 2)
	for range 2 {
		data = words(data, 3, 0, 0, 1, 1)                  // 3 calls of main, which has a line and a callee
		data = words(data, 2<<16|1, 1, 10, 0)              // line 2.1 has a target and 10 samples
		data = words(data, gccCallTargets, 1, 0, 4, 0)     // it called f 4 times
		data = words(data, 5<<16, 1, 1, 0, 1<<16, 0, 7, 0) // f is inlined at 5, with 7 samples on line 1
	}
	wantText(t, data, "main:17:6\n 2.1: 10 f:4\n 5: f:7\n  1: 7\n")
	wantError(t, data[:len(data)-4], "cannot fit")
}

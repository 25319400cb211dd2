package proftext

import (
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
	"github.com/profcov/profcov/internal/testkit"
)

func TestLLVMsOwnTextIsWrittenBackUnchanged(t *testing.T) {
	for _, name := range []string{"cs", "entry", "ir", "mcdc", "temporal", "vtable"} {
		want := testkit.Read(t, "releases/llvm22/"+name+".proftext")
		names := symtab.NewTable()
		p, problems := Read(want, names)
		if problems != nil {
			t.Fatalf("%s: %v", name, problems)
		}
		names.Resolve(t.Context())
		var got strings.Builder
		if err := Write(&got, p, names); err != nil || got.String() != string(want) {
			t.Errorf("%s became (%v):\n%s", name, err, got.String())
		}
	}
}

func TestTextFromAnEditorIsRead(t *testing.T) {
	const text = "\ufeff:IR\r\n\r\nmain \r\n0x10\r\n2\r\n# note\r\n3\r\n4\r\n$s4main\r\n1\r\n1\r\n5"
	p, problems := Read([]byte(text), symtab.NewTable())
	if problems != nil {
		t.Fatal(problems)
	}
	if p.Kind != profile.IR || len(p.Records) != 2 || !slices.Equal(p.Counters, []uint64{3, 4, 5}) {
		t.Errorf("got %+v", p)
	}
}

func TestAnErrorNamesTheLineAndWhatWasExpected(t *testing.T) {
	for text, want := range map[string]string{
		":fast\n":                   `line 1: expected a flag such as :ir or :fe, found ":fast"`,
		"main\n1\n0\n":              `line 3: expected at least one counter, found "0"`,
		"main\n1\n99999999999\n7\n": "truncated after line 4: expected a counter value",
		"main\n1\n1\n7\n$1\n256\n":  `line 6: expected a byte of the bitmap, found "256"`,
		"main\n1\n1\n7\n1\n3\n":     `line 6: expected a value kind of 0, 1 or 2, found "3"`,
	} {
		p, problems := Read([]byte(text), symtab.NewTable())
		if p != nil || len(problems) != 1 || problems[0].Message != want {
			t.Errorf("%q: got %v, want %s", text, problems, want)
		}
	}
}

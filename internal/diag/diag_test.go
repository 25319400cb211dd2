package diag_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/diag"
)

func ExamplePrinter_Print() {
	list := diag.List{
		diag.Errorf(diag.ObjectMalformed, "its sections overlap").InMember("lib.a", "a.o").At(64),
		diag.Warnf(diag.FunctionStale, "2 functions have changed").
			WithItems([]string{"walk", "main", "walk"}).WithNote("the profile is older").WithFix("run the tests again"),
	}
	list.Sort()
	diag.Printer{}.Print(os.Stdout, list)
	// Output:
	// warning[function-stale]: 2 functions have changed
	//   main
	//   walk
	//   note: the profile is older
	//   fix: run the tests again
	// error[object-malformed]: lib.a(a.o), offset 64: its sections overlap
}

func ExamplePrinter_Print_manyOfOneKind() {
	var list diag.List
	for i := range 5 {
		file := fmt.Sprint(i, ".profraw")
		list = append(list, diag.Warnf(diag.ProfileEmpty, "empty").In(file).WithFix("run it again"))
	}
	diag.Printer{}.Print(os.Stdout, list)
	// Output:
	// warning[profile-empty]: 0.profraw: empty
	// warning[profile-empty]: 1.profraw: empty
	// warning[profile-empty]: 2.profraw: empty
	//   fix: run it again
	//   and 2 more of this kind; profcov doctor lists them all
}

func ExampleCount() {
	fmt.Println(diag.Count(1, "file"), "and", diag.Count(2, "binary"))
	// Output: 1 file and 2 binaries
}

func TestFromKeepsADiagnosticAndConvertsOtherErrors(t *testing.T) {
	inner := diag.Errorf(diag.GcovStale, "stale")
	if got := diag.From(fmt.Errorf("wrapped: %w", inner), diag.InputUnreadable); got != inner {
		t.Errorf("got %v, want the wrapped diagnostic itself", got)
	}
	got := diag.From(&fs.PathError{Op: "open", Path: "a.profraw", Err: fs.ErrNotExist}, diag.InputUnreadable)
	if got.Code != diag.InputUnreadable || got.Error() != "a.profraw: file does not exist" {
		t.Errorf("got %s: %v", got.Code, got)
	}
}

func TestNameFunctionsJoinsEqualOnes(t *testing.T) {
	d := diag.Warnf(diag.CounterGarbage, "garbage").WithFunction(2, "").WithFunction(1, "too high").WithFunction(2, "")
	d.NameFunctions(func(hash uint64) string { return fmt.Sprint("f", hash) })
	if !slices.Equal(d.Items, []string{"f1: too high", "f2"}) || d.Occurrences != 3 || d.Functions != nil {
		t.Errorf("got %+v", *d)
	}
}

func TestPrintableKeepsTextOnItsLine(t *testing.T) {
	if got := diag.Printable("é\t\x1b[2J\nerror"); got != "é\t\ufffd[2J\ufffderror" {
		t.Errorf("got %q", got)
	}
}

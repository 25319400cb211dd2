package llvm

import (
	"io"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cli/console"
)

func FuzzArguments(f *testing.F) {
	f.Add(`-n=3 -b -l 'a b' "x\"y" --t=[[:alpha:]]\.(a|b)* -- -b`)
	f.Fuzz(func(t *testing.T, text string) {
		set := flagSet{positional: func(string) {}, groupsLetters: true}
		set.number(new(uint64), "n", "")
		set.boolean(new(bool), "b", "")
		set.list(new([]string), "l t", "", "")
		args := console.SplitArguments(text)
		if size := len(strings.Join(args, "")); size > len(text) {
			t.Fatalf("%q has grown to %q", text, args)
		}
		_ = (&tool{Console: &console.Console{Out: io.Discard, Err: io.Discard}}).parse(&set, args)
		_, _ = compileRegex(text)
	})
}

package llvm

import (
	"fmt"
	"strings"
	"testing"
)

func TestFlagSyntax(t *testing.T) {
	for line, want := range map[string]string{
		"-all --out=x a":   `true "x" [a]`,
		"--all=false -o x": `false "x" []`,
		"-all false":       `true "" [false]`,
		"-aodir -":         `true "dir" [-]`,
		"-- -a --":         `false "" [-a --]`,
		"@absent":          `false "" [@absent]`,
		"-o":               "for the -o option: requires a value!",
		"-all=yes":         "for the --all option: 'yes' is invalid value for boolean argument! Try 0 or 1",
		"--ao":             "Unknown command line argument '--ao'.  Try: 'gcov --help'",
	} {
		var (
			all        bool
			out        string
			positional []string
		)
		set := flagSet{groupsLetters: true, positional: func(arg string) { positional = append(positional, arg) }}
		set.boolean(&all, "all a", "")
		set.text(&out, "out o", "<file>", "")

		err := (&tool{name: "gcov"}).parse(&set, strings.Fields(line))
		got := fmt.Sprintf("%t %q %v", all, out, positional)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

package linematch

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// textOf takes lines that are separated by spaces. A function runs from "name(){" to its brace, and "_" is blank.
func textOf(path, spelled string) Text {
	text := Text{Path: path}
	depth := 0
	for i, word := range strings.Fields(spelled) {
		text.Lines = append(text.Lines, digestsOf(strings.Trim(word, "_"))...)
		if depth == 0 && strings.HasSuffix(word, "(){") {
			text.Functions = append(text.Functions, Function{First: uint32(i + 1), Name: uint64(text.Lines[i])})
		}
		depth += strings.Count(word, "{") - strings.Count(word, "}")
		if depth == 0 && word == "}" {
			text.Functions[len(text.Functions)-1].Last = uint32(i + 1)
		}
	}
	return text
}

// describe gives each line's origin, as "a3", with a "?" if it is loose, or "-".
func describe(result *Result, earlier []Text, file int, later Text) string {
	var words []string
	for i := range later.Lines {
		origin := result.Origin(file, uint32(i+1))
		switch {
		case origin.Line == 0:
			words = append(words, "-")
		case origin.IsLoose:
			words = append(words, fmt.Sprint(earlier[origin.File].Path, origin.Line, "?"))
		default:
			words = append(words, fmt.Sprint(earlier[origin.File].Path, origin.Line))
		}
	}
	return strings.Join(words, " ")
}

func TestEditsWithinAFile(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"comment", "f(){ x _ y }", "_ f(){ x _ y }", "- a1 a2 a3 a4 a5"},
		{"edited line", "f(){ x y z }", "f(){ x Y z }", "a1 a2 - a4 a5"},
		{"swapped functions", "f(){ r } g(){ r }", "g(){ r } f(){ r }", "a4 a5 a6 a1 a2 a3"},
		{"swapped statements", "f(){ x y z }", "f(){ y x z }", "a1 a3 a2 a4 a5"},
		{"renamed function", "f(){ x y z }", "g(){ x y z }", "- a2 a3 a4 a5"},
		{"replaced function", "f(){ x y r } h(){ z }", "g(){ p q r } h(){ z }", "- - - - - a6 a7 a8"},
		{"check added above", "f(){ ifA{ r } z }", "f(){ ifB{ r } ifA{ r } z }", "a1 - - - a2 a3 a4 a5 a6"},
		{"check added below", "f(){ ifA{ r } z }", "f(){ ifA{ r } ifB{ r } z }", "a1 a2 a3 a4 - - - a5 a6"},
		{"rewritten block", "f(){ ifA{ x } z }", "f(){ ifB{ y } z }", "a1 - - a4? a5 a6"},
		{"brace below its head", "f(){ ifA { x } z }", "f(){ ifA { y } z }", "a1 a2 a3 - a5? a6 a7"},
		{"extracted", "f(){ p q s t x y z }", "g(){ x y z } f(){ p q s t g }", "- a6 a7 a8 - a1 a2 a3 a4 a5 - a9?"},
	} {
		earlier, later := []Text{textOf("a", c.before)}, []Text{textOf("a", c.after)}
		if got := describe(Match(earlier, later), earlier, 0, later[0]); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestRenamesAndMovesBetweenFiles(t *testing.T) {
	earlier := []Text{textOf("a", "f(){ x } g(){ y }"), textOf("b", "h(){ p q r }"), textOf("c", "k(){ u v r }")}
	later := []Text{textOf("a", "f(){ x }"), textOf("d", "h(){ p q r } g(){ y }"), textOf("e", "n(){ s t r }")}
	result := Match(earlier, later)
	if got := fmt.Sprint(result.Partners); got != "[0 1 -1]" {
		t.Errorf("partners are %s", got)
	}
	for file, want := range []string{"a1 a2 a3", "b1 b2 b3 b4 b5 a4 a5 a6", "- - - - -"} {
		if got := describe(result, earlier, file, later[file]); got != want {
			t.Errorf("%s: got %s, want %s", later[file].Path, got, want)
		}
	}
}

// dealt returns files with the same functions for every seed, in other places. Their bodies are much alike.
func dealt(seed uint64, functions, files int) []Text {
	random := rand.New(rand.NewPCG(seed, 0))
	spelled := make([]strings.Builder, files)
	for _, n := range random.Perm(functions) {
		fmt.Fprintf(&spelled[random.IntN(files)], "f%d(){ if{ r } x%d if{ r } r } ", n, n%7)
	}
	texts := make([]Text, files)
	for i := range texts {
		texts[i] = textOf(fmt.Sprint(i), spelled[i].String())
	}
	return texts
}

func TestEveryMovedFunctionIsFoundWhole(t *testing.T) {
	for seed := range uint64(20) {
		earlier, later := dealt(seed, 60, 4), dealt(seed+100, 60, 5)
		result := Match(earlier, later)
		for file, text := range later {
			for _, function := range text.Functions {
				head := result.Origin(file, function.First)
				if head.Line == 0 || earlier[head.File].Lines[head.Line-1] != text.Lines[function.First-1] {
					t.Fatalf("seed %d: line %d of file %d came from %v", seed, function.First, file, head)
				}
				for line := function.First; line <= function.Last; line++ {
					want := Origin{File: head.File, Line: head.Line + line - function.First}
					if got := result.Origin(file, line); got != want {
						t.Fatalf("seed %d: line %d of file %d came from %v, not %v", seed, line, file, got, want)
					}
				}
			}
		}
	}
}

// BenchmarkMatch moves every function, and edits one line of each. Ten times the lines should take ten times as long.
func BenchmarkMatch(b *testing.B) {
	for _, functions := range []int{10_000, 100_000} {
		earlier, later := dealt(1, functions, 100), dealt(2, functions, 100)
		for _, text := range later {
			for _, function := range text.Functions {
				text.Lines[function.Last-2]++
			}
		}
		b.Run(fmt.Sprint(functions*10, "-lines"), func(b *testing.B) {
			for b.Loop() {
				Match(earlier, later)
			}
		})
	}
}

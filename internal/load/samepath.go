package load

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/symtab"
)

// With -ffile-prefix-map, two libraries may each record src/util.c. Nothing in the binary tells those
// files apart, and as one file their lines would hide each other. So the text of the candidates decides.

// separateFiles gives each function its own file, where one relative path stands for several.
func separateFiles(
	ctx context.Context, in *Inputs, namesakes func(context.Context, []string) map[string][]string,
) diag.List {
	catalog := in.Builds.Catalog
	candidatesOf := namesakes(ctx, catalog.Paths)
	if len(candidatesOf) == 0 {
		return nil
	}
	var problems diag.List
	unsure := diag.Warnf(diag.SourceAmbiguous,
		"one relative path stands for several source files, and some of their functions cannot be told apart").
		WithFix("run profcov where it can read those sources, or build with paths that differ, " +
			"such as -ffile-prefix-map=$PWD=liba")
	byFile := functionsByFile(catalog, candidatesOf)
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		functions, candidates := byFile[file], candidatesOf[file]
		isSettled := true
		if len(candidates) > 1 {
			problems = append(problems, in.Names.Resolve(ctx)...)
			isSettled = distribute(catalog, in.Names, functions, candidates)
		} else if strings.HasSuffix(file, ".c") {
			isSettled = !overlap(catalog, functions)
		}
		if !isSettled {
			unsure.Items = append(unsure.Items, file)
		}
	}
	return append(problems, unsure.IfAny()...)
}

// functionsByFile lists the functions that start in each of some files.
func functionsByFile(catalog *covmap.Catalog, wanted map[string][]string) map[string][]uint32 {
	byFile := map[string][]uint32{}
	for function := range uint32(len(catalog.Functions)) {
		d := definitionOf(catalog, function)
		if d.Shape == nil {
			continue
		}
		file := catalog.Paths[d.Files[d.Shape.Main]]
		if _, isWanted := wanted[file]; isWanted {
			byFile[file] = append(byFile[file], function)
		}
	}
	return byFile
}

func definitionOf(catalog *covmap.Catalog, function uint32) *cover.Definition {
	return &catalog.Definitions[catalog.Functions[function].Definition]
}

// overlap reports functions of different names whose bodies share some text but not all, which cannot be in one file of C.
func overlap(catalog *covmap.Catalog, functions []uint32) bool {
	body := func(function uint32) cover.Span { return definitionOf(catalog, function).Shape.EntrySpan() }
	sorted := slices.SortedFunc(slices.Values(functions), func(a, b uint32) int { return body(a).Compare(body(b)) })
	for i := 1; i < len(sorted); i++ {
		a, b := sorted[i-1], sorted[i]
		areNamesakes := catalog.Functions[a].NameHash == catalog.Functions[b].NameHash
		if !areNamesakes && body(a) != body(b) && body(b).Start < body(a).End {
			return true
		}
	}
	return false
}

// distribute moves each function to the candidate that fits it best, unless
// one candidate is as good as any for all. It reports whether that left no doubt.
func distribute(catalog *covmap.Catalog, names *symtab.Table, functions []uint32, candidates []string) bool {
	texts := make([]source.File, len(candidates))
	for i, candidate := range candidates {
		// A file that cannot be read stays empty, and fits nothing.
		_ = texts[i].Read(candidate)
	}
	best := make([][]int, len(functions))
	votes := make([]int, len(candidates))
	// isNeeded marks the candidates that are the only best one for some function.
	isNeeded := make([]bool, len(candidates))
	for i, function := range functions {
		name := names.Name(catalog.Functions[function].NameHash)
		best[i] = bestFits(texts, definitionOf(catalog, function).Shape, name)
		for _, candidate := range best[i] {
			votes[candidate]++
		}
		if len(best[i]) == 1 {
			isNeeded[best[i][0]] = true
		}
	}
	if slices.Max(votes) == len(functions) {
		return true
	}
	isSettled := true
	for i, function := range functions {
		needed := slices.DeleteFunc(slices.Clone(best[i]), func(candidate int) bool { return !isNeeded[candidate] })
		isSettled = isSettled && len(needed) == 1
		catalog.Refile(function, candidates[append(needed, best[i]...)[0]])
	}
	return isSettled
}

// bestFits returns the indexes of the texts that a function is most likely from. There is at least one.
func bestFits(texts []source.File, shape *cover.Shape, symbol string) []int {
	var best []int
	highest := 0
	for i := range texts {
		score := 0
		if declares(&texts[i], shape.EntrySpan().Start, symbol) {
			score += 2
		}
		if endsWithBrace(&texts[i], shape.Around(shape.Main).End) {
			score++
		}
		if score > highest {
			highest = score
			best = best[:0]
		}
		if score == highest {
			best = append(best, i)
		}
	}
	return best
}

func endsWithBrace(text *source.File, end cover.Position) bool {
	line := end.Line()
	if line == 0 || int(line) > text.Len() {
		return false
	}
	return bytes.HasSuffix(text.Line(line)[:text.Offset(line, end)], []byte("}"))
}

var calledName = regexp.MustCompile(`(\w+)\s*(?:<[^(]*>\s*)?\(`)

// declares reports whether the text at the start of a function has its name. Clang starts
// a function at its brace, after the name, and rustc at the first word of its declaration.
func declares(text *source.File, start cover.Position, symbol string) bool {
	const mostLinesAbove = 8
	line := start.Line()
	if line == 0 || int(line) > text.Len() {
		return false
	}
	at := text.Start(line) + text.Offset(line, start)
	above := text.Text[text.Start(uint32(max(1, int(line)-mostLinesAbove))):at]
	declaration := above[bytes.LastIndexAny(above, ";}")+1:]
	if rest := text.Line(line)[text.Offset(line, start):]; !bytes.HasPrefix(rest, []byte("{")) {
		declaration = rest
	}
	_, symbol = symtab.SplitFile(symbol)
	for _, match := range calledName.FindAllSubmatch(declaration, -1) {
		// C++ and Rust mangle a name as its length and its letters.
		if name := string(match[1]); symbol == name || strings.Contains(symbol, fmt.Sprint(len(name), name)) {
			return true
		}
	}
	return false
}

package lcov

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// functionList gathers the functions of a record.
type functionList struct {
	functions []function
	declared  map[string]bool
	// calls has the count of each name. It waits for the end of the record, since FNDA may come before FN.
	calls map[string]uint64
	// spans has the lines of each FNL, by its index.
	spans map[uint32]cover.Span
	// total is what FNF says.
	total int
}

// function is what an FN or FNA line declares.
type function struct {
	cover.Span
	name string
	// aliases is the index of an FNA, which its instantiations share. It is empty for an FN.
	aliases string
}

func newFunctionList() functionList {
	return functionList{declared: map[string]bool{}, calls: map[string]uint64{}, spans: map[uint32]cover.Span{}}
}

func (l *functionList) add(key string, f *fields) {
	switch key {
	case "FN":
		span := f.span()
		l.declare(function{Span: span, name: f.rest})
	case "FNDA":
		count := f.count(f.text())
		l.calls[f.rest] = profile.Add(l.calls[f.rest], count)
	case "FNL":
		index := f.number()
		l.spans[index] = f.span()
	case "FNA":
		index := f.number()
		count := f.count(f.text())
		span, known := l.spans[index]
		f.require(known)
		l.declare(function{Span: span, name: f.rest, aliases: fmt.Sprint(index)})
		l.calls[f.rest] = profile.Add(l.calls[f.rest], count)
	case "FNF":
		// The total is only a hint, so a bad one is no fault.
		l.total, _ = strconv.Atoi(f.rest)
	}
}

// declare adds a function, unless the record has one of that name.
func (l *functionList) declare(f function) {
	if !l.declared[f.name] {
		l.declared[f.name] = true
		l.functions = append(l.functions, f)
	}
}

// finish returns the functions, and adds their names to a table.
func (l *functionList) finish(names *symtab.Table, fromLLVMCov bool) []cover.FlatFunction {
	onLine := map[cover.Position]int{}
	for _, f := range l.functions {
		onLine[f.Start]++
	}
	families := map[string]uint64{}
	flats := make([]cover.FlatFunction, len(l.functions))
	symbols := make([]string, len(l.functions))
	for i, f := range l.functions {
		symbols[i], flats[i].Span = f.identity()
		flats[i].Count = l.calls[f.name]
		flats[i].Family = symtab.Hash(symbols[i])
		if onLine[f.Start] > 1 {
			flats[i].Family = cover.FamilyOf(symbols[i])
		}
		if first, known := families[f.aliases]; known {
			flats[i].Family = first
		} else if f.aliases != "" {
			families[f.aliases] = flats[i].Family
		}
	}
	if fromLLVMCov && l.total > 0 {
		fitToTotal(flats, symbols, l.total)
	}
	for i, hash := range names.AddNames(symbols) {
		flats[i].NameHash = hash
	}
	return flats
}

// identity undoes what a writer did to a function's name and start to suit genhtml.
func (f function) identity() (name string, span cover.Span) {
	name, start, hasStart := cutPosition(f.name)
	// A demangled name is written with semicolons, since a comma would end its field.
	if strings.ContainsAny(name, "(<") {
		name = strings.ReplaceAll(name, ";", ",")
	}
	if hasStart {
		return name, cover.Span{Start: start}
	}
	return name, f.Span
}

package cover

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/symtab"
)

// sumOf returns ifElse, named a.c:f and called twice with x true, together with flats.
// It fails unless their order makes no difference.
func sumOf(t *testing.T, names *symtab.Table, flats ...Flat) *File {
	t.Helper()
	instance := Instance{NameHash: names.AddNames([]string{"a.c:f"})[0], Run: &Run{Counts: []uint64{2, 2}}}
	names.Resolve(t.Context())
	view := func() *File {
		program, _ := NewProgram(t.Context(), []string{"a.c"}, []Definition{ifElse()}, []Instance{instance})
		program.Names = names
		program.AddFlat(map[string][]Flat{"a.c": flats})
		return new(Viewer).View(program, 0)
	}
	file := view()
	slices.Reverse(flats)
	if diff := cmp.Diff(file, view(), cmp.AllowUnexported(Compiled{}, Shape{}, packedRegion{}, Run{})); diff != "" {
		t.Error(diff)
	}
	return file
}

func TestWhichFunctionsAreTheSame(t *testing.T) {
	names := symtab.NewTable()
	listed := func(name string, first, last uint32, count uint64) FlatFunction {
		hash := names.AddNames([]string{name})[0]
		return FlatFunction{
			Span:          Span{Start: At(first, 0), End: At(last, 0)},
			Instantiation: Instantiation{NameHash: hash, Count: count},
			Family:        hash,
		}
	}
	for name, test := range map[string]struct {
		inputs [][]FlatFunction
		want   string
	}{
		"static": {want: "1=3 ", inputs: [][]FlatFunction{{listed("f", 1, 6, 1)}}},
		"name and brace": {want: "1=2 12=5 ", inputs: [][]FlatFunction{
			{listed("_Z1gi", 10, 14, 1)}, {listed("g(int)", 12, 14, 4)}}},
		"either side of an #ifdef": {want: "1=2 10=1 16=0 ", inputs: [][]FlatFunction{
			{listed("g", 10, 14, 1)}, {listed("g", 16, 20, 0)}}},
		"two on a line": {want: "1=2 9=0 9=4 ", inputs: [][]FlatFunction{
			{listed("get", 9, 9, 1), listed("set", 9, 9, 0)}, {listed("a.c:set", 9, 9, 0), listed("a.c:get", 9, 9, 3)}}},
		"template": {want: "1=2 11=3 ", inputs: [][]FlatFunction{
			{listed("_Z3maxIiET_S0_", 10, 14, 1)}, {listed("long max<long>(long)", 11, 14, 2)}}},
		"lambda": {want: "1=2 9=3 9=5 ", inputs: [][]FlatFunction{
			{listed("main", 9, 9, 1), listed("_ZZ4mainENKUliE_clEi", 9, 9, 2)},
			{listed("main", 9, 9, 2), listed("_ZZ4mainENK3$_0clEi", 9, 9, 3)}}},
		"macro": {want: "1=2 9=3 ", inputs: [][]FlatFunction{{listed("add_int", 9, 9, 1)}, {listed("add_long", 9, 9, 2)}}},
	} {
		var flats []Flat
		for _, functions := range test.inputs {
			flats = append(flats, Flat{Functions: functions})
		}
		var calls []string
		for _, f := range sumOf(t, names, flats...).Functions {
			calls = append(calls, fmt.Sprintf("%d=%d ", f.Start.Line(), f.Count))
		}
		slices.Sort(calls[1:])
		if got := strings.Join(calls, ""); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhichSidesAreTheSame(t *testing.T) {
	// on returns branches on line 2 whose second sides were taken once.
	on := func(origin Origin, branches uint32) Flat {
		first := FirstArc
		if origin.IsLLVM() {
			first = SideTrue
		}
		set := BranchSet{Line: 2, Origin: origin}
		for branch := range branches {
			set.Outcomes = append(set.Outcomes,
				FlatOutcome{Branch: branch, Side: first}, FlatOutcome{Branch: branch, Side: first + 1, Count: 1})
		}
		return Flat{Branches: []BranchSet{set}}
	}
	for name, test := range map[string]struct {
		flats []Flat
		want  []uint64
	}{
		"same build":     {flats: []Flat{on(FromMapping, 1), on(FromLLVMCov, 1)}, want: []uint64{2, 2}},
		"one more":       {flats: []Flat{on(FromMapping, 2)}, want: []uint64{2, 0, 0, 1, 0, 1}},
		"gcov":           {flats: []Flat{on(FromGcov, 1), on(FromGcov, 1)}, want: []uint64{2, 0, 0, 2}},
		"unknown writer": {flats: []Flat{on(FromElsewhere, 1), on(FromGcov, 1)}, want: []uint64{2, 0, 0, 1, 0, 1}},
	} {
		if got := sideCounts(sumOf(t, symtab.NewTable(), test.flats...)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestStems(t *testing.T) {
	for name, want := range map[string]string{
		"walk":                                 "walk",
		"int ns::Box<int>::get<2>(long) const": "get",
		"(anonymous namespace)::f(void (*)(int))":    "f",
		"main::'lambda'(int)::operator()(int) const": "operator(",
		"bool operator< <int>(A<int>, A<int>)":       "operator<",
		"name[abi:cxx11]()":                          "name",
		"app::parse::<u8>":                           "parse",
		"<app::A as core::Drop>::drop::{closure#0}":  "{closure#0}",
	} {
		if got := StemOf(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

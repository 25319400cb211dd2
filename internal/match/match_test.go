package match_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
)

var (
	mainA  = function{name: "main", hash: 1, file: "a.c", line: 1}
	mainB  = function{name: "main", hash: 1, file: "b.c", line: 1}
	shared = function{name: "parse", hash: 2, file: "lib.c", line: 1}
	unused = function{name: "print", hash: 3, file: "lib.c", line: 2}
)

// expect applies a project's plan to all its runs.
func (p *project) expect(lines string, codes ...diag.Code) {
	p.t.Helper()
	gotLines, gotCodes := p.apply(p.plan(), p.runs...)
	if strings.Join(gotLines, " ") != lines || !slices.Equal(gotCodes, codes) {
		p.t.Errorf("got %v %v, want %s %v", gotLines, gotCodes, lines, codes)
	}
}

func TestEachProgramKeepsItsMainAndLibrariesAddUp(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA, shared)
	p.link("B", mainB, shared)
	p.run(profile.Raw, "A", map[function]uint64{mainA: 1, shared: 10})
	p.run(profile.Raw, "B", map[function]uint64{mainB: 2, shared: 20})
	p.expect("a.c:1=1 b.c:1=2 lib.c:1=30")
}

func TestNamesTieAProfileThatHasNoBuildID(t *testing.T) {
	p := newProject(t)
	p.link("", mainA).NamesKey = 7
	p.link("", mainB).NamesKey = 8
	p.run(profile.Raw, "", map[function]uint64{mainB: 2}).Origin.NamesKey = 8
	p.expect("a.c:1=0 b.c:1=2")
}

func TestAMergedRecordThatFitsTwoFunctionsIsWarnedOf(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA)
	p.link("B", mainB)
	p.run(profile.Indexed, "", map[function]uint64{mainA: 3})
	p.expect("a.c:1=3 b.c:1=3", diag.RecordShared)
}

func TestASpareBinaryAddsOnlyFilesThatTheOthersLack(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA, shared)
	p.link("B", mainB, shared, unused)
	p.link("C", shared)
	p.run(profile.Raw, "A", map[function]uint64{mainA: 1, shared: 10})
	p.expect("a.c:1=1 b.c:1=0 lib.c:1=10")
	if got, want := p.plan().Usage(), (match.Usage{Binaries: 1, Unprofiled: 1, PassedOver: 1}); got != want {
		t.Errorf("usage is %+v, want %+v", got, want)
	}
}

func TestANamedBinaryIsReportedInFull(t *testing.T) {
	p := newProject(t)
	p.link("A", shared)
	p.link("B", shared, unused).Named = true
	p.run(profile.Raw, "A", map[function]uint64{shared: 10})
	p.expect("lib.c:1=10 lib.c:2=0")
}

func TestAChangedFunctionStaysInTheReportAsNotCovered(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA, shared)
	before := shared
	before.hash++
	p.run(profile.Indexed, "", map[function]uint64{mainA: 1, before: 10})
	p.expect("a.c:1=1 lib.c:1=0", diag.FunctionStale)
}

func TestAProfileWithoutItsBinaryGivesNoOtherProgramItsMain(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA, shared)
	p.run(profile.Raw, "B", map[function]uint64{mainB: 2, shared: 20})
	p.run(profile.Raw, "A", map[function]uint64{mainA: 1, shared: 10})
	p.expect("a.c:1=1 lib.c:1=30", diag.BinaryMissing)
}

func TestOnePlanServesEachRunByItself(t *testing.T) {
	p := newProject(t)
	p.link("A", mainA, shared, unused)
	first := p.run(profile.Raw, "A", map[function]uint64{mainA: 1, shared: 10})
	second := p.run(profile.Raw, "A", map[function]uint64{mainA: 1, shared: 20})
	plan := p.plan().WithPaths(map[string]string{"lib.c": "/src/lib.c"})

	stretch := plan.Stretches([]string{"/src/lib.c"}, func(string) bool { return false })[0]
	attributor := plan.NewAttributorOf(stretch.Functions())
	attributor.Attribute([]load.Run{first})
	attributed := attributor.Attribute([]load.Run{second})
	narrowed := linesOf(stretch.Apply(t.Context(), []*snapshot.Run{&attributed[0]}))
	whole, _ := p.apply(plan, first)
	if want := []string{"/src/lib.c:1=20"}; !slices.Equal(narrowed, want) {
		t.Errorf("the stretch gives %v, want %v", narrowed, want)
	}
	if want := []string{"/src/lib.c:1=10", "/src/lib.c:2=0"}; !slices.Equal(whole, want) {
		t.Errorf("the whole plan gives %v, want %v", whole, want)
	}
}

func TestThousandsOfTestsCanIncludeOneMain(t *testing.T) {
	p := newProject(t)
	for test := range uint64(2 * cover.MaxLayers) {
		main := function{name: "main", hash: test + 1, file: "driver.c", line: 1}
		p.link(fmt.Sprint(test), main)
		p.run(profile.Raw, fmt.Sprint(test), map[function]uint64{main: 1})
	}
	p.expect(fmt.Sprint("driver.c:1=", 2*cover.MaxLayers))
}

func TestEachRunThatFitsNoneOfItsOwnVariantsIsStale(t *testing.T) {
	p := newProject(t)
	p.link("", mainA).NamesKey = 7
	p.link("", mainB).NamesKey = 8
	older := map[function]uint64{{name: "main", hash: 9}: 1}
	p.run(profile.Raw, "", older).Origin.NamesKey = 7
	p.run(profile.Raw, "", older).Origin.NamesKey = 8
	result, err := p.plan().Apply(t.Context(), p.runs)
	if err != nil {
		t.Fatal(err)
	}
	if problems := result.Explain(t.Context(), p.names); len(problems) != 1 || len(problems[0].Functions) != 2 {
		t.Errorf("got %v, want a warning for both", problems)
	}
}

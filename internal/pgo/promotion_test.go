package pgo

import (
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

func TestPromotionDependsOnWhereATargetWasCompiled(t *testing.T) {
	app := &load.Binary{File: &input.File{Path: "app"}, Target: object.Target{Linked: true}}
	library := &load.Binary{File: &input.File{Path: "lib.so"}, Target: object.Target{Linked: true}}
	names := symtab.NewTable()
	units := map[uint64][]unit{}
	for name, u := range map[string]unit{
		"caller":   {binary: app},
		"near":     {binary: app},
		"nearTask": {binary: app},
		"far":      {binary: app, number: 1},
		"farTask":  {binary: app, number: 1},
		"shared":   {binary: library},
	} {
		units[names.AddNames([]string{name})[0]] = []unit{u}
	}
	names.Resolve(t.Context())

	type marks = []profile.Promotion
	for _, c := range []struct {
		caller   string
		targets  []string
		want     marks
		warnings int
	}{
		{caller: "caller", targets: []string{"nearTask", "far"}, want: marks{profile.Promoted, profile.NeedsLTO}},
		{caller: "caller", targets: []string{"far", "near"}, want: marks{profile.NeedsLTO, profile.NeedsLTO}},
		{caller: "caller", targets: []string{"shared", "near"}},
		{caller: "caller", targets: []string{"nearTask.resume", "near"}},
		{caller: "caller", targets: []string{"farTask", "near"}, warnings: 1},
		{caller: "inNoBinary", targets: []string{"near"}, want: marks{profile.PromotedIfSameUnit}},
	} {
		call := profile.Call{SiteID: profile.SiteID{Function: symtab.Hash(c.caller)}, Candidates: len(c.targets)}
		for _, target := range c.targets {
			call.Targets = append(call.Targets, profile.Value{Value: symtab.Hash(target)})
		}
		f := forecast{
			calls: &Calls{
				Calls:        []profile.Call{call},
				Names:        names,
				OnlyInBinary: map[uint64]bool{symtab.Hash("nearTask.resume"): true},
				binaries:     []*load.Binary{app, library},
			},
			units:      units,
			coroutines: map[*load.Binary]map[string]bool{app: {"nearTask": true, "farTask": true}},
		}
		got, problems := f.promotions()
		if !slices.Equal(got[call.SiteID], c.want) || len(problems) != c.warnings {
			t.Errorf("%s calls %v: got %v and %v", c.caller, c.targets, got[call.SiteID], problems)
		}
	}
}

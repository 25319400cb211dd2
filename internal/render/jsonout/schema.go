package jsonout

import (
	"encoding/json"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

type file struct {
	Path      string           `json:"path"`
	Totals    map[string]tally `json:"totals"`
	Baseline  *fileChange      `json:"baseline,omitempty"`
	Lines     []line           `json:"lines"`
	Functions []function       `json:"functions"`
	Regions   []region         `json:"regions"`
	Branches  []branch         `json:"branches"`
	Decisions []decision       `json:"decisions"`
}

type threshold struct {
	Metric    string      `json:"metric"`
	Least     json.Number `json:"least"`
	Passed    bool        `json:"passed"`
	Component string      `json:"component,omitempty"`
	EachFile  bool        `json:"eachFile,omitempty"`
}

func thresholdOf(c render.Check) threshold {
	return threshold{
		Metric:    c.Metric,
		Least:     json.Number(c.Least),
		Passed:    c.Passed,
		Component: c.Component,
		EachFile:  c.EachFile,
	}
}

type component struct {
	Name   string           `json:"name"`
	Files  int              `json:"files"`
	Totals map[string]tally `json:"totals"`
	Before map[string]tally `json:"baselineTotals,omitempty"`
}

func componentOf(g render.Group) component {
	return component{
		Name:   g.Name,
		Files:  g.Files,
		Totals: totalsOf(&g.Sums, &g.Changed[cover.Lines]),
		Before: totalsOf(&g.Before, nil),
	}
}

type tally struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

type line struct {
	Line      uint32 `json:"line"`
	Count     uint64 `json:"count"`
	Changed   bool   `json:"changed,omitempty"`
	Estimated bool   `json:"estimated,omitempty"`
}

type place struct {
	Line      uint32 `json:"line"`
	Column    uint32 `json:"column"`
	EndLine   uint32 `json:"endLine"`
	EndColumn uint32 `json:"endColumn"`
	InMacro   bool   `json:"inMacro,omitempty"`
}

type function struct {
	Name string `json:"name"`
	place
	Count          uint64          `json:"count"`
	Instantiations []instantiation `json:"instantiations"`
}

type instantiation struct {
	Symbol string `json:"symbol"`
	Count  uint64 `json:"count"`
}

type region struct {
	place
	Count uint64 `json:"count"`
}

type branch struct {
	place
	Sides []side `json:"sides"`
}

type side struct {
	Side  string `json:"side"`
	Count uint64 `json:"count"`
}

type decision struct {
	place
	Conditions []condition `json:"conditions"`
	Vectors    []vector    `json:"vectors"`
	Unsure     bool        `json:"unsure,omitempty"`
	Unusable   bool        `json:"unusable,omitempty"`
}

type condition struct {
	place
	Constant bool  `json:"constant,omitempty"`
	Covered  bool  `json:"covered"`
	Pair     []int `json:"pair,omitempty"`
}

type vector struct {
	Values string `json:"values"`
	Result bool   `json:"result"`
}

// each converts every item. It never returns nil, which would be written as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func placeOf(p cover.Place) place {
	return place{
		Line:      p.Start.Line(),
		Column:    p.Start.Column(),
		EndLine:   p.End.Line(),
		EndColumn: p.End.Column(),
		InMacro:   p.InMacro,
	}
}

// totalsOf leaves out what was not measured.
func totalsOf(totals *cover.Totals, patch *cover.Tally) map[string]tally {
	measured := map[string]tally{}
	if patch != nil && patch.Total > 0 {
		measured["patch"] = tally(*patch)
	}
	for metric, t := range totals {
		if t.Total > 0 {
			measured[cover.Metric(metric).String()] = tally(t)
		}
	}
	return measured
}

func (r *Renderer) fileOf(f *render.File) file {
	lineOf := func(l cover.Line) line {
		return line{Line: l.Number, Count: l.Count, Changed: f.Changed.Has(l.Number), Estimated: f.Estimated.Has(l.Number)}
	}
	return file{
		Path:      f.Path,
		Totals:    totalsOf(&f.Sums, &f.Patch),
		Baseline:  fileChangeOf(f.Change),
		Lines:     each(f.Lines, lineOf),
		Functions: each(f.Functions, r.functionOf),
		Regions:   each(f.SortRegions(), regionOf),
		Branches:  branchesOf(f.Outcomes),
		Decisions: each(f.Decisions, decisionOf),
	}
}

func regionOf(r cover.CodeRegion) region { return region{place: placeOf(r.Place), Count: r.Count} }

func branchesOf(outcomes []cover.Outcome) []branch {
	branches := []branch{}
	for sides := range cover.Branches(outcomes) {
		branches = append(branches, branch{place: placeOf(sides[0].Place), Sides: each(sides, sideOf)})
	}
	return branches
}

func sideOf(o cover.Outcome) side { return side{Side: o.Side.String(), Count: o.Count} }

func (r *Renderer) functionOf(f cover.Function) function {
	return function{
		Name:           r.Names.Readable(f.Symbol(r.Names)),
		place:          placeOf(cover.Place{Span: f.Span}),
		Count:          f.Count,
		Instantiations: each(f.Names(r.Names), instantiationOf),
	}
}

func instantiationOf(n cover.Named) instantiation {
	return instantiation{Symbol: n.Name, Count: n.Count}
}

func decisionOf(d cover.Decision) decision {
	return decision{
		place:      placeOf(d.Place),
		Conditions: each(d.Conditions, conditionOf),
		Vectors:    each(d.Vectors, vectorOf),
		Unsure:     d.Unsure,
		Unusable:   d.Unusable,
	}
}

func vectorOf(v cover.Vector) vector {
	return vector{Values: string(each(v.Values, cover.Truth.Letter)), Result: v.Result}
}

func conditionOf(c cover.Condition) condition {
	converted := condition{place: placeOf(c.Place), Constant: c.Constant, Covered: c.Covered()}
	if converted.Covered && c.Pair.Found() {
		converted.Pair = c.Pair[:]
	}
	return converted
}

// Diagnostic is the JSON form of a problem.
type Diagnostic struct {
	Code     diag.Code `json:"code"`
	Severity string    `json:"severity"`
	Lossy    bool      `json:"lossy"`
	File     string    `json:"file,omitempty"`
	Member   string    `json:"member,omitempty"`
	Section  string    `json:"section,omitempty"`
	Offset   *int64    `json:"offset,omitempty"`
	Message  string    `json:"message"`
	Items    []string  `json:"items,omitempty"`
	Notes    []string  `json:"notes,omitempty"`
	Fix      string    `json:"fix,omitempty"`
}

// Diagnostics converts a list of problems.
func Diagnostics(problems diag.List) []Diagnostic {
	return each(problems, func(d *diag.Diagnostic) Diagnostic {
		converted := Diagnostic{
			Code:     d.Code,
			Severity: d.Severity.String(),
			Lossy:    d.Lossy,
			File:     d.File,
			Member:   d.Member,
			Section:  d.Section,
			Message:  d.Message,
			Items:    d.Items,
			Notes:    d.Notes,
			Fix:      d.Fix,
		}
		if d.Offset != diag.NoOffset {
			converted.Offset = &d.Offset
		}
		return converted
	})
}

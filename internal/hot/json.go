package hot

import (
	"encoding/json"
	"io"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// The fields are described in docs/json.md.
type (
	jsonDocument struct {
		Format      string               `json:"format"`
		Version     int                  `json:"version"`
		Profiles    []jsonTraining       `json:"profiles"`
		Diagnostics []jsonout.Diagnostic `json:"diagnostics"`
	}
	jsonTraining struct {
		Kind      Kind           `json:"kind"`
		Total     uint64         `json:"total"`
		Ran       int            `json:"ran"`
		Functions []jsonFunction `json:"functions"`
		Stale     *jsonStaleness `json:"stale,omitempty"`
		Against   *jsonDrift     `json:"against,omitempty"`
	}
	jsonName struct {
		Name   string `json:"name"`
		Symbol string `json:"symbol"`
	}
	jsonFunction struct {
		jsonName
		Count   uint64  `json:"count"`
		Percent float64 `json:"percent"`
		Status  Fate    `json:"status,omitempty"`
	}
	jsonStaleness struct {
		Binaries  []string       `json:"binaries"`
		Compared  uint64         `json:"compared"`
		Discarded uint64         `json:"discarded"`
		Percent   float64        `json:"percent"`
		Elsewhere uint64         `json:"elsewhere"`
		Absent    uint64         `json:"absent"`
		Functions []jsonFunction `json:"functions"`
		New       []jsonName     `json:"new"`
	}
	jsonDrift struct {
		Overlap   float64     `json:"overlap"`
		Functions []jsonShift `json:"functions"`
	}
	jsonShift struct {
		jsonName
		Before float64 `json:"before"`
		Now    float64 `json:"now"`
		Status Fate    `json:"status"`
	}
)

// WriteJSON is WriteText for programs.
func WriteJSON(out io.Writer, trainings []*Training, limit int, problems diag.List) error {
	document := jsonDocument{Format: "profcov-hot", Version: 1, Diagnostics: jsonout.Diagnostics(problems)}
	for _, t := range trainings {
		document.Profiles = append(document.Profiles, jsonTraining{
			Kind:  t.Kind,
			Total: t.Total,
			Ran:   len(t.Functions),
			Functions: convert(t.Functions, limit, func(f Function) jsonFunction {
				return t.jsonFunction(f, f.Count, t.Total)
			}),
			Stale:   t.jsonStaleness(limit),
			Against: t.jsonDrift(limit),
		})
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (t *Training) jsonFunction(f Function, count, whole uint64) jsonFunction {
	return jsonFunction{jsonName: t.nameOf(f.Name), Count: count, Percent: percent(count, whole), Status: t.fateOf(f)}
}

func (t *Training) jsonStaleness(limit int) *jsonStaleness {
	s := t.Staleness
	if s == nil {
		return nil
	}
	return &jsonStaleness{
		Binaries:  s.Binaries,
		Compared:  s.Compared(),
		Discarded: s.Discarded(),
		Percent:   s.Percent(),
		Elsewhere: s.Counts[Elsewhere],
		Absent:    s.Counts[Absent],
		Functions: convert(t.lost(), limit, func(f Function) jsonFunction {
			return t.jsonFunction(f, s.discarded[f.nameHash], s.Compared())
		}),
		New: convert(s.New, limit, t.nameOf),
	}
}

func (t *Training) jsonDrift(limit int) *jsonDrift {
	if t.Drift == nil {
		return nil
	}
	shifts := convert(t.Drift.Shifts, limit, func(s Shift) jsonShift {
		return jsonShift{jsonName: t.nameOf(s.Name), Before: s.Before, Now: s.Now, Status: s.Fate}
	})
	return &jsonDrift{Overlap: t.Drift.Overlap, Functions: shifts}
}

func (t *Training) nameOf(symbol string) jsonName {
	return jsonName{Name: t.names.Readable(symbol), Symbol: symbol}
}

// convert maps the items within the limit. The result is never nil, so that an empty list is [].
func convert[From, To any](items []From, limit int, each func(From) To) []To {
	converted := []To{}
	for _, item := range upTo(items, limit) {
		converted = append(converted, each(item))
	}
	return converted
}

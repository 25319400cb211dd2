package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// Header says where a snapshot's counts came from. It is stored as JSON.
type Header struct {
	// Shards names each set of original inputs that went into it, so that none is added twice.
	Shards []string `json:"shards"`
	// Digests are of the counts in each shard's inputs, so that those are known if they are given beside it.
	Digests []string `json:"digests,omitempty"`
	// Commits are those that were checked out when the shards were saved.
	Commits []string `json:"commits,omitempty"`
	// Uncommitted are the tracked files that were not as in those commits. Only a snapshot with tests lists them.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Repository is the folder of the sources, if it did not hold the folder in which the snapshot was saved.
	Repository string    `json:"repository,omitempty"`
	Inputs     Inputs    `json:"inputs"`
	Warnings   []Warning `json:"warnings,omitempty"`
	// Unlisted are those of the code's paths that the build system does not want reported, such as
	// a dependency's header whose macros the project uses. Add leaves it as it is.
	Unlisted []string `json:"unlisted,omitempty"`
}

// Inputs counts the original files. The JSON report has the same fields, so the tags never change.
type Inputs struct {
	RawProfiles    int `json:"rawProfiles"`
	MergedProfiles int `json:"mergedProfiles"`
	GcovNotes      int `json:"gcovNotes"`
	GcovData       int `json:"gcovData"`
	Tracefiles     int `json:"tracefiles"`
	Binaries       int `json:"binaries"`
	Objects        int `json:"objects"`
	// Unprofiled counts the binaries and objects without a profile that add source files,
	// and PassedOver those that add nothing.
	Unprofiled int `json:"unprofiled"`
	PassedOver int `json:"passedOver"`
}

// Add includes other inputs.
func (i *Inputs) Add(other Inputs) {
	i.RawProfiles += other.RawProfiles
	i.MergedProfiles += other.MergedProfiles
	i.GcovNotes += other.GcovNotes
	i.GcovData += other.GcovData
	i.Tracefiles += other.Tracefiles
	i.Binaries += other.Binaries
	i.Objects += other.Objects
	i.Unprofiled += other.Unprofiled
	i.PassedOver += other.PassedOver
}

// Warning is a diagnostic that only the original inputs could give. Its fields are those of diag.Diagnostic.
type Warning struct {
	Code        diag.Code `json:"code"`
	Lossy       bool      `json:"lossy,omitempty"`
	File        string    `json:"file,omitempty"`
	Member      string    `json:"member,omitempty"`
	Section     string    `json:"section,omitempty"`
	Offset      int64     `json:"offset"`
	Message     string    `json:"message"`
	Items       []string  `json:"items,omitempty"`
	Occurrences int       `json:"occurrences,omitempty"`
	// Functions, if there are any, are all that it is about. It does not concern a report that has none of them.
	Functions []WarnedFunction `json:"functions,omitempty"`
	Notes     []string         `json:"notes,omitempty"`
	Fix       string           `json:"fix,omitempty"`
}

// WarnedFunction is a diag.Function.
type WarnedFunction struct {
	NameHash uint64 `json:"nameHash,string"`
	Detail   string `json:"detail,omitempty"`
}

// WarningsOf converts the warnings among some diagnostics.
func WarningsOf(problems diag.List) (warnings []Warning) {
	for _, d := range problems {
		if d.Severity != diag.Warning {
			continue
		}
		w := Warning{
			Code: d.Code, Lossy: d.Lossy, File: d.File, Member: d.Member, Section: d.Section, Offset: d.Offset,
			Message: d.Message, Items: d.Items, Occurrences: d.Occurrences, Notes: d.Notes, Fix: d.Fix,
		}
		for _, function := range d.Functions {
			w.Functions = append(w.Functions, WarnedFunction(function))
		}
		slices.SortFunc(w.Functions, func(a, b WarnedFunction) int {
			return cmp.Or(cmp.Compare(a.NameHash, b.NameHash), cmp.Compare(a.Detail, b.Detail))
		})
		warnings = append(warnings, w)
	}
	return warnings
}

// Diagnostic undoes WarningsOf.
func (w *Warning) Diagnostic() *diag.Diagnostic {
	d := &diag.Diagnostic{
		Severity: diag.Warning,
		Code:     w.Code, Lossy: w.Lossy, File: w.File, Member: w.Member, Section: w.Section, Offset: w.Offset,
		Message: w.Message, Items: w.Items, Occurrences: w.Occurrences, Notes: w.Notes, Fix: w.Fix,
	}
	for _, function := range w.Functions {
		d.Functions = append(d.Functions, diag.Function(function))
	}
	return d.Clone()
}

// Add includes what another header says. It leaves Repository as it is, and may leave repeats for Tidy.
func (h *Header) Add(other *Header) {
	h.Shards = append(h.Shards, other.Shards...)
	h.Digests = append(h.Digests, other.Digests...)
	h.Commits = append(h.Commits, other.Commits...)
	h.Uncommitted = append(h.Uncommitted, other.Uncommitted...)
	h.Inputs.Add(other.Inputs)
	h.Warnings = append(h.Warnings, other.Warnings...)
}

// Tidy returns the header with its lists in order and without repeats, so that the order of inputs does not show.
func (h Header) Tidy() Header {
	h.Shards = slices.Compact(slices.Sorted(slices.Values(h.Shards)))
	h.Digests = slices.Compact(slices.Sorted(slices.Values(h.Digests)))
	h.Commits = slices.Compact(slices.Sorted(slices.Values(h.Commits)))
	h.Uncommitted = slices.Compact(slices.Sorted(slices.Values(h.Uncommitted)))
	byText := map[string]Warning{}
	for _, warning := range h.Warnings {
		byText[string(marshal(warning))] = warning
	}
	h.Warnings = nil
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		h.Warnings = append(h.Warnings, byText[text])
	}
	return h
}

func (h Header) encode() []byte { return marshal(h.Tidy()) }

// marshal is for this file's types, which always have a JSON form.
func marshal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// Header decodes the header.
func (r *Reader) Header() (*Header, error) {
	header := new(Header)
	return header, r.decode(headerSection, func(c *wire.Cursor) {
		if err := json.Unmarshal(c.Bytes("header", uint64(c.Remaining())), header); err != nil {
			c.Failf(0, "%v", err)
		}
	})
}

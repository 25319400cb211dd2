package doctor

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// WriteJSON writes one document.
func WriteJSON(out io.Writer, e *engine.Examination) error {
	binaries, profiles := describe(e)
	_, err := fmt.Fprintf(out, "%s\n", jsonout.Append(nil, struct {
		Format         string               `json:"format"`
		Version        int                  `json:"version"`
		Binaries       []binary             `json:"binaries"`
		Profiles       []profileFile        `json:"profiles"`
		Gcov           []gcovNotes          `json:"gcov"`
		Tracefiles     []string             `json:"tracefiles"`
		Uninstrumented []string             `json:"uninstrumented"`
		Diagnostics    []jsonout.Diagnostic `json:"diagnostics"`
	}{"profcov-doctor", 1, binaries, profiles, describeGcov(e), append([]string{}, e.Tracefiles...), append([]string{}, e.Uninstrumented...), jsonout.Diagnostics(e.Problems)}))
	return err
}

// WriteText describes each file, and then each problem in full.
func WriteText(out io.Writer, e *engine.Examination, color bool) error {
	binaries, profiles := describe(e)
	var text strings.Builder
	entry := func(names, facts []string) {
		for _, name := range names {
			text.WriteString(render.Bold.Paint(color, diag.Printable(name)) + "\n")
		}
		for _, fact := range facts {
			text.WriteString("  " + diag.Printable(fact) + "\n")
		}
	}
	for _, b := range binaries {
		entry([]string{b.name}, b.facts())
	}
	// The runs of one program are described once.
	var kinds [][]string
	alike := map[string][]string{}
	for _, p := range profiles {
		facts := p.facts()
		key := strings.Join(facts, "\n")
		if alike[key] = append(alike[key], p.Path); len(alike[key]) == 1 {
			kinds = append(kinds, facts)
		}
	}
	for _, facts := range kinds {
		entry(alike[strings.Join(facts, "\n")], facts)
	}
	for _, n := range describeGcov(e) {
		first := fmt.Sprintf("gcov notes from %s, format %s, %s, stamp %#x: %s", n.Compiler, n.Version, n.ByteOrder, n.Stamp, diag.Count(n.Functions, "function"))
		entry([]string{n.Path}, append([]string{first}, list("data in", n.Data)...))
	}
	if len(e.Tracefiles) > 0 {
		entry(e.Tracefiles, []string{"LCOV tracefile"})
	}
	if len(e.Uninstrumented) > 0 && len(binaries) > 0 {
		entry([]string{"Not instrumented"}, e.Uninstrumented)
	}
	if text.Len() > 0 {
		text.WriteByte('\n')
	}
	diag.Printer{Color: color, All: true}.Print(&text, e.Problems)
	text.WriteString(verdict(e) + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func verdict(e *engine.Examination) string {
	var problems, lossy int
	for _, d := range e.Problems {
		if d.Severity > diag.Note {
			problems++
		}
		if d.Lossy || d.Severity == diag.Error {
			lossy++
		}
	}
	switch {
	case problems == 0 && len(e.Profiles)+len(e.Gcov)+len(e.Tracefiles) == 0:
		return "No problem found. There is no profile yet: run the program, and look where LLVM_PROFILE_FILE points."
	case problems == 0:
		return "No problem found."
	case lossy == 0:
		return fmt.Sprintf("Found %s.", diag.Count(problems, "problem"))
	}
	return fmt.Sprintf("Found %s. Counts or functions are lost to %d.", diag.Count(problems, "problem"), lossy)
}

func (t target) String() string {
	return strings.TrimPrefix(fmt.Sprintf("%s, %d-bit, %s", t.Arch, t.Bits, t.ByteOrder), ", ")
}

func (v version) String() string { return fmt.Sprintf("version %d (%s)", v.Version, v.Releases) }

func list[T any](label string, items []T) []string {
	if len(items) == 0 {
		return nil
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprint(item)
	}
	return []string{label + " " + strings.Join(words, ", ")}
}

func (b *binary) facts() []string {
	kind := "object"
	if b.Linked {
		kind = "binary"
	}
	facts := []string{fmt.Sprintf("%s %s for %s", b.Format, kind, b.Target)}
	if b.BuildID != "" {
		facts = append(facts, "build ID "+b.BuildID)
	}
	var sections []string
	for _, name := range slices.Sorted(maps.Keys(b.Sections)) {
		sections = append(sections, fmt.Sprintf("%s %d", strings.TrimPrefix(name, "__llvm_"), b.Sections[name]))
	}
	facts = slices.Concat(facts, list("maps "+diag.Count(b.Functions, "function")+", in", b.Mappings), list("bytes:", sections), b.Remarks)
	if len(b.Profiles) > 0 {
		facts = append(facts, "has "+diag.Count(len(b.Profiles), "profile"))
	}
	return facts
}

func (p *profileFile) facts() []string {
	first := p.Format + " profile"
	if p.Version != 0 {
		first += ", " + p.version.String()
	}
	if p.Target != nil {
		first += ", " + p.Target.String()
	}
	holds := append([]string{diag.Count(p.Functions, "function"), diag.Count(p.Counters, "counter")}, p.Holds...)
	return slices.Concat([]string{first}, list("build ID", p.BuildIDs), list(p.Kind+":", holds), list("belongs to", p.Binaries))
}

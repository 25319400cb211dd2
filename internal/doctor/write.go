package doctor

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/jsonout"
)

// document is the whole of the JSON.
type document struct {
	Format         string               `json:"format"`
	Version        int                  `json:"version"`
	Binaries       []binary             `json:"binaries"`
	Profiles       []profileFile        `json:"profiles"`
	Gcov           []gcovNotes          `json:"gcov"`
	Tracefiles     []string             `json:"tracefiles"`
	Snapshots      []string             `json:"snapshots,omitempty"`
	Uninstrumented []string             `json:"uninstrumented"`
	Diagnostics    []jsonout.Diagnostic `json:"diagnostics"`
}

// WriteJSON writes one document.
func WriteJSON(out io.Writer, e *Examination) error {
	binaries, profiles := describe(e)
	encoded := jsonout.Append(nil, document{
		Format:         "profcov-doctor",
		Version:        1,
		Binaries:       binaries,
		Profiles:       profiles,
		Gcov:           describeGcov(e),
		Tracefiles:     neverNil(e.Tracefiles),
		Snapshots:      e.Snapshots,
		Uninstrumented: neverNil(e.Uninstrumented),
		Diagnostics:    jsonout.Diagnostics(e.Problems),
	})
	_, err := fmt.Fprintf(out, "%s\n", encoded)
	return err
}

// entry is some files, and the facts that hold for each of them.
type entry struct{ names, facts []string }

// TextOptions say how WriteText writes.
type TextOptions struct {
	Color bool
	// All describes each file, however many there are.
	All bool
}

// screenful is the most lines that the description of each file may take unasked.
const screenful = 22

// WriteText gives the verdict, then each problem in full, then the files: each one if they are few, or else an overview.
func WriteText(out io.Writer, e *Examination, options TextOptions) error {
	var problems strings.Builder
	diag.Printer{Color: options.Color, All: true}.Print(&problems, e.Problems)
	files := format(entriesOf(e), options.Color)
	if !options.All && strings.Count(files, "\n") > screenful {
		files = format(overviewOf(e), options.Color) + "\nTo see each file, add --all.\n"
	}
	parts := []string{verdict(e) + "\n", problems.String(), files}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	_, err := io.WriteString(out, strings.Join(parts, "\n"))
	return err
}

func format(entries []entry, color bool) string {
	var text strings.Builder
	for _, entry := range entries {
		for _, name := range entry.names {
			text.WriteString(render.Bold.Paint(color, diag.Printable(name)) + "\n")
		}
		for _, fact := range entry.facts {
			text.WriteString("  " + diag.Printable(fact) + "\n")
		}
	}
	return text.String()
}

func entriesOf(e *Examination) []entry {
	binaries, profiles := describe(e)
	var entries []entry
	for _, b := range binaries {
		entries = append(entries, entry{names: []string{b.name}, facts: b.facts()})
	}
	entries = append(entries, groupAlike(profiles)...)
	for _, notes := range describeGcov(e) {
		entries = append(entries, entry{names: []string{notes.Path}, facts: notes.facts()})
	}
	if len(e.Tracefiles) > 0 {
		entries = append(entries, entry{names: e.Tracefiles, facts: []string{"LCOV tracefile"}})
	}
	if len(e.Snapshots) > 0 {
		facts := []string{"snapshot of " + diag.Count(len(e.Saved.Shards), "shard")}
		for _, commit := range e.Saved.Commits {
			facts = append(facts, "saved at commit "+commit)
		}
		entries = append(entries, entry{names: e.Snapshots, facts: facts})
	}
	if len(e.Uninstrumented) > 0 && len(binaries) > 0 {
		entries = append(entries, entry{names: []string{"Not instrumented"}, facts: e.Uninstrumented})
	}
	return entries
}

// groupAlike describes the runs of one program once.
func groupAlike(profiles []profileFile) []entry {
	var entries []entry
	indexOf := map[string]int{}
	for _, p := range profiles {
		facts := p.facts()
		key := strings.Join(facts, "\n")
		at, isKnown := indexOf[key]
		if !isKnown {
			at = len(entries)
			indexOf[key] = at
			entries = append(entries, entry{facts: facts})
		}
		entries[at].names = append(entries[at].names, p.Path)
	}
	return entries
}

func verdict(e *Examination) string {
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
	case problems == 0 && len(e.Profiles)+len(e.Samples)+len(e.Gcov)+len(e.Tracefiles)+len(e.Snapshots) == 0:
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

// list returns one fact that names all the items, or no fact if there are none.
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
	mappings := list("maps "+diag.Count(b.Functions, "function")+", in", b.Mappings)
	facts = slices.Concat(facts, mappings, list("bytes:", sections), b.Remarks)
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
	counter := "counter"
	if p.Format == sampleFormat {
		counter = "sampled line"
	}
	holds := append([]string{diag.Count(p.Functions, "function"), diag.Count(p.Counters, counter)}, p.Holds...)
	return slices.Concat(
		[]string{first},
		list("build ID", p.BuildIDs),
		list(p.Kind+":", holds),
		list("belongs to", p.Binaries),
	)
}

func (n *gcovNotes) facts() []string {
	first := fmt.Sprintf("gcov notes from %s, format %s, %s, stamp %#x: %s",
		n.Compiler, n.Version, n.ByteOrder, n.Stamp, diag.Count(n.Functions, "function"))
	return append([]string{first}, list("data in", n.Data)...)
}

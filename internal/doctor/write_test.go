package doctor_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/doctor"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/testkit"
)

var (
	binary = testkit.Path("releases/llvm22/mcdc")
	raw    = testkit.Path("releases/llvm22/mcdc.profraw")
)

func examine(t *testing.T, paths ...string) *doctor.Examination {
	return pipeline.Examine(t.Context(), &config.Options{Inputs: config.Inputs{Paths: paths}})
}

func TestJSONTiesAProfileToItsBinary(t *testing.T) {
	var out bytes.Buffer
	if err := doctor.WriteJSON(&out, examine(t, binary, raw)); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Binaries []struct{ Profiles []string }
		Profiles []struct{ Binaries []string }
	}
	if err := json.Unmarshal(out.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if len(got.Binaries) != 1 || len(got.Profiles) != 1 {
		t.Fatalf("got %+v, want one binary and one profile", got)
	}
	if !slices.Equal(got.Binaries[0].Profiles, []string{raw}) || !slices.Equal(got.Profiles[0].Binaries, []string{binary}) {
		t.Errorf("got %+v, want each to name the other", got)
	}
}

func TestEmptyListsAreNotNullInJSON(t *testing.T) {
	var out strings.Builder
	if err := doctor.WriteJSON(&out, &doctor.Examination{}); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); strings.Contains(got, "null") || !strings.Contains(got, `"binaries":[]`) {
		t.Errorf("got %s", got)
	}
}

func TestTextStartsWithAVerdict(t *testing.T) {
	for want, paths := range map[string][]string{
		"No problem found.\n":                {binary, raw},
		"There is no profile yet":            {binary},
		"Counts or functions are lost to 1.": {binary, raw, raw + ".absent"},
	} {
		var out strings.Builder
		if err := doctor.WriteText(&out, examine(t, paths...), doctor.TextOptions{}); err != nil {
			t.Fatal(err)
		}
		lines := slices.Collect(strings.Lines(out.String()))
		if got := lines[0]; !strings.Contains(got, want) {
			t.Errorf("the first line is %q, want %q in it", got, want)
		}
	}
}

func TestManyFilesGetAnOverview(t *testing.T) {
	e := examine(t, binary, raw)
	e.Binaries = slices.Repeat(e.Binaries, 40)
	var brief, all strings.Builder
	if err := doctor.WriteText(&brief, e, doctor.TextOptions{}); err != nil {
		t.Fatal(err)
	}
	if err := doctor.WriteText(&all, e, doctor.TextOptions{All: true}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"40 ELF programs for", binary + " and 39 more", "1 raw profile", "--all"} {
		if !strings.Contains(brief.String(), want) {
			t.Errorf("the overview lacks %q:\n%s", want, &brief)
		}
	}
	if got := strings.Count(all.String(), "ELF binary for"); got != 40 {
		t.Errorf("All describes %d binaries, want 40", got)
	}
}

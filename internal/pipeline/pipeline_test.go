package pipeline_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/pertest"
	"github.com/profcov/profcov/internal/pipeline"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/testkit"
)

var (
	binary = testkit.Path("releases/llvm22/mcdc")
	raw    = testkit.Path("releases/llvm22/mcdc.profraw")
)

func optionsFor(paths ...string) *config.Options {
	return &config.Options{Inputs: config.Inputs{Paths: paths}}
}

func wantProblem(t *testing.T, problems diag.List, severity diag.Severity, code diag.Code) {
	t.Helper()
	if !slices.ContainsFunc(problems, func(d *diag.Diagnostic) bool { return d.Severity == severity && d.Code == code }) {
		t.Errorf("no %s[%s] in %v", severity, code, problems)
	}
}

// operation has inputs that give a result, and a function that says whether there was one.
type operation struct {
	sound []string
	run   func(context.Context, *config.Options) (bool, diag.List)
}

var operations = map[string]operation{
	"report": {
		sound: []string{binary, raw},
		run: func(ctx context.Context, options *config.Options) (bool, diag.List) {
			result, problems := pipeline.Report(ctx, options, nil)
			return result != nil, problems
		},
	},
	"calls": {
		sound: []string{testkit.Path("releases/llvm22/ir.profraw")},
		run: func(ctx context.Context, options *config.Options) (bool, diag.List) {
			result, problems := pipeline.Calls(ctx, options)
			return result != nil, problems
		},
	},
}

func TestAnInputsErrorIsAWarningOnlyIfTheOthersGiveAResult(t *testing.T) {
	junk := write(t, "junk", "\x01\x02\x03")
	absent := filepath.Join(t.TempDir(), "absent")
	for name, op := range operations {
		check := func(title string, paths []string, severity diag.Severity, code diag.Code) {
			t.Run(name+"/"+title, func(t *testing.T) {
				hasResult, problems := op.run(t.Context(), optionsFor(paths...))
				wantProblem(t, problems, severity, code)
				if hasResult != (severity == diag.Warning) {
					t.Errorf("there is a result: %t, with %v", hasResult, problems)
				}
			})
		}
		check("beside sound inputs", append([]string{junk}, op.sound...), diag.Warning, diag.InputUnknown)
		check("alone", []string{junk}, diag.Error, diag.InputUnknown)
		check("absent", append([]string{absent}, op.sound...), diag.Error, diag.InputUnreadable)
	}
}

func TestStrictLeavesNoReportAfterAWarning(t *testing.T) {
	options := optionsFor(binary, raw, write(t, "empty.profraw", ""))
	options.Strict = true
	result, problems := pipeline.Report(t.Context(), options, nil)
	wantProblem(t, problems, diag.Error, diag.Strict)
	if result != nil {
		t.Error("there is a report")
	}
}

func TestMergeLosesCountsOnlyWhenAskedToSalvage(t *testing.T) {
	junk := write(t, "junk", "\x01\x02\x03")
	absent := filepath.Join(t.TempDir(), "absent")
	for bad, code := range map[string]diag.Code{junk: diag.SalvageNeeded, absent: diag.InputUnreadable} {
		options := optionsFor(raw, bad)
		result, problems := pipeline.Merge(t.Context(), options)
		wantProblem(t, problems, diag.Error, code)
		if result != nil {
			t.Errorf("there is a profile beside %s", bad)
		}

		options.Merge.Salvage = true
		result, problems = pipeline.Merge(t.Context(), options)
		if result == nil || !problems.Lossy() {
			t.Errorf("salvaging gives %v, want a profile and a warning of the loss", problems)
		}
	}
}

func TestMergeCannotSalvageWithoutASoundInput(t *testing.T) {
	options := optionsFor(write(t, "junk", "\x01\x02\x03"))
	options.Merge.Salvage = true
	result, problems := pipeline.Merge(t.Context(), options)
	wantProblem(t, problems, diag.Error, diag.InputUnknown)
	if result != nil {
		t.Error("there is a profile")
	}
}

func TestWhoListsTheProfilesThatReachedALine(t *testing.T) {
	who := func(line uint32) (*pipeline.Answer, diag.List) {
		question := pipeline.Question{Source: "a.cpp", Lines: render.LineRange{First: line, Last: line}}
		return pipeline.Who(t.Context(), optionsFor(binary, raw), question)
	}
	for line, want := range map[uint32][]pertest.Visit{5: {{Name: raw, Count: 12}}, 16: nil} {
		got, problems := who(line)
		if problems.Failed() || !slices.Equal(got.Visits, want) {
			t.Errorf("line %d gives %v and %v, want %v", line, got, problems, want)
		}
	}
	_, problems := who(1)
	wantProblem(t, problems, diag.Error, diag.NoCode)
}

// write saves a file in a new folder, and returns its path.
func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

package pipeline

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/report"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// CheckBaseline returns an error if the options name a baseline that cannot be used.
// It is a step of its own, so that a caller can find the fault before it runs any test.
func CheckBaseline(ctx context.Context, options *config.Options) error {
	if options.Gate.Baseline == "" {
		return nil
	}
	_, _, err := readBaseline(ctx, options, options.Sources)
	return err
}

// withBaseline compares the report of some inputs with the baseline that the options name.
func withBaseline(
	ctx context.Context, r *report.Report, inputs *input.Set, options *config.Options,
) (*report.Report, diag.List) {
	if err := checkBaselineIsApart(inputs, &options.Gate); err != nil {
		return r, diag.List{}.With(err)
	}
	old, problems, err := readBaseline(ctx, options, options.Sources)
	if err != nil {
		return r, diag.List{}.With(err)
	}
	if move, isElsewhere := otherCheckout(old, r); isElsewhere {
		sources := options.Sources
		sources.MapPaths = append(slices.Clone(sources.MapPaths), move)
		if old, problems, err = readBaseline(ctx, options, sources); err != nil {
			return r, diag.List{}.With(err)
		}
	}
	compared, ofComparing := r.WithBaseline(ctx, *cmp.Or(old.coverage, new(report.Coverage)))
	return compared, append(problems, ofComparing...)
}

// checkBaselineIsApart refuses limits if the baseline is also an input, as after "*.cov", since nothing can then
// be lost. Without limits, that is a fair way to ask what the other inputs add.
func checkBaselineIsApart(inputs *input.Set, gate *config.Gate) error {
	if gate.MaxLost == nil && len(gate.MaxDrops) == 0 {
		return nil
	}
	for _, file := range inputs.OfKind(input.Snapshot | input.Tracefile) {
		if fileio.SameFile(file.Path, gate.Baseline) {
			return diag.Errorf(diag.BaselineUnusable, "the baseline is also an input, so its counts would hide any loss").
				In(file.Path).WithFix("name only the inputs of this change, or the folder that has them")
		}
	}
	return nil
}

// readBaseline measures the baseline alone. It has no coverage if the filters leave none.
// The warnings of its own run were dealt with then, so one note stands for those that lost counts.
func readBaseline(
	ctx context.Context, options *config.Options, sources config.Sources,
) (measurement, diag.List, error) {
	path := options.Gate.Baseline
	unusable := func(reason string) *diag.Diagnostic {
		return diag.Errorf(diag.BaselineUnusable, "the baseline %s", reason).In(path).
			WithFix("give a file from --save or an LCOV file; if there is none yet, leave out --baseline")
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		reason := diag.From(err, diag.InputUnreadable).Message
		return measurement{}, nil, unusable("cannot be read").WithNote("%s", reason)
	case !info.Mode().IsRegular():
		return measurement{}, nil, unusable("is not a file")
	case info.Size() == 0:
		return measurement{}, nil, unusable("is empty")
	case slices.ContainsFunc(options.OutputPaths(), func(output string) bool { return fileio.SameFile(output, path) }):
		return measurement{}, nil, input.WouldReplace(path)
	}

	// The file's name must not pass for standard input, or for a list of paths.
	alone := config.Options{Inputs: config.Inputs{Paths: []string{path}}, Sources: sources}
	if path == "-" || path[0] == '@' {
		alone.Inputs.Paths[0] = "./" + path
	}
	m, problems := measureInputs(ctx, &alone, source.NewFinder(&sources).WithoutSearch(), true)
	if ctx.Err() != nil {
		return m, nil, ctx.Err()
	}
	isSnapshot := m.in != nil && len(m.in.Set.OfKind(input.Snapshot)) > 0
	if !isSnapshot && (m.in == nil || len(m.in.Set.OfKind(input.Tracefile)) == 0) {
		return m, nil, unusable("is neither a snapshot nor an LCOV file")
	}
	incomplete := diag.New(diag.Note, diag.BaselineInexact, "some counts were lost when the baseline was made, "+
		"so its figures may be too low").In(path)
	for _, problem := range problems {
		isDamagedLCOV := !isSnapshot && (problem.Lossy || problem.Code == diag.TracefileMalformed)
		switch {
		case problem.Code == diag.NoSource:
		case problem.Severity == diag.Error, isDamagedLCOV:
			return m, nil, unusable("cannot be used").WithNote("%s: %s", problem.Code, problem.Message)
		case problem.Lossy:
			incomplete.Items = append(incomplete.Items, string(problem.Code))
		}
	}
	return m, incomplete.IfAny(), nil
}

// otherCheckout returns the change of folder that leads from the paths of an LCOV baseline to the report's.
// All its files move together, so a deleted one is never taken for a namesake, and the other checkout may still exist.
func otherCheckout(old measurement, r *report.Report) (move srcpath.Mapping, isElsewhere bool) {
	reported := srcpath.Endings{}
	for index := range r.Program.Len() {
		reported.Add(r.Program.Path(index))
	}
	votes := map[srcpath.Mapping]int{}
	for recorded := range old.lines.BySource {
		closest := reported.Closest(recorded)
		// A name as common as mod.rs says nothing.
		const mostCandidates = 8
		for _, candidate := range closest[:min(len(closest), mostCandidates)] {
			if candidate == recorded {
				votes[srcpath.Mapping{}]++
			} else {
				votes[srcpath.Move(recorded, candidate)]++
			}
		}
	}
	if len(votes) == 0 {
		return move, false
	}
	move = slices.MinFunc(slices.Collect(maps.Keys(votes)), func(a, b srcpath.Mapping) int {
		return cmp.Or(votes[b]-votes[a], cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	// Another project may have a main.c too, but most of its files are not here.
	found := 0
	for recorded := range old.lines.BySource {
		if local, isMoved := move.Apply(recorded); isMoved && srcpath.IsFile(local) {
			found++
		} else if isMoved {
			found--
		}
	}
	return move, move.From != "" && (found >= 0 || 2*votes[move] > len(old.lines.BySource))
}

package suite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/recording"
)

// Outcome is how a test went.
type Outcome struct {
	Name     string
	Result   snapshot.Result
	Duration time.Duration
	// Reason and Output explain a failure.
	Reason string
	Output []byte
}

// Result is what a suite left behind.
type Result struct {
	Recording *recording.Recording
	// Binaries are the programs that were started, and the binaries that were seen to start a profile.
	Binaries []string
	// Running are the processes that had not ended when Record stopped waiting.
	Running []process.Process
	// Problems are those of the counts. That a test failed is none.
	Problems diag.List
}

// recorder is the state of Record.
type recorder struct {
	*Suite
	batch *process.Batch
	// states is indexed by test, and each entry is in the hands of one goroutine at a time.
	states []testState

	mu sync.Mutex // guards the lists of Result
	Result
}

// testState is what is known of a test that has run.
type testState struct {
	Outcome
	isNoTest bool
	// leftEmptyProfile is set if one of its processes has lost its counts, and mayHaveDied if one may have.
	leftEmptyProfile, mayHaveDied bool
}

// Record runs the tests, and takes in the counts of each as it ends. It then calls report, never twice at once.
// If the context ends, it kills all that the tests started, and returns the context's error.
func (s *Suite) Record(ctx context.Context, settings process.Settings, report func(Outcome)) (*Result, error) {
	batch, err := process.StartBatch(settings)
	if err != nil {
		return nil, err
	}
	r := recorder{Suite: s, batch: batch, states: make([]testState, len(s.Tests))}
	r.Recording = recording.New(len(s.Tests))
	schedule(ctx, s.Tests, max(s.Jobs, 1), func(i int) { r.record(ctx, i) }, func(i int) {
		if ctx.Err() == nil {
			report(r.states[i].Outcome)
		}
		r.states[i].Output = nil
	})
	running, binaries := batch.End(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.Running = running
	r.Binaries = append(r.Binaries, binaries...)
	for i := range s.Tests {
		// A server that one test started and another stopped has written its counts by now.
		if len(r.Recording.Tests[i].Bare) == 0 {
			r.takeCounts(i, batch.Counts(i))
		}
	}
	r.describeTests()
	return &r.Result, nil
}

// record runs one test. It leaves its counts for the end if they may still grow.
func (r *recorder) record(ctx context.Context, i int) {
	test := &r.Tests[i]
	r.Recording.Tests[i].Name = test.Name
	ending, verdict := r.run(ctx, i)
	r.states[i].isNoTest = verdict.isNoTest
	r.states[i].Outcome = Outcome{
		Name:     test.Name,
		Result:   verdict.result,
		Duration: ending.Duration,
		Reason:   verdict.reason,
		Output:   ending.Output,
	}
	counts := r.batch.Counts(i)
	r.states[i].mayHaveDied = mayBeDeathTest(ending, counts)
	if !ending.LeftProcesses && !counts.MayGrow {
		r.takeCounts(i, counts)
	}
	if ending.Program != "" {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Binaries = append(r.Binaries, ending.Program)
	}
}

func (r *recorder) run(ctx context.Context, i int) (process.Ending, verdict) {
	test := &r.Tests[i]
	for _, setup := range test.setups {
		if slices.Contains(test.after, setup) && r.states[setup].Result.IsFailure() {
			reason := fmt.Sprintf("not run, since its fixture %s failed", r.Tests[setup].Name)
			return process.Ending{}, verdict{result: snapshot.Failed, reason: reason}
		}
	}
	limit := cmp.Or(test.Limit, r.Limit)
	ending, err := r.batch.Run(ctx, i, test.Command, limit)
	switch {
	case err != nil:
		return ending, verdict{result: snapshot.Failed, reason: err.Error()}
	case ending.TimedOut:
		return ending, verdict{result: snapshot.TimedOut, reason: fmt.Sprint("killed after ", limit)}
	case ending.Status < 0:
		return ending, verdict{result: snapshot.Crashed, reason: ending.Description}
	case test.judge == nil:
		return ending, byExitCode(ending)
	}
	return ending, test.judge(ending)
}

// takeCounts moves the files of a test into the recording.
func (r *recorder) takeCounts(i int, counts process.Counts) {
	test := &r.Recording.Tests[i]
	var problems diag.List
	for _, path := range counts.Profiles {
		problems = append(problems, r.Recording.AddProfile(test, path)...)
	}
	for _, meant := range counts.GcovData {
		problems = append(problems, r.Recording.AddGcov(test, counts.GcovFolder+meant, meant)...)
	}
	if len(test.Bare) == 0 {
		counts.Remove()
	}
	if counts.Unwritten > 0 {
		r.states[i].leftEmptyProfile = true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Problems = append(r.Problems, problems...)
}

// describeTests gives each test of the recording all that is known of it, and warns of those that lost counts.
func (r *recorder) describeTests() {
	lost := diag.Warnf(diag.ProfileEmpty, "in some tests, a process ended without writing its counts").
		Lost().WithFix("%s", profraw.SurviveKill)
	for i, test := range r.Tests {
		recorded := &r.Recording.Tests[i]
		state := &r.states[i]
		if state.isNoTest {
			recorded.Name = ""
			continue
		}
		if state.leftEmptyProfile {
			lost.Items = append(lost.Items, test.Name)
		}
		wasCutShort := state.Result >= snapshot.Crashed || state.leftEmptyProfile || state.mayHaveDied
		recorded.TestInfo = snapshot.TestInfo{
			Name:       test.Name,
			Runner:     test.Runner,
			Selector:   test.Selector,
			Duration:   state.Duration,
			Result:     state.Result,
			Incomplete: recorded.Incomplete || wasCutShort || test.losesCounts,
		}
		if !test.cleansUp {
			for _, earlier := range test.after {
				recorded.Needs = append(recorded.Needs, r.Tests[earlier].Name)
			}
		}
	}
	r.Problems = append(r.Problems, lost.IfAny()...)
}

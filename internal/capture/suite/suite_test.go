package suite

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/profcov/profcov/internal/capture/process"
	"github.com/profcov/profcov/internal/format/snapshot"
)

func TestGoogleTestListLosesCommentsAndNoise(t *testing.T) {
	listing := "Running main() from gtest_main.cc\n  an indented greeting\n" +
		"Typed/0.  # TypeParam = int\n  Adds\r\n" +
		"Sizes/Buffer.\n  Grows/0  # GetParam() = \"a  # b.\"\nAll is done.\n  bye\n"
	want := []string{"Typed/0.Adds", "Sizes/Buffer.Grows/0"}
	if got := parseGoogleTests(listing); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCTestJudgesByItsProperties(t *testing.T) {
	for _, c := range []struct {
		name, value string
		status      int
		output      string
		want        snapshot.Result
	}{
		{"WILL_FAIL", `true`, 1, "", snapshot.Passed},
		{"WILL_FAIL", `true`, 0, "", snapshot.Failed},
		{"SKIP_RETURN_CODE", `77`, 77, "", snapshot.Skipped},
		{"SKIP_RETURN_CODE", `77`, 1, "", snapshot.Failed},
		{"SKIP_REGULAR_EXPRESSION", `["no GPU"]`, 1, "no GPU", snapshot.Skipped},
		{"FAIL_REGULAR_EXPRESSION", `["x", "leak"]`, 0, "a leak", snapshot.Failed},
		{"PASS_REGULAR_EXPRESSION", `["a.*b"]`, 3, "a\nb", snapshot.Passed},
		{"PASS_REGULAR_EXPRESSION", `["^b"]`, 0, "a\nb", snapshot.Failed},
		{"PASS_REGULAR_EXPRESSION", `["a{2}\\d[\\]"]`, 0, `a{2}d\`, snapshot.Passed},
	} {
		var properties ctestProperties
		if err := json.Unmarshal([]byte(`[{"name":"`+c.name+`","value":`+c.value+`}]`), &properties); err != nil {
			t.Fatal(err)
		}
		judge, _ := properties.judge()
		ending := process.Ending{Status: c.status, Description: "exit status", Output: []byte(c.output)}
		if got := judge(ending).result; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestEnvironmentModification(t *testing.T) {
	changes := strings.Fields("A=cmake_list_append:2 A=string_prepend:0 B=unset: C=set:x C=reset: D=string_append:d")
	want := []string{"A=01;2", "C=c", "D=d"}
	if got := modified([]string{"A=1", "B=b", "C=c"}, changes); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCTestArgs(t *testing.T) {
	args, err := parseCTestArgs(strings.Fields("--test-dir out -j3 -R a=b --timeout 1.5 --output-on-failure"), nil)
	if err != nil || args.jobs != 3 || args.limit != 1500*time.Millisecond || args.needsCTest {
		t.Errorf("got %+v, %v", args, err)
	}
	args, _ = parseCTestArgs(strings.Fields("--preset ci -L fast"), nil)
	if !args.needsCTest || !slices.Equal(args.common, []string{"--preset", "ci"}) {
		t.Errorf("a preset gave %+v", args)
	}
}

func TestLibtestArgs(t *testing.T) {
	filters, options := splitLibtestArgs(strings.Fields("parse --quiet --skip slow --test-threads 2 --ignored --exact"))
	if got := strings.Join(filters, " ") + "|" + strings.Join(options, " "); got !=
		"parse --skip slow --exact|--test-threads 2 --ignored" {
		t.Error(got)
	}
}

func TestScheduleKeepsOrderAndLocks(t *testing.T) {
	tests := []Test{{after: []int{3}}, {locks: []string{"db"}}, {locks: []string{"db"}}, {}, {isSerial: true}, {}}
	var mu sync.Mutex
	var running, ended []int
	schedule(context.Background(), tests, 3, func(i int) {
		mu.Lock()
		running = append(running, i)
		sharesLock := slices.Contains(running, 1) && slices.Contains(running, 2)
		joinsSerial := slices.Contains(running, 4) && len(running) > 1
		if len(running) > 3 || sharesLock || joinsSerial || i == 0 && !slices.Contains(ended, 3) {
			t.Errorf("%v run at once, after %v", running, ended)
		}
		mu.Unlock()
		time.Sleep(time.Millisecond)
	}, func(i int) {
		mu.Lock()
		defer mu.Unlock()
		running = slices.DeleteFunc(running, func(other int) bool { return other == i })
		ended = append(ended, i)
	})
	if len(ended) != len(tests) {
		t.Errorf("only %v ran", ended)
	}
}

func TestAListOfTestsMayHaveAnyLineEndings(t *testing.T) {
	names, err := linesOf("-", strings.NewReader("\ufeffa\rb c\r\n\n a\nd"))
	if want := []string{"a", "b c", "d"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q and %v, want %q", names, err, want)
	}
}

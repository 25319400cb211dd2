package impact

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/testkit"
)

func testsOf(runner string, selectors ...string) (tests []snapshot.TestInfo) {
	for i, selector := range selectors {
		tests = append(tests, snapshot.TestInfo{Runner: runner, Selector: selector, Duration: time.Duration(i)})
	}
	return tests
}

func dialectOf(name string) *Dialect {
	return &Dialects[slices.IndexFunc(Dialects, func(d Dialect) bool { return d.Name == name })]
}

func TestFiltersLeaveOutOnlyWhatTheyCanName(t *testing.T) {
	for _, c := range []struct {
		dialect        string
		needed, spared []string
		want           string
		extra          int
	}{
		{dialect: "gtest", needed: []string{"A.b"}, want: "*"},
		{dialect: "gtest", spared: []string{"P/A.c/0", "A.b", "A.*"}, want: "*-A.b:P/A.c/0", extra: 1},
		{dialect: "cargo", needed: []string{"twin"}, spared: []string{"twin"}, want: "--exact", extra: 1},
		{dialect: "cargo", spared: []string{"a::b", "c", "d (line 1)"}, want: "--exact --skip a::b --skip c", extra: 1},
		{dialect: "ctest", needed: []string{"a"}, want: "^."},
		{dialect: "ctest", spared: []string{"ab"}, want: "^a$|^ab.|^a[^b]|^[^a]"},
	} {
		d := dialectOf(c.dialect)
		got, extra := d.Filter(&Selection{Needed: testsOf(d.Runner, c.needed...), Spared: testsOf(d.Runner, c.spared...)})
		if got != c.want || extra != c.extra {
			t.Errorf("%s without %q: got %q and %d extra", c.dialect, c.spared, got, extra)
		}
	}
}

// listedByCtest returns those of some tests that the real ctest would run.
func listedByCtest(t *testing.T, names []string, flag, filter string) (listed []string) {
	var script strings.Builder
	for _, name := range names {
		fmt.Fprintf(&script, "add_test([=[%s]=] true)\n", name)
	}
	command := exec.Command("ctest", "-N", flag, filter)
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "CTestTestfile.cmake"), []byte(script.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`(?m)^ *Test +#\d+: (.*)$`).FindAllStringSubmatch(string(output), -1) {
		listed = append(listed, match[1])
	}
	return listed
}

func TestCtestRunsAllButTheSpared(t *testing.T) {
	testkit.Need(t, "ctest")
	alphabet := []rune(`ab]-^[\.(*$|{é`)
	for _, total := range []int{100, 3000} {
		random := testkit.Random(total)
		var names []string
		for len(names) < total {
			name := "t"
			for range random.IntN(6) {
				name += string(alphabet[random.IntN(len(alphabet))])
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		unknown, spared := names[:total/2], names[total/2:]
		for dialect, flag := range map[string]string{"ctest": "-R", "ctest-exclude": "-E"} {
			filter, extra := dialectOf(dialect).Filter(&Selection{Spared: testsOf("ctest", spared...)})
			if isTooBig := total > 100; isTooBig != (extra > 0) || extra == len(spared) {
				t.Errorf("%s lets through %d of %d", dialect, extra, len(spared))
			}
			// The quickest come first, and they are the ones that a filter gives up.
			if got := listedByCtest(t, names, flag, filter); !slices.Equal(got, slices.Concat(unknown, spared[:extra])) {
				t.Errorf("%s lists %d of %d tests, want %d", dialect, len(got), total, len(unknown)+extra)
			}
		}
	}
}

package suite

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/capture/process"
)

// FuzzCTestList checks that each listed test is scheduled once, whatever it claims to wait for.
func FuzzCTestList(f *testing.F) {
	f.Add("-j2 --timeout 5 -C Debug -R a", []byte(`{"tests": [
		{"name": "up", "command": ["a"], "properties": [{"name": "FIXTURES_SETUP", "value": ["db"]},
			{"name": "DEPENDS", "value": ["use"]}, {"name": "TIMEOUT", "value": 1.5},
			{"name": "ENVIRONMENT_MODIFICATION", "value": ["PATH=path_list_prepend:/bin", "A=reset:"]}]},
		{"name": "use", "command": ["b"], "properties": [{"name": "FIXTURES_REQUIRED", "value": ["db"]},
			{"name": "DEPENDS", "value": ["up"]}, {"name": "RESOURCE_LOCK", "value": ["port"]},
			{"name": "RUN_SERIAL", "value": true}, {"name": "PASS_REGULAR_EXPRESSION", "value": ["^[a-z]\\.+"]}]}]}`))
	f.Fuzz(func(t *testing.T, options string, listing []byte) {
		args, err := parseCTestArgs(strings.Fields(options), nil)
		if err != nil {
			return
		}
		suite, err := parseCTests(listing, process.Command{Args: []string{"ctest"}}, args)
		if err != nil {
			return
		}
		ended := 0
		judge := func(i int) { suite.Tests[i].judge(process.Ending{Output: listing}) }
		schedule(t.Context(), suite.Tests, 2, judge, func(int) { ended++ })
		if ended != len(suite.Tests) {
			t.Errorf("%d of %d tests ended", ended, len(suite.Tests))
		}
	})
}

// FuzzTestNames takes its input for each kind of plain list, and for the arguments of Rust's harness.
func FuzzTestNames(f *testing.F) {
	f.Add([]byte("Sizes/Buffer.\r\n  Grows/0  # GetParam() = 16\n\n  Grows/0\n--skip a --format"))
	f.Add([]byte("\xff\xfea\x00\n\x00"))
	f.Fuzz(func(t *testing.T, list []byte) {
		if slices.Contains(parseGoogleTests(string(list)), "") {
			t.Error("a GoogleTest has no name")
		}
		words := strings.Fields(string(list))
		if filters, options := splitLibtestArgs(words); len(filters)+len(options) > len(words) {
			t.Errorf("%q has grown to %q and %q", words, filters, options)
		}
		suite, err := Each("@-", bytes.NewReader(list), process.Command{Args: []string{"run", placeholder}})
		if err != nil {
			return
		}
		isTaken := map[string]bool{"": true}
		for _, test := range suite.Tests {
			if isTaken[test.Name] || test.Command.Args[1] != test.Name {
				t.Errorf("the test %q has the command %q", test.Name, test.Command.Args)
			}
			isTaken[test.Name] = true
		}
	})
}

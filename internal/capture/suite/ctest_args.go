package suite

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ctestArgs is what a command line of ctest asks for.
type ctestArgs struct {
	jobs          int
	limit         time.Duration
	configuration string
	// common are the arguments without those that choose tests.
	common []string
	// needsCTest is set by an option that only ctest can carry out, such as --preset or --repeat.
	needsCTest bool
}

// The options of ctest, by what they mean for a test that runs alone.
var (
	choosingOptions = strings.Fields(`-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude
		-I --tests-information -FA --fixture-exclude-any -FS --fixture-exclude-setup -FC --fixture-exclude-cleanup
		--tests-from-file --exclude-from-file`)
	choosingSwitches = strings.Fields(`-U --union --rerun-failed`)
	// cosmeticSwitches change what ctest prints or the order of tests, and no result.
	cosmeticSwitches = strings.Fields(`-V --verbose -VV --extra-verbose -Q --quiet --progress --output-on-failure
		--no-label-summary --no-subproject-summary --no-tests --schedule-random --force-new-ctest-process
		--no-compress-output`)
	wholeRunOptions = strings.Fields(`-N --show-only --print-labels --list-presets --output-junit -O --output-log
		-D --dashboard -M --test-model -T --test-action -S --script -SP --script-new-process --build-and-test
		--stop-on-failure --stop-time -F`)
)

var joinedJobs = regexp.MustCompile(`^-j(\d+)$`)

func parseCTestArgs(args, env []string) (parsed ctestArgs, err error) {
	parsed.jobs, _ = strconv.Atoi(getenv(env, "CTEST_PARALLEL_LEVEL"))
	for len(args) > 0 {
		name, value, isJoined := strings.Cut(joinedJobs.ReplaceAllString(args[0], "-j=$1"), "=")
		whole := args[0]
		args = args[1:]
		takeValue := func() string {
			if !isJoined && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			return value
		}
		switch {
		case slices.Contains(wholeRunOptions, name):
			return parsed, errWholeRun("ctest's " + name)
		case slices.Contains(choosingOptions, name):
			takeValue()
		case slices.Contains(choosingSwitches, name), slices.Contains(cosmeticSwitches, name):
		case name == "-j" || name == "--parallel":
			if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
				takeValue()
			}
			if parsed.jobs, _ = strconv.Atoi(value); parsed.jobs <= 0 {
				parsed.jobs = runtime.NumCPU()
			}
		case name == "--timeout":
			if parsed.limit, err = ParseLimit(takeValue()); err != nil {
				return parsed, fmt.Errorf("ctest's --timeout: %w", err)
			}
		case name == "-C" || name == "--build-config":
			parsed.configuration = takeValue()
			parsed.common = append(parsed.common, name, value)
		case name == "--test-dir":
			parsed.common = append(parsed.common, name, takeValue())
		default:
			parsed.common = append(parsed.common, whole)
			parsed.needsCTest = true
		}
	}
	return parsed, nil
}

// ParseLimit reads a time limit: a number of seconds, or one with a unit.
func ParseLimit(text string) (time.Duration, error) {
	limit, err := time.ParseDuration(text + "s")
	if err != nil || strings.HasSuffix(text, "m") {
		limit, err = time.ParseDuration(text)
	}
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("expected a time such as 30, 2.5s or 10m, found %q", text)
	}
	return limit, nil
}

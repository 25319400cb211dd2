package llvm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/format/profdata"
	"github.com/profcov/profcov/internal/llvmcompat"
)

// cutRelease splits "llvm-cov-19" into "llvm-cov" and "19". A name without such a suffix has an empty release.
func cutRelease(program string) (name, release string) {
	dash := strings.LastIndexByte(program, '-')
	if dash < 0 {
		return program, ""
	}
	suffix := program[dash+1:]
	if suffix == "" || strings.Trim(suffix, "0123456789") != "" {
		return program, ""
	}
	return program[:dash], suffix
}

// chooseRelease makes the tool act as the LLVM release with that number. An empty text keeps the default.
func (t *tool) chooseRelease(text string) error {
	if text == "" {
		return nil
	}
	release, err := strconv.Atoi(text)
	if err != nil || !profdata.IsRelease(release) {
		return fmt.Errorf("PROFCOV_LLVM and the suffix of the program's name take a release from %d to %d, not '%s'",
			profdata.OldestRelease, profdata.NewestRelease, text)
	}
	t.release = release
	return nil
}

// actingRelease returns the release that the user chose, or else the default.
func (t *tool) actingRelease() int { return cmp.Or(t.release, llvmcompat.Release) }

// llvmVersion returns the version that the tool claims. Clients read only its major number.
func (t *tool) llvmVersion() string {
	if t.actingRelease() == llvmcompat.Release {
		return "22.1.8"
	}
	return fmt.Sprintf("%d.0.0", t.release)
}

// printVersion answers -version, and returns errAnswered. It leaves out profcov's own version, since some clients
// take the last number that they find for LLVM's.
func (t *tool) printVersion() error {
	fmt.Fprintf(t.Out, "LLVM version %s\n  Drop-in by profcov.\n", t.llvmVersion())
	return errAnswered
}

package cargo

import (
	"path/filepath"
	"slices"
	"strings"
)

// commandLine is a call of cargo, with the program first.
type commandLine []string

// valueOptions are those of cargo's own options that may come before the subcommand and take the next word.
var valueOptions = []string{"--config", "--color", "-Z", "-C"}

func (c commandLine) isCargo() bool {
	return strings.TrimSuffix(filepath.Base(c[0]), ".exe") == "cargo"
}

// toolchain returns rustup's "+nightly" or the like, as a list of one word or none.
func (c commandLine) toolchain() []string {
	if len(c) > 1 && strings.HasPrefix(c[1], "+") {
		return []string{c[1]}
	}
	return nil
}

// subcommand returns the place of a word such as "test", or -1.
func (c commandLine) subcommand() int {
	for i := 1 + len(c.toolchain()); i < len(c); i++ {
		if !strings.HasPrefix(c[i], "-") && !slices.Contains(valueOptions, c[i-1]) {
			return i
		}
	}
	return -1
}

// places returns which words hold a value of an option. Those after "--" are not cargo's.
func (c commandLine) places(option string) (found []int) {
	for i := 1; i < len(c) && c[i] != "--"; i++ {
		if c[i-1] == option || strings.HasPrefix(c[i], option+"=") {
			found = append(found, i)
		}
	}
	return found
}

// values returns what is given to an option, as "--option VALUE" or "--option=VALUE".
func (c commandLine) values(option string) (found []string) {
	for _, i := range c.places(option) {
		found = append(found, strings.TrimPrefix(c[i], option+"="))
	}
	return found
}

// with returns a copy in which an option has another value, wherever it is given.
func (c commandLine) with(option, value string) commandLine {
	changed := slices.Clone(c)
	for _, i := range c.places(option) {
		changed[i] = value
		if c[i-1] != option {
			changed[i] = option + "=" + value
		}
	}
	return changed
}

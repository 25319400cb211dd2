package srcpath

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Verdict says whether a file is reported, or why not.
type Verdict uint8

// The verdicts.
const (
	Kept Verdict = iota
	Toolchain
	Filtered
)

// Filter chooses source files.
type Filter struct {
	Include, Exclude []string
	// AllFiles keeps the sources of the toolchain and of dependencies.
	AllFiles bool
	// Root is the project's folder, as Resolve spells it. The folders above it play no part in matching.
	Root string
}

// Check returns an error for a pattern that is no glob.
func (f *Filter) Check() error {
	for _, pattern := range slices.Concat(f.Include, f.Exclude) {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return nil
}

// Judge decides on one file, and records in used the patterns that match it.
func (f *Filter) Judge(path string, used map[string]bool) Verdict {
	anyMatches := func(patterns []string) (found bool) {
		for _, pattern := range patterns {
			if f.matches(pattern, path) {
				used[pattern], found = true, true
			}
		}
		return found
	}
	included, excluded := anyMatches(f.Include) || len(f.Include) == 0, anyMatches(f.Exclude)
	switch {
	case !included || excluded:
		return Filtered
	case !f.AllFiles && f.isToolchain(path):
		return Toolchain
	}
	return Kept
}

// IsOwn reports whether a file is neither excluded nor the toolchain's, whatever Include and AllFiles say.
func (f *Filter) IsOwn(path string) bool {
	return !slices.ContainsFunc(f.Exclude, func(pattern string) bool { return f.matches(pattern, path) }) && !f.isToolchain(path)
}

// matches lets a relative pattern start at any folder, and lets one that names a folder take all below it.
func (f *Filter) matches(pattern, path string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if strings.HasPrefix(pattern+"/", "../") {
		pattern = Resolve(f.Root, pattern)
	}
	if !IsAbs(pattern) {
		_, isBelow := Below(f.Root, path)
		isBelow = isBelow || !IsAbs(path)
		path = path[len(CommonFolder([]string{f.Root + "/", path})):]
		var anchored bool
		if pattern, anchored = strings.CutPrefix(pattern, "./"); !anchored {
			pattern, path = "**/"+pattern, strings.TrimPrefix(path, "/")
		} else if !isBelow {
			return false
		}
	}
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

var (
	toolchainRoots = []string{"/rustc/", "/rust/deps/", "/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/lib64/",
		"/opt/homebrew/", "/Library/Developer/", "/Applications/Xcode", "C:/Program Files"}
	toolchainFolders = []string{"cargo/registry/", "cargo/git/checkouts/", "/.rustup/toolchains/", "/lib/rustlib/",
		"/include/c++/", "/lib/clang/", "/lib/gcc/", "/sysroot/usr/include/", "-sysroot/include/", "/.build/checkouts/",
		// CMake and Meson build probes with the project's flags, and fetch dependencies into the build.
		"/CMakeFiles/", "/Modules/CMake", "/meson-private/", "/_deps/", "/vcpkg_installed/", "/.conan2/"}
)

func (f *Filter) isToolchain(path string) bool {
	// A project that itself lies in such a place is not its own dependency.
	if relative, inProject := Below(f.Root, path); inProject && strings.Count(f.Root, "/") > 1 {
		path = "./" + relative
	}
	return slices.ContainsFunc(toolchainRoots, func(root string) bool { return strings.HasPrefix(path, root) }) ||
		slices.ContainsFunc(toolchainFolders, func(folder string) bool { return strings.Contains(path, folder) })
}

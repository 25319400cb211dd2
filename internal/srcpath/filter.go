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
	Kept      Verdict = iota
	Toolchain         // It belongs to the compiler, the system or a dependency.
	Filtered          // Include or Exclude leaves it out.
)

// Filter chooses source files by globs. No method changes it.
type Filter struct {
	Include, Exclude []string
	// AllFiles keeps the sources of the toolchain and of dependencies.
	AllFiles bool
	// Root is the current folder, as Resolve spells it, and is taken for the project's.
	// The folders above it play no part in matching.
	Root string
	// Roots has the root of each pattern that was written in another folder.
	Roots map[string]string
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
				used[pattern] = true
				found = true
			}
		}
		return found
	}
	included := len(f.Include) == 0 || anyMatches(f.Include)
	excluded := anyMatches(f.Exclude)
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
	excluded := slices.ContainsFunc(f.Exclude, func(pattern string) bool { return f.matches(pattern, path) })
	return !excluded && !f.isToolchain(path)
}

// matches reports whether a pattern names a file or one of its folders. A relative pattern such as "test"
// may start at any folder, but "./test" and "../test" start only at the root.
func (f *Filter) matches(pattern, path string) bool {
	root := f.Root
	if other, has := f.Roots[pattern]; has {
		root = Resolve("", other)
	}
	pattern = strings.TrimSuffix(pattern, "/")
	if strings.HasPrefix(pattern+"/", "../") {
		pattern = Resolve(root, pattern)
	}
	if IsAbs(pattern) {
		return matchesOrHolds(pattern, path)
	}
	// A project in /home/test/app must not be excluded by "test".
	shared := CommonFolder([]string{root + "/", path})
	rest := path[len(shared):]
	if fromRoot, anchored := strings.CutPrefix(pattern, "./"); anchored {
		_, inProject := Below(root, path)
		return (inProject || !IsAbs(path)) && matchesOrHolds(fromRoot, rest)
	}
	return matchesOrHolds("**/"+pattern, strings.TrimPrefix(rest, "/"))
}

func matchesOrHolds(glob, path string) bool {
	return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
}

// A file is the toolchain's if its path starts with one of these roots, or has one of these folders anywhere.
var (
	toolchainRoots = []string{
		"/rustc/", "/rust/deps/",
		"/usr/include/", "/usr/local/include/", "/usr/lib/", "/usr/lib64/",
		"/opt/homebrew/", "/Library/Developer/", "/Applications/Xcode",
		"C:/Program Files",
	}
	toolchainFolders = []toolchainFolder{
		{name: "/.cargo/registry/"},
		// cargo keeps crates below src and an index. Debian and Fedora have them at the top, with their versions.
		{name: "cargo/registry/", holds: "{src/*/*,*-[0-9]*}/**"},
		{name: "cargo/git/checkouts/"},
		{name: "/.rustup/toolchains/"},
		{name: "/lib/rustlib/", holds: "{src,rustc-src}/rust/**"},
		{name: "/include/c++/", holds: "{v,}[0-9]*/**/*"},
		{name: "/lib/clang/", holds: "[0-9]*/include/**"},
		{name: "/lib/gcc/", holds: "{*,*/*}/[0-9]*/include*/**"},
		{name: "/sysroot/usr/include/"},
		{name: "-sysroot/include/"},
		{name: "/.build/checkouts/"},
		// CMake and Meson build probes with the project's flags, and fetch dependencies into the build.
		{name: "/CMakeFiles/"},
		{name: "/Modules/CMake", holds: "*{ABI,Compiler}*"},
		{name: "/meson-private/"},
		{name: "/_deps/", holds: "*-{src,build,subbuild}/**"},
		{name: "/vcpkg_installed/"},
		{name: "/.conan2/"},
	}
)

// toolchainFolder is a part of a path that marks a toolchain. If a project might well choose the name too, holds
// is a glob for the rest of the path: lib/clang/22/include/stddef.h is clang's, but lib/clang/driver.c is not.
type toolchainFolder struct{ name, holds string }

func (t toolchainFolder) has(path string) bool {
	if !strings.Contains(path, t.name) {
		return false
	}
	rest := path[strings.LastIndex(path, t.name)+len(t.name):]
	return t.holds == "" || doublestar.MatchUnvalidated(t.holds, rest)
}

func (f *Filter) isToolchain(path string) bool {
	// A project that itself lies in such a place is not its own dependency.
	if relative, inProject := Below(f.Root, path); inProject && strings.Count(f.Root, "/") > 1 {
		path = "./" + relative
	}
	return slices.ContainsFunc(toolchainRoots, func(root string) bool { return strings.HasPrefix(path, root) }) ||
		slices.ContainsFunc(toolchainFolders, func(folder toolchainFolder) bool { return folder.has(path) })
}

// Package srcpath handles the paths of source files as compilers record them, on whichever system.
//
// Resolve gives a path its one spelling, with forward slashes, and the rest of the package expects that spelling.
// A Resolver applies the user's mappings, Locate finds files that have moved, and a Filter chooses among them.
package srcpath

import (
	"path"
	"strings"
)

// MaxDirectory limits a directory of compilation, which is copied into every path of its unit.
const MaxDirectory = 4096

// hasDrive reports a path that starts like C:\ or c:/.
func hasDrive(p string) bool {
	if len(p) < 3 {
		return false
	}
	isLetter := 'a' <= p[0] && p[0] <= 'z' || 'A' <= p[0] && p[0] <= 'Z'
	return isLetter && p[1] == ':' && (p[2] == '\\' || p[2] == '/')
}

func isWindows(p string) bool { return hasDrive(p) || strings.HasPrefix(p, `\\`) }

// IsAbs reports an absolute path of Unix or Windows.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || isWindows(p) }

// Resolve returns the one spelling of a recorded name: joined to its directory, clean, and with forward slashes.
func Resolve(directory, name string) string {
	if !IsAbs(name) && directory != "" {
		name = directory + "/" + name
	}
	// Only in a Windows path is a backslash sure to be a separator, but elsewhere it is all but unknown.
	isShare := strings.HasPrefix(name, `\\`)
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	switch {
	case isShare:
		return "/" + name
	case hasDrive(name):
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

// WithoutDots folds "." and ".." as LLVM does: where path.Clean leaves ".", it leaves nothing.
func WithoutDots(p string) string {
	p = path.Clean(p)
	if p == "." {
		return ""
	}
	return p
}

var confiner = strings.NewReplacer(`\`, "/", ":", "_", "\x00", "_")

// Confined turns any recorded path into a relative one that cannot leave the folder that it is joined to.
func Confined(p string) string {
	if hasDrive(p) {
		p = p[2:]
	}
	return path.Clean("/" + confiner.Replace(p))[1:]
}

// Below returns p relative to a folder, if it lies there.
func Below(folder, p string) (string, bool) {
	return strings.CutPrefix(p, strings.TrimSuffix(folder, "/")+"/")
}

// CommonFolder returns the deepest folder that holds all the paths, with its final slash, or "".
func CommonFolder(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	common := paths[0]
	for _, p := range paths[1:] {
		n := 0
		for n < min(len(common), len(p)) && common[n] == p[n] {
			n++
		}
		common = common[:n]
	}
	return common[:strings.LastIndexByte(common, '/')+1]
}

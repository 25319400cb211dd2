// Package cargo makes cargo instrument a workspace, and knows how it lays out its target folder:
//
//	target/.rustc_info.json
//	target/debug/NAME                                 a link to a program in deps
//	target/debug/deps/NAME-HASH, libNAME-HASH.rlib    what one unit, a call of rustc, made
//	target/debug/build/PACKAGE-HASH/                  a build script, or what it made
//	target/debug/.fingerprint/PACKAGE-HASH/KIND-NAME  the unit's fingerprint; in KIND-NAME.json, those that it needs
package cargo

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
)

const (
	fingerprints = ".fingerprint"
	compilerInfo = ".rustc_info.json"
)

// TargetFolders returns the target folders that a command may have used: the one that it or the environment
// names, those of the workspaces around the current folder, and those that some binaries lie in. They need not exist.
func TargetFolders(current string, command []string, getenv func(string) string, binaries []string) []string {
	folders := []string{getenv("CARGO_TARGET_DIR"), getenv("CARGO_BUILD_TARGET_DIR")}
	for i, arg := range command {
		if value, isJoined := strings.CutPrefix(arg, "--target-dir="); isJoined {
			folders = append(folders, value)
		} else if i > 0 && command[i-1] == "--target-dir" {
			folders = append(folders, arg)
		}
	}
	if exists(filepath.Join(current, "Cargo.toml")) {
		if workspace := enclosing(current, "Cargo.lock"); workspace != "" {
			folders = append(folders, filepath.Join(workspace, "target"))
		}
	}
	for _, binary := range binaries {
		folders = append(folders, enclosing(filepath.Dir(binary), fingerprints))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

// Layout answers questions about the files in target folders. It remembers
// what it has read, and belongs to one goroutine. The zero value is ready for use.
type Layout struct {
	// isTarget says whether a folder lies in a target folder.
	isTarget map[string]bool
	// graphs has the units of each folder such as target/debug.
	graphs map[string]*graph
}

// Holds reports whether a file lies in a target folder.
func (l *Layout) Holds(path string) bool {
	folder := filepath.Dir(path)
	isTarget, isKnown := l.isTarget[folder]
	if !isKnown {
		isTarget = enclosing(folder, fingerprints) != "" || enclosing(folder, compilerInfo) != ""
		if l.isTarget == nil {
			l.isTarget = map[string]bool{}
		}
		l.isTarget[folder] = isTarget
	}
	return isTarget
}

// IsBuildTool reports whether a binary in a target folder is a build script or a procedural macro.
// These run while other code is compiled, and so only when that code is not in the cache.
func IsBuildTool(path string) bool {
	name := strings.ReplaceAll(filepath.Base(path), "_", "-")
	if strings.HasPrefix(name, "build-script-") {
		return filepath.Base(filepath.Dir(filepath.Dir(path))) == "build"
	}
	if !slices.Contains([]string{".so", ".dylib", ".dll"}, filepath.Ext(name)) {
		return false
	}
	// rustc finds the macros of a library by this exported symbol.
	exportsMacros := false
	_ = fileio.BorrowFile(path, func(data []byte) error {
		exportsMacros = bytes.Contains(data, []byte("__rustc_proc_macro_decls_"))
		return nil
	})
	return exportsMacros
}

// enclosing returns the nearest folder that has an entry of some name, starting at folder and going up, or "".
func enclosing(folder, name string) string {
	folder, _ = filepath.Abs(folder)
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, name)) {
			return folder
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package llvm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

// sourceOptions chooses source files, and finds them on this machine. Parsing comes first, then collect, then choose.
type sourceOptions struct {
	// These are as the command line has them.
	arguments, equivalences, ignore, include []string

	// collect sets these. paths are the absolute paths of the files that the arguments name.
	paths     []string
	moves     []folderMove
	isIgnored func(path string) bool

	// anyCovered is set by choose if a binary has one of the paths.
	anyCovered bool
}

// folderMove is one -path-equivalence. Both folders are in the form that folderPrefix gives.
type folderMove struct{ recorded, local string }

func (o *sourceOptions) addFlags(s *flagSet) {
	s.list(&o.equivalences, "path-equivalence", "<from>,<to>",
		"Find the sources recorded below one folder in another")
	s.list(&o.ignore, "ignore-filename-regex", "<regex>", "Leave out the source files that match")
	s.list(&o.include, "include-filename-regex", "<regex>", "Leave out the source files that do not match")
}

// collect checks the flags, and lists the files that the arguments name.
func (o *sourceOptions) collect(t *tool) error {
	for _, pair := range o.equivalences {
		from, to, _ := strings.Cut(pair, ",")
		if from == "" || to == "" {
			return t.refuse("-path-equivalence: invalid argument '%s', must be in format 'from,to'", pair)
		}
		o.moves = append(o.moves, folderMove{recorded: folderPrefix(from), local: folderPrefix(to)})
	}

	matchesIgnore := t.anyRegex(o.ignore)
	matchesInclude := t.anyRegex(o.include)
	o.isIgnored = func(path string) bool {
		return matchesIgnore(path) || (len(o.include) > 0 && !matchesInclude(path))
	}

	for _, argument := range o.arguments {
		for _, path := range o.filesOf(t, argument) {
			absolute, err := filepath.Abs(path)
			if err == nil && !o.isIgnored(absolute) {
				o.paths = append(o.paths, absolute)
			}
		}
	}
	return nil
}

// filesOf returns the file that an argument names, or all those below it if it is a folder.
func (o *sourceOptions) filesOf(t *tool, argument string) []string {
	found, err := fileio.ListAsStored(argument)
	if err != nil && len(o.moves) > 0 {
		// It may be a recorded path, which need not exist here.
		return []string{argument}
	}
	if err != nil {
		t.warnf("%s: Source file doesn't exist, proceeded by ignoring it.", argument)
	}
	return found
}

// folderPrefix returns what the paths below a folder start with: "a/./b" gives "a/b/".
func folderPrefix(folder string) string {
	folder = srcpath.WithoutDots(filepath.ToSlash(folder))
	if folder == "" || folder == "/" {
		return folder
	}
	return folder + "/"
}

// localPath returns where a recorded path is on this machine. The first -path-equivalence that fits decides.
func (o *sourceOptions) localPath(recorded string) string {
	for _, move := range o.moves {
		cleaned := srcpath.WithoutDots(filepath.ToSlash(recorded))
		if rest, isBelow := strings.CutPrefix(cleaned, move.recorded); isBelow {
			return filepath.FromSlash(move.local + rest)
		}
	}
	return recorded
}

// choose returns the files of a program that the arguments name, by recorded or by local path, in their order.
// If they name none of its files, it returns all that are not ignored.
func (o *sourceOptions) choose(program *llvmview.Program) []uint32 {
	all := program.Files()
	byPath := map[string]uint32{}
	for _, file := range all {
		byPath[program.Paths[file]] = file
	}
	// Where one file was moved to the recorded path of another, the moved one wins.
	for _, file := range all {
		if local := o.localPath(program.Paths[file]); local != program.Paths[file] {
			byPath[local] = file
		}
	}

	var chosen []uint32
	for _, path := range o.paths {
		if file, isCovered := byPath[path]; isCovered {
			chosen = append(chosen, file)
		}
	}
	o.anyCovered = len(chosen) > 0
	if o.anyCovered {
		return chosen
	}
	return slices.DeleteFunc(all, func(file uint32) bool { return o.isIgnored(program.Paths[file]) })
}

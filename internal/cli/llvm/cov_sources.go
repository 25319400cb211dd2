package llvm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/srcpath"
)

// sourceOptions chooses source files, and finds them on this machine.
type sourceOptions struct {
	arguments, equivalences, ignore, include []string

	// paths are the files that the arguments name, and anyCovered is set if a binary has one of them.
	paths      []string
	anyCovered bool
	isIgnored  func(path string) bool
	prefixes   [][2]string
}

func (o *sourceOptions) addFlags(s *flagSet) {
	s.list(&o.equivalences, "path-equivalence", "<from>,<to>", "Find the sources recorded below one folder in another")
	s.list(&o.ignore, "ignore-filename-regex", "<regex>", "Leave out the source files that match")
	s.list(&o.include, "include-filename-regex", "<regex>", "Leave out the source files that do not match")
}

func folderPrefix(path string) string {
	if path = srcpath.WithoutDots(filepath.ToSlash(path)); path == "" || path == "/" {
		return path
	}
	return path + "/"
}

func (o *sourceOptions) collect(t *tool) error {
	for _, pair := range o.equivalences {
		from, to, _ := strings.Cut(pair, ",")
		if from == "" || to == "" {
			return fmt.Errorf("-path-equivalence: invalid argument '%s', must be in format 'from,to'", pair)
		}
		o.prefixes = append(o.prefixes, [2]string{folderPrefix(from), folderPrefix(to)})
	}
	ignored, included := t.anyRegex(o.ignore), t.anyRegex(o.include)
	o.isIgnored = func(path string) bool { return ignored(path) || len(o.include) > 0 && !included(path) }
	for _, argument := range o.arguments {
		found, err := fileio.ListAsStored(argument)
		if err != nil && len(o.prefixes) > 0 {
			found = []string{argument}
		} else if err != nil {
			t.warnf("%s: Source file doesn't exist, proceeded by ignoring it.", argument)
		}
		for _, path := range found {
			if path, err = filepath.Abs(path); err == nil && !o.isIgnored(path) {
				o.paths = append(o.paths, path)
			}
		}
	}
	return nil
}

// localPath returns where a recorded path is on this machine.
func (o *sourceOptions) localPath(recorded string) string {
	for _, prefix := range o.prefixes {
		if rest, has := strings.CutPrefix(srcpath.WithoutDots(filepath.ToSlash(recorded)), prefix[0]); has {
			return filepath.FromSlash(prefix[1] + rest)
		}
	}
	return recorded
}

// choose returns the files that the arguments name or, if no binary has any of those, all.
func (o *sourceOptions) choose(program *llvmview.Program) (chosen []uint32) {
	all, byPath := program.Files(), map[string]uint32{}
	for _, file := range all {
		byPath[program.Paths[file]] = file
	}
	for _, file := range all {
		if local := o.localPath(program.Paths[file]); local != program.Paths[file] {
			byPath[local] = file
		}
	}
	for _, path := range o.paths {
		if file, isCovered := byPath[path]; isCovered {
			chosen, o.anyCovered = append(chosen, file), true
		}
	}
	if o.anyCovered {
		return chosen
	}
	return slices.DeleteFunc(all, func(file uint32) bool { return o.isIgnored(program.Paths[file]) })
}

func (o *sourceOptions) read(t *tool, recorded string) ([]byte, bool) {
	text, err := fileio.ReadRegular(o.localPath(recorded), nil)
	if err != nil {
		t.sayUnread(err)
	}
	return text, err == nil
}

func (t *tool) sayUnread(err error) {
	t.saying.Lock()
	defer t.saying.Unlock()
	fmt.Fprintf(t.Err, "error: %s\n", diag.Printable(diag.From(err, diag.SourceMissing).Error()))
}

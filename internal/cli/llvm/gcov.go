package llvm

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/render/gcovtext"
	"github.com/profcov/profcov/internal/srcpath"
)

type gcovOptions struct {
	flagSet
	gcovtext.Writer
	files                                         []string
	objects, prefix, notes, data                  string
	functions, intermediate, noOutput, toStdout   bool
	longNames, keepPaths, hashNames, onlyRelative bool
}

func newGcovOptions() *gcovOptions {
	o := new(gcovOptions)
	o.overview, o.usage, o.groupsLetters = "LLVM code coverage tool, for the files of clang and of GCC", "[options] <source, .gcno or .gcda>...", true
	o.positional = func(arg string) { o.files = append(o.files, arg) }
	o.boolean(&o.AllBlocks, "all-blocks a", "Show each basic block")
	o.boolean(&o.Branches, "branch-probabilities b", "Show branches")
	o.boolean(&o.BranchCounts, "branch-counts c", "Show their counts in place of percentages")
	o.boolean(&o.Unconditional, "unconditional-branches u", "Show unconditional branches too")
	o.boolean(&o.functions, "function-summaries f", "Summarize each function")
	o.boolean(&o.Demangle, "demangled-names m", "Demangle function names")
	o.boolean(&o.intermediate, "intermediate-format i", "Write one file in the intermediate text form")
	o.boolean(&o.noOutput, "no-output n", "Write no files")
	o.boolean(&o.toStdout, "stdout t", "Write to standard output")
	o.boolean(&o.longNames, "long-file-names l", "Put the main file's name before that of each output")
	o.boolean(&o.keepPaths, "preserve-paths p", "Keep folders in the names of outputs")
	o.boolean(&o.hashNames, "hash-filenames x", "Add a hash of the path to the names of outputs")
	o.boolean(&o.onlyRelative, "relative-only r", "Leave out sources with absolute paths")
	o.text(&o.prefix, "source-prefix s", "<folder>", "Remove this from the paths of sources")
	o.text(&o.objects, "object-directory object-file o", "<folder or file>", "Where the notes and data are")
	o.text(&o.notes, "gcno", "<file>", "The notes")
	o.text(&o.data, "gcda", "<file>", "The data")
	return o
}

func (t *tool) gcov(args []string) (err error) {
	o := newGcovOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if len(o.files) == 0 {
		return errors.New("no source file, .gcno or .gcda specified")
	}
	for _, file := range o.files {
		if failed := t.toStdout(func(w io.Writer) error { return t.gcovOne(w, o, file) }); failed == errExplained {
			err = failed
		} else if failed != nil {
			return failed
		}
	}
	return err
}

func (o *gcovOptions) inputsOf(file string) (notes, data string) {
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	if info, err := os.Stat(o.objects); err == nil && info.IsDir() {
		stem = strings.TrimSuffix(o.objects, "/") + "/" + filepath.Base(stem)
	} else if o.objects != "" {
		stem = strings.TrimSuffix(o.objects, filepath.Ext(o.objects))
	}
	return cmp.Or(o.notes, stem+".gcno"), cmp.Or(o.data, stem+".gcda")
}

func (t *tool) gcovOne(out io.Writer, o *gcovOptions, file string) error {
	notes, data := o.inputsOf(file)
	present := []string{data}
	if _, err := os.Stat(data); errors.Is(err, os.ErrNotExist) {
		present, data = nil, "-"
	}
	unit, problems := engine.ReadGcov(notes, present)
	if err := t.explain(problems); err != nil {
		return err
	}
	o.Unit = unit
	sources := unit.Sources()
	for i := 0; o.functions && !o.toStdout && i < len(unit.Functions); i++ {
		o.FunctionSummary(out, unit.Functions[i])
	}
	var intermediate bytes.Buffer
	for i := range sources {
		source := &sources[i]
		name, _ := srcpath.Below(cmp.Or(o.prefix, "\x00"), source.Name)
		if !unit.FromClang && len(source.Lines) == 0 {
			continue
		}
		if o.intermediate {
			o.Intermediate(&intermediate, source)
		}
		if o.onlyRelative && filepath.IsAbs(name) {
			continue
		}
		if err := t.gcovSource(out, o, source, [3]string{name, notes, data}, o.outputName(source.Name, file)); err != nil {
			return err
		}
	}
	if o.intermediate && !o.noOutput {
		return fileio.WriteBytes(filepath.Base(file)+".gcov", intermediate.Bytes())
	}
	return nil
}

func (t *tool) gcovSource(out io.Writer, o *gcovOptions, source *gcov.Source, header [3]string, output string) error {
	annotates := !o.noOutput && !o.intermediate
	if !o.toStdout {
		if o.FileSummary(out, source, header[0]); annotates {
			fmt.Fprintf(out, "Creating '%s'\n", output)
		}
		fmt.Fprintln(out)
	}
	if !annotates {
		return nil
	}
	text, err := fileio.ReadRegular(source.Name, nil)
	if err != nil {
		fmt.Fprintf(t.Err, "%s: No such file or directory\n", diag.Printable(source.Name))
	}
	// A carriage return stays part of its line.
	lines := strings.Split(string(text), "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if o.toStdout {
		output = "-"
	}
	return fileio.WriteFile(output, out, func(w io.Writer) error { o.Annotate(w, source, header, lines); return nil })
}

func (o *gcovOptions) outputName(source, main string) string {
	name := o.flatName(source)
	if o.longNames && source != main {
		name = o.flatName(main) + "##" + name
	}
	if o.hashNames {
		name += fmt.Sprintf("##%x", md5.Sum([]byte(source)))
	}
	return name + ".gcov"
}

// flatName has no folders in it: they are dropped, or joined by # with ^ for each step up.
func (o *gcovOptions) flatName(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	var name string
	for _, folder := range parts[:len(parts)-1] {
		switch {
		case !o.keepPaths || folder == ".":
		case folder == "..":
			name += "^#"
		default:
			name += folder + "#"
		}
	}
	return name + parts[len(parts)-1]
}

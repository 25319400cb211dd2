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
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/render/gcovtext"
	"github.com/profcov/profcov/internal/srcpath"
)

// gcovOptions is the command line of gcov, or of "llvm-cov gcov".
type gcovOptions struct {
	flagSet
	gcovtext.Writer
	files []string

	// Where the inputs are.
	objects, notes, data string

	// What to write.
	functions    bool
	intermediate bool
	noOutput     bool
	toStdout     bool
	onlyRelative bool
	dump         bool

	// How to name the sources and the outputs.
	prefix    string
	longNames bool
	keepPaths bool
	hashNames bool
}

func newGcovOptions() *gcovOptions {
	o := new(gcovOptions)
	o.overview = "LLVM code coverage tool, for the files of clang and of GCC"
	o.usage = "[options] <source, .gcno or .gcda>..."
	o.groupsLetters = true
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
	o.boolean(&o.dump, "dump", "Write the flow graphs to standard error")
	o.text(&o.prefix, "source-prefix s", "<folder>", "Remove this from the paths of sources")
	o.text(&o.objects, "object-directory object-file o", "<folder or file>", "Where the notes and data are")
	o.text(&o.notes, "gcno", "<file>", "The notes")
	o.text(&o.data, "gcda", "<file>", "The data")
	return o
}

// gcov reports on each argument in turn. A bad input fails the command, but only after the others are done.
func (t *tool) gcov(args []string) error {
	o := newGcovOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if len(o.files) == 0 {
		return errors.New("no source file, .gcno or .gcda: Not enough positional command line arguments specified")
	}
	var outcome error
	for _, file := range o.files {
		err := t.toStdout(func(w io.Writer) error { return t.gcovUnit(w, o, file) })
		if err == errExplained {
			outcome = err
		} else if err != nil {
			return err
		}
	}
	return outcome
}

// gcovInputs is the files of one compilation unit.
type gcovInputs struct {
	// argument is how the command line names the unit.
	argument    string
	notes, data string
}

// inputsOf finds the notes and the data for an argument. They lie beside it, unless -o, -gcno or -gcda say otherwise.
func (o *gcovOptions) inputsOf(argument string) gcovInputs {
	stem := withoutExtension(argument)
	if isFolder(o.objects) {
		stem = strings.TrimSuffix(o.objects, "/") + "/" + filepath.Base(stem)
	} else if o.objects != "" {
		stem = withoutExtension(o.objects)
	}
	return gcovInputs{argument: argument, notes: cmp.Or(o.notes, stem+".gcno"), data: cmp.Or(o.data, stem+".gcda")}
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// gcovUnit prints the summaries of one compilation unit to out, and writes its .gcov files.
func (t *tool) gcovUnit(out io.Writer, o *gcovOptions, argument string) error {
	inputs := o.inputsOf(argument)
	dataFiles := []string{inputs.data}
	if _, err := os.Stat(inputs.data); errors.Is(err, os.ErrNotExist) {
		// The unit never ran. Its counts are 0, and the header of each output has a dash for the data.
		dataFiles = nil
		inputs.data = "-"
	}
	unit, problems := load.ReadGcov(inputs.notes, dataFiles)
	sayAsLLVM := func(problem *diag.Diagnostic) { t.sayGcovProblem(inputs, problem) }
	if err := t.explainWith(sayAsLLVM, problems); err != nil {
		return err
	}
	o.Unit = unit
	sources := unit.Sources()
	if o.dump {
		o.Graph(t.Err)
	}
	if o.functions && !o.toStdout {
		for _, function := range unit.Functions {
			o.FunctionSummary(out, function)
		}
	}

	var intermediate bytes.Buffer
	for i := range sources {
		source := &sources[i]
		// GCC's gcov passes over a source without code, and LLVM's lists it.
		if !unit.FromClang && len(source.Lines) == 0 {
			continue
		}
		if o.intermediate {
			o.Intermediate(&intermediate, source)
		}
		if err := t.gcovSource(out, o, source, inputs); err != nil {
			return err
		}
	}
	if o.intermediate && !o.noOutput {
		return fileio.WriteBytes(filepath.Base(argument)+".gcov", intermediate.Bytes())
	}
	return nil
}

// sayGcovProblem prints the line that llvm-cov gcov has for a bad input.
func (t *tool) sayGcovProblem(inputs gcovInputs, d *diag.Diagnostic) {
	switch {
	case d.Code == diag.InputUnreadable:
		fmt.Fprintf(t.Err, "%s: %s\n", diag.Printable(d.File), systemWords(d))
	case d.File == inputs.notes:
		fmt.Fprintln(t.Err, "Invalid .gcno File!")
	case d.Severity == diag.Error:
		fmt.Fprintln(t.Err, "Invalid .gcda File!")
	}
}

// gcovSource prints the summary of one source, and writes its annotated text, as far as the flags want them.
func (t *tool) gcovSource(out io.Writer, o *gcovOptions, source *gcov.Source, inputs gcovInputs) error {
	shownName := o.shownName(source.Name)
	if o.onlyRelative && filepath.IsAbs(shownName) {
		return nil
	}
	annotates := !o.noOutput && !o.intermediate
	output := "-"
	if !o.toStdout {
		output = o.outputName(source.Name, inputs.argument)
		o.FileSummary(out, source, shownName)
		if annotates {
			fmt.Fprintf(out, "Creating '%s'\n", output)
		}
		fmt.Fprintln(out)
	}
	if !annotates {
		return nil
	}

	lines := t.gcovSourceLines(source.Name)
	return fileio.WriteFile(output, out, func(w io.Writer) error {
		o.Annotate(w, source, [3]string{shownName, inputs.notes, inputs.data}, lines)
		return nil
	})
}

// gcovSourceLines returns the lines of a source, each with its carriage return if it has one. If the source cannot be
// read, it says so and returns none.
func (t *tool) gcovSourceLines(path string) []string {
	text, err := fileio.ReadRegular(path, nil)
	if err != nil {
		fmt.Fprintf(t.Err, "%s: %s\n", diag.Printable(path), systemWords(err))
	}
	lines := strings.Split(string(text), "\n")
	if last := len(lines) - 1; lines[last] == "" {
		return lines[:last]
	}
	return lines
}

// shownName returns the path of a source without the folder of -s.
func (o *gcovOptions) shownName(source string) string {
	if o.prefix == "" {
		return source
	}
	name, _ := srcpath.Below(o.prefix, source)
	return name
}

// outputName returns the name of the .gcov file for a source of the unit that an argument names.
func (o *gcovOptions) outputName(source, argument string) string {
	name := o.flatName(source)
	if o.longNames && source != argument {
		name = o.flatName(argument) + "##" + name
	}
	if o.hashNames {
		name += fmt.Sprintf("##%x", md5.Sum([]byte(source)))
	}
	return name + ".gcov"
}

// flatName turns a path into a file name: "../src/a.c" gives "a.c" or, under -p, "^#src#a.c".
func (o *gcovOptions) flatName(path string) string {
	parts := strings.Split(filepath.ToSlash(path), "/")
	folders, base := parts[:len(parts)-1], parts[len(parts)-1]
	if !o.keepPaths {
		return base
	}
	var name string
	for _, folder := range folders {
		if folder == ".." {
			name += "^#"
		} else if folder != "." {
			name += folder + "#"
		}
	}
	return name + base
}

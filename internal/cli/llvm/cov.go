package llvm

import (
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/render/llvmcov"
)

// covOptions is the command line that llvm-cov's report, show and export share. As in LLVM, each of them accepts all
// of these flags.
type covOptions struct {
	flagSet
	request llvmcompat.CovRequest
	sources sourceOptions
	filters filterOptions
	search  searchOptions
	columns llvmcov.Columns

	// expectsSources is set once the main binary or -sources has been seen. The arguments after that are sources.
	expectsSources bool

	format string
	// demangler is a program and its arguments.
	demangler    []string
	color        bool
	summaryOnly  bool
	emptyProfile bool
	dump         bool
	dumpObjects  bool
	dumpPaths    bool
}

func newCovOptions(overview string) *covOptions {
	o := &covOptions{format: "text", columns: llvmcov.Columns{Regions: true, Branches: true}}
	o.overview = overview
	o.usage = "[options] <binary> [-object=<binary>]... [<source file or folder>]..."
	o.positional = o.addArgument
	o.add("sources", "", "Take the arguments that follow as sources", func(string) error {
		o.expectsSources = true
		return nil
	})

	o.text(&o.request.Profile, "instr-profile", "<file>", "The profile: indexed, raw or text")
	o.boolean(&o.emptyProfile, "empty-profile", "Use no profile, for a baseline in which nothing ran")
	o.list(&o.request.Objects, "object", "<file>", "Another binary or object file")
	o.list(&o.request.Arches, "arch", "<name>", "The architecture to read, once for all binaries or once for each")
	o.text(&o.request.CompilationDir, "compilation-dir", "<folder>", "The base of relative source paths")
	o.search.declare(&o.flagSet)
	o.boolean(&o.request.NeedAll, "check-binary-ids", "Fail if a binary that the profile names is not found")

	o.boolean(&o.dump, "dump", "List the functions with mismatched data and, in a report, the instantiations")
	o.boolean(&o.dumpObjects, "dump-collected-objects", "List the binaries, and stop")
	o.boolean(&o.dumpPaths, "dump-collected-paths", "List the sources, and stop")
	o.choice(&o.format, "format", "text|html|lcov", "The output format; text is JSON for export")
	o.list(&o.demangler, "Xdemangler", "<word>", "A demangler, and then each of its arguments")
	o.boolean(&o.color, "use-color", "Use colour; the default is to do so on a terminal")
	o.boolean(&o.summaryOnly, "summary-only", "Export only the summary of each file")
	o.boolean(&o.columns.Regions, "show-region-summary", "Have columns for regions (default)")
	o.boolean(&o.columns.Branches, "show-branch-summary", "Have columns for branches (default)")
	o.boolean(&o.columns.MCDC, "show-mcdc-summary", "Have columns for MC/DC")
	o.boolean(&o.columns.Instantiations, "show-instantiation-summary", "Have columns for instantiations")

	o.sources.addFlags(&o.flagSet)
	o.filters.addFlags(&o.flagSet)
	o.threads()
	return o
}

// addArgument takes the first argument for the main binary, which goes before any -object, and the rest for sources.
func (o *covOptions) addArgument(arg string) {
	if o.expectsSources {
		o.sources.arguments = append(o.sources.arguments, arg)
		return
	}
	o.request.Objects = slices.Insert(o.request.Objects, 0, arg)
	o.expectsSources = true
}

// check refuses flags that are missing or contradict each other.
func (o *covOptions) check(t *tool) error {
	request := &o.request
	hasProfile := request.Profile != ""
	switch {
	case hasProfile == o.emptyProfile:
		return t.refuse("exactly one of -instr-profile and -empty-profile must be specified")
	case len(request.Objects) == 0 && !o.search.isWanted():
		fmt.Fprintln(t.Err, "No filenames specified!")
		return errExplained
	case isMissingDemangler(o.demangler):
		return t.refuse("No such file or directory: could not find the demangler!")
	case len(request.Arches) > 1 && len(request.Arches) != len(request.Objects):
		return t.refuse("number of architectures doesn't match the number of objects")
	}
	return nil
}

// loadCoverage reads the binaries and the profile, prints their problems, and chooses the source files.
// It returns errAnswered after a flag that only lists the inputs.
func (t *tool) loadCoverage(o *covOptions) (*llvmcov.Selection, error) {
	if err := o.check(t); err != nil {
		return nil, err
	}
	if o.dumpObjects {
		return nil, t.printList(o.request.Objects)
	}
	if err := o.sources.collect(t); err != nil {
		return nil, err
	}
	if o.dumpPaths {
		return nil, t.printList(o.sources.paths)
	}

	search, err := o.search.resolve(t)
	if err != nil {
		return nil, err
	}
	o.request.Search = search
	o.request.Stdin = t.In
	o.request.Names = o.request.Names || o.dump
	program, problems := llvmcompat.LoadCov(t.ctx, &o.request)
	sayAsLLVM := func(problem *diag.Diagnostic) { t.sayLoadProblem(o.request.Profile, problem) }
	if err := t.explainWith(sayAsLLVM, problems); err != nil {
		return nil, err
	}
	if o.dump {
		t.sayMismatched(program)
	}
	if !o.given["use-color"] {
		o.color = t.Colors(t.Out)
	}
	return &llvmcov.Selection{Program: program, Files: o.sources.choose(program), Color: o.color}, nil
}

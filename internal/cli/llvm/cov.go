package llvm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render/llvmcov"
)

// covOptions is what report, show and export share.
type covOptions struct {
	flagSet
	request engine.LLVMCovRequest
	sources sourceOptions
	filters filterOptions
	columns llvmcov.Columns

	format                                           string
	demangler                                        []string
	color, summaryOnly, showFunctions                bool
	emptyProfile, debuginfod, dumpObjects, dumpPaths bool
}

func newCovOptions(overview string) *covOptions {
	o := &covOptions{format: "text", columns: llvmcov.Columns{Regions: true, Branches: true}}
	o.overview, o.usage = overview, "[options] <binary> [-object=<binary>]... [<source file or folder>]..."
	onlySources, hasBinary := false, false
	o.positional = func(arg string) {
		if onlySources || hasBinary {
			o.sources.arguments = append(o.sources.arguments, arg)
		} else {
			o.request.Objects, hasBinary = append([]string{arg}, o.request.Objects...), true
		}
	}
	o.add("sources", "", "Take the arguments that follow as sources", func(string) error { onlySources = true; return nil })
	o.text(&o.request.Profile, "instr-profile", "<file>", "The profile: indexed, raw or text")
	o.boolean(&o.emptyProfile, "empty-profile", "Use no profile, for a baseline in which nothing ran")
	o.list(&o.request.Objects, "object", "<file>", "Another binary or object file")
	o.list(&o.request.Arches, "arch", "<name>", "The architecture to read, once for each binary")
	o.text(&o.request.CompilationDir, "compilation-dir", "<folder>", "The base of relative source paths")
	o.list(&o.request.DebugFolders, "debug-file-directory", "<folder>", "Where to look for binaries by build ID")
	o.boolean(&o.request.NeedAll, "check-binary-ids", "Fail if a binary that the profile names is not found")
	o.boolean(&o.debuginfod, "debuginfod", "Not supported if DEBUGINFOD_URLS is set")
	o.boolean(&o.dumpObjects, "dump-collected-objects", "List the binaries, and stop")
	o.boolean(&o.dumpPaths, "dump-collected-paths", "List the sources, and stop")
	o.choice(&o.format, "format", "text|html|lcov", "The output format; text is JSON for export")
	o.list(&o.demangler, "Xdemangler", "<word>", "A demangler, and then each of its arguments")
	o.boolean(&o.color, "use-color", "Use colour; the default is to do so on a terminal")
	o.boolean(&o.summaryOnly, "summary-only", "Export only the summary of each file")
	o.boolean(&o.showFunctions, "show-functions", "Report each function of the given sources")
	o.boolean(&o.columns.Regions, "show-region-summary", "Have columns for regions (default)")
	o.boolean(&o.columns.Branches, "show-branch-summary", "Have columns for branches (default)")
	o.boolean(&o.columns.MCDC, "show-mcdc-summary", "Have columns for MC/DC")
	o.boolean(&o.columns.Instantiations, "show-instantiation-summary", "Have columns for instantiations")
	o.sources.addFlags(&o.flagSet)
	o.filters.addFlags(&o.flagSet)
	o.threads()
	return o
}

func (o *covOptions) check(t *tool) error {
	r := &o.request
	switch {
	case (r.Profile != "") == o.emptyProfile:
		return errors.New("exactly one of -instr-profile and -empty-profile must be specified")
	case o.debuginfod && t.Getenv("DEBUGINFOD_URLS") != "":
		return unsupported("fetching binaries with -debuginfod")
	case len(r.Objects) == 0 && len(r.DebugFolders) == 0:
		return errors.New("no filenames specified")
	case len(r.Arches) > 0 && len(r.Arches) != len(r.Objects):
		return errors.New("number of architectures doesn't match the number of objects")
	}
	return nil
}

// loadCoverage returns errAnswered after a flag that only lists its inputs.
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
	o.request.Stdin = t.In
	program, problems := engine.LoadLLVMCov(t.ctx, &o.request)
	if err := t.explain(problems); err != nil {
		return nil, err
	}
	if !o.given["use-color"] {
		o.color = t.Colors(t.Out)
	}
	return &llvmcov.Selection{Program: program, Files: o.sources.choose(program), Color: o.color}, nil
}

func (t *tool) printList(lines []string) error {
	for _, line := range lines {
		fmt.Fprintln(t.Out, line)
	}
	return errAnswered
}

func (t *tool) toStdout(write func(io.Writer) error) error {
	return fileio.WriteFile("-", t.Out, write)
}

func (t *tool) report(args []string) error {
	o := newCovOptions("Summarize coverage in a table")
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if o.format != "text" {
		return fmt.Errorf("report writes only text; use show for html and export for lcov")
	}
	o.request.Names = o.showFunctions
	s, err := t.loadCoverage(o)
	switch {
	case err != nil:
		return err
	case !o.showFunctions:
		return t.toStdout(func(w io.Writer) error { return llvmcov.WriteReport(t.ctx, w, s, o.columns, nil) })
	case !o.sources.anyCovered:
		return errors.New("source files must be specified when -show-functions=true is specified")
	}
	s.Demangled = t.demangle(o.demangler, s.Program)
	return t.toStdout(func(w io.Writer) error { return llvmcov.WriteFunctionReport(w, s, o.columns) })
}

func (t *tool) export(args []string) error {
	o, e := newCovOptions("Write coverage as JSON or LCOV"), llvmcov.Export{Unify: true, Release: t.actingRelease()}
	o.boolean(&e.SkipExpansions, "skip-expansions", "Leave out macro expansions")
	o.boolean(&e.SkipFunctions, "skip-functions", "Leave out functions")
	o.boolean(&e.SkipBranches, "skip-branches", "Leave out the branches of LCOV")
	o.boolean(&e.Unify, "unify-instantiations", "Add up the LCOV branches at one position (default)")
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	write := map[string]func(context.Context, io.Writer, *llvmcov.Selection, llvmcov.Export) error{"text": llvmcov.WriteJSON, "lcov": llvmcov.WriteLCOV}[o.format]
	if write == nil {
		return errors.New("coverage data can only be exported as textual JSON or an lcov tracefile")
	}
	e.SummaryOnly, o.request.Names = o.summaryOnly, !o.summaryOnly && !e.SkipFunctions
	s, err := t.loadCoverage(o)
	if err != nil {
		return err
	}
	return t.toStdout(func(w io.Writer) error { return write(t.ctx, w, s, e) })
}

// demangle pipes all names through a program. If that fails, they stay as they are.
func (t *tool) demangle(command []string, program *llvmview.Program) map[string]string {
	if len(command) == 0 {
		return nil
	}
	names := make([]string, len(program.Functions))
	for i := range names {
		names[i] = program.Name(&program.Functions[i])
	}
	demangler := exec.CommandContext(t.ctx, command[0], command[1:]...)
	demangler.Stdin, demangler.Stderr = strings.NewReader(strings.Join(names, "\n")+"\n"), t.Err
	output, err := demangler.Output()
	lines := fileio.Lines(string(output))
	if err == nil && len(lines) != len(names) {
		err = errors.New("it did not provide the expected number of symbols")
	}
	if err != nil {
		t.warnf("could not use the demangler %s: %v", command[0], err)
		return nil
	}
	demangled := make(map[string]string, len(names))
	for i, name := range names {
		demangled[name] = strings.TrimSpace(lines[i])
	}
	return demangled
}

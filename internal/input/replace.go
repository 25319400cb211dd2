package input

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/format/sampleprof"
)

// outputTraits tell an earlier output of one format from other files.
type outputTraits struct {
	// kinds are what it is as an input, if it can be one.
	kinds Kind
	// mark is the text that it starts with.
	mark string
	// extensions are those that it usually has, whichever tool wrote it.
	extensions []string
}

const xmlMark = `<?xml version="1.0" encoding="UTF-8"?>` + "\n<coverage "

var mergedTraits = outputTraits{
	kinds:      IndexedProfile | TextProfile | HeapYAML | SampleProfile,
	extensions: []string{".profdata", ".proftext", ".prof", ".afdo"},
}

// traitsByFormat is indexed by config.Output.Format.
var traitsByFormat = map[string]outputTraits{
	"lcov":      {kinds: Tracefile, extensions: []string{".info", ".lcov"}},
	"lcov2":     {kinds: Tracefile, extensions: []string{".info", ".lcov"}},
	"save":      {kinds: Snapshot, extensions: []string{snapshotExtension}},
	"json":      {mark: `{"format":"profcov-`, extensions: []string{".json"}},
	"codecov":   {mark: `{"coverage":`, extensions: []string{".json"}},
	"cobertura": {mark: xmlMark, extensions: []string{".xml"}},
	"sonar":     {mark: xmlMark, extensions: []string{".xml"}},
	"markdown":  {mark: "## Coverage: ", extensions: []string{".md", ".markdown"}},
	"html":      {mark: "<!DOCTYPE html><!-- profcov, all pages -->"},
	"github":    {mark: "::"},
	"output":    mergedTraits,
	"profile":   mergedTraits,
	"yaml":      {kinds: HeapYAML, extensions: []string{".yaml", ".yml"}},
	"pprof":     {extensions: []string{".gz", ".pb", ".pprof", ".prof"}},
	"runtime":   {mark: "/* profcov's portable profile runtime."},
}

var (
	// scratchExtensions suit an output of any format.
	scratchExtensions = []string{"", ".txt", ".out", ".tmp", ".dat", ".log"}
	// projectFile and sourceText find the sources that have such an extension, or that of an output.
	projectFile = regexp.MustCompile(`(?i)^(readme|changelog|licen[cs]e|cmakelists|(gnu)?makefile|dockerfile)(\.|$)`)
	sourceText  = regexp.MustCompile(`(?m)\A#!|^\s*#\s*(include|define|ifn?def|pragma)\b`)
)

// CheckReplaceable refuses an output whose path holds something else: a source, a binary, or counts of another kind.
// It needs no input, so a command can call it before it runs anything.
func CheckReplaceable(output config.Output) error {
	info, err := os.Stat(output.Path)
	isDescriptor := fileio.IsStdout(output.Path) || fileio.IsDescriptor(output.Path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || isDescriptor {
		return nil
	}
	file := File{Path: output.Path}
	// If it cannot be read, its name decides.
	head, _, _ := file.discoverHead(make([]byte, headSize))
	traits := traitsByFormat[output.Format]
	kind := recognise(head, AnyKind)
	switch {
	case kind.Is(TextProfile) && !proftext.IsCertain(head), kind.Is(Empty | Unknown):
	case kind.Is(SampleProfile) && !sampleprof.IsCertain(head):
	case kind.Is(traits.kinds):
		return nil
	default:
		return WouldReplace(output.Path)
	}
	if traits.mark != "" && bytes.HasPrefix(head, []byte(traits.mark)) || traits.suitsName(output.Path, head) {
		return nil
	}
	return diag.Errorf(diag.OutputUnwritable, "the output would replace a file of another kind, which may be a source").
		In(output.Path).WithFix("choose another name for the output, or remove the file first")
}

// suitsName reports whether a file with unknown contents is named as such an output would be.
func (t *outputTraits) suitsName(path string, head []byte) bool {
	// It is the file behind a link that is replaced.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if projectFile.MatchString(filepath.Base(path)) || sourceText.Match(head) {
		return false
	}
	extension := strings.ToLower(filepath.Ext(path))
	return slices.Contains(t.extensions, extension) || slices.Contains(scratchExtensions, extension)
}

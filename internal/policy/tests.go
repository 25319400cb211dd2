package policy

import (
	"bytes"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
)

// newTestsRule leaves out the code of tests.
func newTestsRule() rule {
	crates := &crates{declared: map[string][]declaration{}, verdicts: map[string]bool{}}
	find := func(s *Subject, cut *Cut) {
		if s.Text.Language == source.Rust && crates.isTestFile(s.Path) {
			cut.Text(s.Text.Whole())
			return
		}
		for _, span := range testSpans(s.Text) {
			cut.Text(span)
		}
	}
	mayEmpty := func(file string, text *source.File) bool {
		if text.Language == source.Rust && crates.isTestFile(file) {
			return true
		}
		if text.Language == source.Rust && rustFunction.Match(text.Text[:firstTestAttribute(text.Text)]) {
			return false
		}
		return holdAllFunctions(testSpans(text), text)
	}
	return rule{find: find, mayEmpty: mayEmpty}
}

// rustFunction finds the head of a function without lexing. A false match can only keep an empty row in the table.
var rustFunction = regexp.MustCompile(`fn \w+[<(].*\{\r?\n`)

// testSpans returns the tests within a file. It lexes only a text that may have some.
func testSpans(text *source.File) []cover.Span {
	has := func(word string) bool { return bytes.Contains(text.Text, []byte(word)) }
	switch isRust := text.Language == source.Rust; {
	case isRust && firstTestAttribute(text.Text) < len(text.Text):
		return text.RustTests()
	case !isRust && (has("TEST") || has("SCENARIO")):
		return text.TestCases()
	}
	return nil
}

// firstTestAttribute returns an offset before which no attribute marks a test, or the length if none does.
func firstTestAttribute(text []byte) int {
	offset := 0
	for piece := range bytes.SplitAfterSeq(text, []byte("]")) {
		before, attribute, _ := bytes.Cut(piece, []byte("#"))
		has := func(word string) bool { return bytes.Contains(attribute, []byte(word)) }
		if has("test") || has("bench") || has("quickcheck") {
			return offset + len(before)
		}
		offset += len(piece)
	}
	return offset
}

// holdAllFunctions reports whether there are spans, and the text has no function outside them.
func holdAllFunctions(spans []cover.Span, text *source.File) bool {
	if len(spans) == 0 {
		return false
	}
	definitions, _ := text.Definitions()
	for _, d := range definitions {
		holds := func(s cover.Span) bool { return s.Start.Line() <= d.LastLine && d.LastLine <= s.End.Line() }
		if !slices.ContainsFunc(spans, holds) {
			return false
		}
	}
	return true
}

// CanEmpty reports whether some rule is meant to take whole files.
func (r *Rules) CanEmpty() bool {
	return slices.ContainsFunc(r.rules, func(r rule) bool { return r.mayEmpty != nil })
}

// MayEmpty reports, from its text alone, a file of which such a rule may leave nothing.
func (r *Rules) MayEmpty(file string, text *source.File) bool {
	return slices.ContainsFunc(r.rules, func(r rule) bool { return r.mayEmpty != nil && r.mayEmpty(file, text) })
}

// crates finds the Rust files that are tests as a whole. Any number of goroutines can use it.
type crates struct {
	mu sync.Mutex
	// declared has, by folder, the modules that its files declare.
	declared map[string][]declaration
	// verdicts has the answers of isTestFile.
	verdicts map[string]bool
	// buffer and text are storage for one file after another.
	buffer []byte
	text   source.File
}

// declaration is a module, and the file that declares it.
type declaration struct {
	source.Module
	parent string
}

// isTestFile reports a file that is compiled only for tests, examples or benchmarks.
func (c *crates) isTestFile(file string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	verdict, isKnown := c.verdicts[file]
	if !isKnown {
		verdict = c.servesOnlyTests(file, nil)
		c.verdicts[file] = verdict
	}
	return verdict
}

// servesOnlyTests follows a file's declarations upwards. The files on the way there end a cycle.
func (c *crates) servesOnlyTests(file string, way []string) bool {
	if slices.Contains(way, file) {
		return false
	}
	folders, isInCrate := foldersToManifest(file)
	if isInCrate && len(folders) > 1 {
		top := path.Base(folders[len(folders)-2])
		if top == "tests" || top == "examples" || top == "benches" {
			return true
		}
	}
	isDeclared := false
	for _, folder := range folders {
		for _, d := range c.declaredIn(folder) {
			if d.Path != file {
				continue
			}
			if !d.ForTests && !c.servesOnlyTests(d.parent, append(way, file)) {
				return false
			}
			isDeclared = true
		}
	}
	return isDeclared
}

// foldersToManifest lists a file's folders up to the one with Cargo.toml or, without one, the nearest two.
func foldersToManifest(file string) (folders []string, found bool) {
	for folder := path.Dir(file); !slices.Contains(folders, folder); folder = path.Dir(folder) {
		folders = append(folders, folder)
		if srcpath.IsFile(path.Join(folder, "Cargo.toml")) {
			return folders, true
		}
	}
	return folders[:min(2, len(folders))], false
}

var moduleDeclaration = regexp.MustCompile(`mod \s*\w+\s*;`)

// mayDeclare reports, without finding its lines or tokens, a file that seems to declare a module.
func (c *crates) mayDeclare(file string) bool {
	var err error
	c.buffer, err = fileio.ReadRegular(file, c.buffer)
	return err == nil && moduleDeclaration.Match(c.buffer)
}

// declaredIn lists the modules that a folder's files declare. It passes over what it cannot read,
// whose modules then count.
func (c *crates) declaredIn(folder string) []declaration {
	found, isKnown := c.declared[folder]
	if isKnown {
		return found
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		parent := path.Join(folder, entry.Name())
		if !strings.HasSuffix(parent, ".rs") || !c.mayDeclare(parent) || c.text.Read(parent) != nil {
			continue
		}
		for _, module := range c.text.RustModules() {
			found = append(found, declaration{Module: module, parent: parent})
		}
	}
	c.declared[folder] = found
	return found
}

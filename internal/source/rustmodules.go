package source

// This file follows Rust's "mod" declarations to the files that they stand for.

import (
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// Module is a declaration such as "mod parser;", for one of the files that it may stand for.
type Module struct {
	Path string
	// ForTests is set if the declaration is compiled only for tests.
	ForTests bool
}

// RustModules lists the modules that the text declares, and that lie in files of their own.
func (s *File) RustModules() (modules []Module) {
	tests := s.RustTests()
	// inline has the names of the open blocks such as "mod a {", and inlineEnds their closing braces.
	var inline []string
	var inlineEnds []int
	// explicit is from a #[path] that waits for its module.
	var explicit string
	for at := range s.tokens {
		switch word := s.word(at); {
		case len(inline) > 0 && at == inlineEnds[len(inline)-1]:
			inlineEnds = inlineEnds[:len(inline)-1]
			inline = inline[:len(inline)-1]
		case word == "path" && s.word(at-1) == "[" && s.word(at+1) == "=":
			explicit = strings.Trim(s.word(at+2), `"`)
		case word == "mod" && s.word(at+2) == "{":
			inline = append(inline, s.word(at+1))
			inlineEnds = append(inlineEnds, s.Closer(at+2))
			explicit = ""
		case word == "mod" && s.word(at+2) == ";":
			place := s.tokenSpan(at, at)
			forTests := slices.ContainsFunc(tests, func(test cover.Span) bool { return test.Contains(place) })
			for _, file := range s.moduleFiles(s.word(at+1), explicit, inline) {
				modules = append(modules, Module{Path: file, ForTests: forTests})
			}
			explicit = ""
		}
	}
	return modules
}

// moduleFiles returns where rustc looks for a module, given its #[path], if any, and the blocks around it.
func (s *File) moduleFiles(name, explicit string, inline []string) []string {
	folder := strings.TrimSuffix(s.path, ".rs")
	if isModuleRoot(s.path) || explicit != "" && len(inline) == 0 {
		folder = path.Dir(s.path)
	}
	folder = path.Join(folder, path.Join(inline...))
	if explicit != "" {
		return []string{path.Join(folder, explicit)}
	}
	return []string{path.Join(folder, name+".rs"), path.Join(folder, name, "mod.rs")}
}

// isModuleRoot reports a file whose modules lie beside it, and not in a folder of its name.
func isModuleRoot(file string) bool {
	roots := []string{"mod.rs", "lib.rs", "main.rs", "build.rs"}
	return slices.Contains(roots, path.Base(file)) || path.Base(path.Dir(file)) == "bin"
}

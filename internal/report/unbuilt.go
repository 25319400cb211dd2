package report

// This file judges the changed files that no binary has. With no mapping to ask, their text must
// say whether the change can hold code: a list of modules, a table or a prototype gets into no report.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/patch"
	"github.com/profcov/profcov/internal/source"
)

// fileKind is what a file's name says of it.
type fileKind uint8

const (
	otherFile fileKind = iota
	sourceFile
	headerFile
)

var (
	sourceExtensions = []string{
		".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".cppm", ".ixx", ".cu", ".m", ".mm", ".rs", ".swift",
	}
	headerExtensions = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".txx"}
)

func kindOf(name string) fileKind {
	switch extension := strings.ToLower(path.Ext(name)); {
	case slices.Contains(sourceExtensions, extension):
		return sourceFile
	case slices.Contains(headerExtensions, extension):
		return headerFile
	}
	return otherFile
}

var (
	// rustCode is a function, or a macro that may define one.
	rustCode = regexp.MustCompile(`\bfn\b|\w!\s*[({\[]`)
	// bodyStart runs from the end of a function's parameters to its brace. Qualifiers, a result type or
	// a constructor's initializers may lie between.
	bodyStart = regexp.MustCompile(`\)(?:\s|&|const|noexcept|override|final|mutable|[A-Z_]{4,})*(?:(?:->|:)[^;{}]*)?\{`)
	// statement is a word that only code has.
	statement = regexp.MustCompile(`\b(?:return|case|break|continue|goto|if|else|for|while)\b`)
	// typeHead ends in the parenthesis of an attribute, as does "struct alignas(8)".
	typeHead = regexp.MustCompile(
		`\b(?:struct|class|union|enum|namespace)\s+(?:\w+\s+)?(?:alignas|__\w+|[A-Z_]+)\s*\([^;{}]*$`)
)

// mayAddCode reports whether the added lines of a source or header may have code. If the file
// is not there as the diff leaves it, those of a source may, and those of a header are read by themselves.
func mayAddCode(local string, added []patch.Line) bool {
	text, isWhole := textWith(local, added)
	text = bareCode(local, text)
	switch {
	case kindOf(local) == headerFile:
		text = codeOfHeader(text)
	case !isWhole:
		return true
	case path.Ext(local) == ".rs" && !rustCode.MatchString(text):
		return false
	case path.Ext(local) != ".swift" && !strings.Contains(text, "(") && !strings.Contains(text, "@implementation"):
		return false
	}
	if !isWhole {
		return strings.TrimSpace(text) != ""
	}
	lines := strings.Split(text, "\n")
	return slices.ContainsFunc(added, func(line patch.Line) bool { return strings.TrimSpace(lines[line.Number-1]) != "" })
}

// textWith returns a file's text if it has the added lines, and else just those lines.
func textWith(local string, added []patch.Line) (text string, isWhole bool) {
	data, err := fileio.ReadRegular(local, nil)
	lines := fileio.Lines(fileio.Text(data))
	isWhole = err == nil
	var onlyAdded []string
	for _, line := range added {
		onlyAdded = append(onlyAdded, line.Text)
		isThere := line.Number >= 1 && int64(line.Number) <= int64(len(lines))
		isWhole = isWhole && isThere && visibleASCII(lines[line.Number-1]) == visibleASCII(line.Text)
	}
	if !isWhole {
		lines = onlyAdded
	}
	return strings.Join(lines, "\n"), isWhole
}

// bareCode blanks the comments and directives of a file's text, and turns each literal into a zero.
func bareCode(name, text string) string {
	language := source.LanguageOf(name)
	bare := []byte(text)
	lexer := source.NewLexer(language, []byte(text))
	for token, more := lexer.Next(); more; token, more = lexer.Next() {
		isLiteral := token.Kind == source.String || token.Kind == source.Character
		isNoCode := token.Kind == source.Comment || token.InDirective && language == source.CFamily
		if !isLiteral && !isNoCode {
			continue
		}
		for i := token.Start; i < token.End; i++ {
			if bare[i] != '\n' {
				bare[i] = ' '
			}
		}
		if !isNoCode {
			bare[token.Start] = '0'
		}
	}
	return string(bare)
}

func lineBreaksOf(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// codeOfHeader returns the bodies of a header's functions. If it has statements outside them,
// it is meant to be included within a function, and all of it is code.
func codeOfHeader(text string) string {
	bodies := functionBodies(text)
	if len(statement.FindAllStringIndex(text, -1)) > len(statement.FindAllStringIndex(bodies, -1)) {
		return text
	}
	return bodies
}

// functionBodies empties a text of all but the bodies of its functions, which stay on their lines.
func functionBodies(text string) string {
	var bodies strings.Builder
	for {
		match := bodyStart.FindStringIndex(text)
		if match == nil {
			return bodies.String() + lineBreaksOf(text)
		}
		head := text[strings.LastIndexAny(text[:match[0]], ";{}")+1 : match[0]]
		brace := match[1] - 1
		bodies.WriteString(lineBreaksOf(text[:brace]))
		text = text[brace:]
		if !typeHead.MatchString(head) {
			length := blockLength(text)
			bodies.WriteString(text[:length])
			text = text[length:]
		}
	}
}

// blockLength measures a text from its first character, a brace, to the brace that closes it, or to its end.
func blockLength(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(text)
}
